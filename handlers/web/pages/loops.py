"""The loops, and a loop run's page."""

import json
from typing import Any

from aiohttp import web

from bot.discussion.report import report as discussion_report
from bot.loops import book, journal, signoff
from bot.loops.report import node_states, report
from bot.runtime import listing
from bot.runtime.view import View
from handlers.web.api.loops import Paging
from handlers.web.inputs import read_query
from handlers.web.pages import graph, transcript
from handlers.web.pages.ledger import ledger_of
from handlers.web.pages.page import Page, later_page, redirect, render
from handlers.web.site import runtime_of


async def show_all(request: web.Request) -> web.Response:
    paging = read_query(request, Paging)

    def gather(view: View) -> dict[str, Any]:
        return {"loops": book.entries(view), **journal.page(view, **paging.model_dump())}

    found = await runtime_of(request).log.view(gather)
    return await render(request, "loops", **found, older=later_page(request, found["next"]), only=paging.name)


async def show_run(request: web.Request) -> web.Response:
    found = await runtime_of(request).log.view(lambda view: _gather(view, request.match_info["id"]))
    return await render(request, "loop", **found)


async def cancel(request: web.Request) -> web.Response:
    run = await runtime_of(request).log.change(
        lambda change: signoff.cancel(change, request.match_info["id"])
    )
    return redirect(f"/loops/runs/{run.id}")


def _gather(view: View, given: str) -> dict[str, Any]:
    run = journal.find(view, given)
    children = ((child.node, view.load(child.run)) for child in run.children)
    exchanges = [
        {
            "node": node,
            "task": state.spec.task,
            "run": discussion_report(state),
            "lines": transcript.lines(state),
            "thinking": transcript.thinking(state),
            "by": state.ruling.by.name if state.ruling and state.ruling.by else "the judge",
        }
        for node, state in children
    ]
    return {
        "run": report(run, journal.used(view, run)),
        "outputs": {name: json.dumps(value, ensure_ascii=False) for name, value in run.outputs.items()},
        "drawing": graph.drawing(run.loop, node_states(run)),
        "box": (graph.WIDTH, graph.HEIGHT),
        "exchanges": exchanges,
        "ledger": ledger_of(view, run.id),
        "channels": listing.channel_names(view),
    }


_ICON = "M17 2l4 4-4 4M3 11V9a3 3 0 0 1 3-3h15M7 22l-4-4 4-4M21 13v2a3 3 0 0 1-3 3H3"

PAGES = (
    Page("GET", "/loops", show_all, "Loops", _ICON),
    Page("GET", "/loops/runs/{id}", show_run),
    Page("POST", "/loops/runs/{id}/cancel", cancel),
)
