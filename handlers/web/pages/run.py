"""A run's page."""

from typing import Any

from aiohttp import web

from bot.debates import listing
from bot.debates.ledger import ledger_of
from bot.decisions.phrases import history
from bot.discussion.kinds import standup as digest
from bot.discussion.report import report
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from handlers.web.api.discussions import Message, say, stop_named_run
from handlers.web.inputs import read_form
from handlers.web.pages import transcript
from handlers.web.pages.ballots import picture
from handlers.web.pages.page import Page, redirect, render
from handlers.web.pages.wording import run_page
from handlers.web.site import runtime_of
from handlers.web.validation import checked


async def show(request: web.Request, status: int = 200, draft: str = "", error: str = "") -> web.Response:
    found = await runtime_of(request).log.read(lambda snapshot: _gather(snapshot, request.match_info["id"]))
    return await render(request, "run", status, **found, draft=draft, error=error)


async def cancel(request: web.Request) -> web.Response:
    state = await stop_named_run(request)
    return redirect("/active" if "listed" in await read_form(request) else f"/runs/{state.id}")


async def join_in(request: web.Request) -> web.Response:
    text = (await read_form(request)).get("text", "")
    try:
        state = await say(request, checked(Message, {"text": text}))
    except Refusal as refusal:
        return await show(request, 422, text, str(refusal))
    return redirect(f"/runs/{state.id}#say")


def _gather(snapshot: Snapshot, given: str) -> dict[str, Any]:
    state = listing.find(snapshot, given)
    run, current = report(state), listing.current(snapshot, state)
    parent = state.origin.parent
    # The record's phrases begin with their time, which the page shows in the reader's zone instead.
    acts = zip(state.history, (line.partition(" UTC: ")[2] for line in history(run)), strict=True)
    return {
        "state": state,
        "run": run,
        "current": current.id if current.id != state.id else None,
        "parent": run_page(parent, listing.kind_of(snapshot, parent)) if parent else None,
        "lines": transcript.lines(state),
        "thinking": transcript.thinking(state),
        "progress": transcript.progress(state),
        "absent": [person.name for person in digest.absent(state)] if state.collects else [],
        "picture": picture(state),
        "ledger": ledger_of(snapshot, state.id),
        "acts": [(act.at, phrase) for act, phrase in acts],
        "channels": listing.channel_names(snapshot),
    }


PAGES = (
    Page("GET", "/runs/{id}", show),
    Page("POST", "/runs/{id}/cancel", cancel),
    Page("POST", "/runs/{id}/messages", join_in),
)
