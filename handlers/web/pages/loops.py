"""The loops, and a loop run's page."""

import json
from typing import Any

from aiohttp import web

from bot.debates import listing
from bot.debates.ledger import ledger_of
from bot.discussion.report import report as discussion_report
from bot.eventlog.snapshot import Snapshot
from bot.loops import actions, registry, store
from bot.loops.report import node_states, report
from handlers.web.api.loops import Paging
from handlers.web.inputs import read_query
from handlers.web.pages import graph, transcript
from handlers.web.pages.page import Page, later_page, redirect, render
from handlers.web.site import runtime_of


async def show_all(request: web.Request) -> web.Response:
    paging = read_query(request, Paging)

    def gather(snapshot: Snapshot) -> dict[str, Any]:
        return {"loops": registry.entries(snapshot), **store.page(snapshot, **paging.model_dump())}

    found = await runtime_of(request).log.read(gather)
    return await render(request, "loops", **found, older=later_page(request, found["next"]), only=paging.name)


async def show_run(request: web.Request) -> web.Response:
    found = await runtime_of(request).log.read(lambda snapshot: _gather(snapshot, request.match_info["id"]))
    return await render(request, "loop", **found)


async def cancel(request: web.Request) -> web.Response:
    run = await runtime_of(request).log.write(lambda tx: actions.cancel(tx, request.match_info["id"]))
    return redirect(f"/loops/runs/{run.id}")


def _gather(snapshot: Snapshot, given: str) -> dict[str, Any]:
    run = store.find(snapshot, given)
    children = ((child.node, snapshot.load(child.run)) for child in run.children)
    exchanges = [
        {
            "node": node,
            "task": state.spec.task,
            "run": discussion_report(state),
            "lines": transcript.lines(state),
            "thinking": transcript.thinking(state),
            "by": state.current_verdict.by.name
            if state.current_verdict and state.current_verdict.by
            else "the judge",
        }
        for node, state in children
    ]
    return {
        "run": report(run, store.used(snapshot, run)),
        "outputs": {name: json.dumps(value, ensure_ascii=False) for name, value in run.outputs.items()},
        "drawing": graph.drawing(run.loop, node_states(run)),
        "box": (graph.WIDTH, graph.HEIGHT),
        "exchanges": exchanges,
        "ledger": ledger_of(snapshot, run.id),
        "channels": listing.channel_names(snapshot),
    }


_ICON = "M17 2l4 4-4 4M3 11V9a3 3 0 0 1 3-3h15M7 22l-4-4 4-4M21 13v2a3 3 0 0 1-3 3H3"

PAGES = (
    Page("GET", "/loops", show_all, "Loops", _ICON),
    Page("GET", "/loops/runs/{id}", show_run),
    Page("POST", "/loops/runs/{id}/cancel", cancel),
)
