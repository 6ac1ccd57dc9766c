"""The list of loops, and a loop run's page with its diagram."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from bot.discussion.report import report as discussion_report
from bot.discussion.state import State
from bot.discussion.verdicts.state import Ruling
from bot.eventlog.snapshot import Snapshot
from bot.loops import actions, registry, store
from bot.loops.definition.loop import Loop
from bot.loops.report import node_states, report
from bot.runs import listing
from bot.runs.ledger import ledger_of
from handlers.web.api.loops import LoopRunsQuery
from handlers.web.inputs import read_query
from handlers.web.pages import transcript
from handlers.web.pages.page import Page, paging, redirect, render
from handlers.web.site import runtime_of

WIDTH, HEIGHT, GAP_X, GAP_Y, MARGIN = 176, 50, 24, 34, 30
KINDS = {"agh__network_send": "ask", "run-agent": "agent"}


@dataclass(frozen=True)
class Box:
    """A node in a loop's diagram."""

    id: str
    kind: str
    status: str
    x: float
    y: float


@dataclass(frozen=True)
class Arrow:
    """An edge in a loop's diagram."""

    path: str
    label: str
    x: float
    y: float
    is_taken: bool


@dataclass(frozen=True)
class LoopDiagram:
    """A loop's graph, laid out for SVG."""

    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float


def loop_diagram(loop: Loop, states: Mapping[str, str]) -> LoopDiagram:
    """Lay out a loop's graph, with a row for each step away from the start."""
    depths: dict[str, int] = {}
    rows: dict[int, list[str]] = {}
    for node in loop.nodes:
        depth = max((depths[edge.source] + 1 for edge in loop.edges if edge.target == node.id), default=0)
        depths[node.id] = depth
        rows.setdefault(depth, []).append(node.id)
    width = max(map(len, rows.values())) * (WIDTH + GAP_X) - GAP_X + 2 * MARGIN
    boxes = {}
    for node in loop.nodes:
        row = rows[depths[node.id]]
        x = (width - len(row) * (WIDTH + GAP_X) + GAP_X) / 2 + row.index(node.id) * (WIDTH + GAP_X)
        y = 2 + depths[node.id] * (HEIGHT + GAP_Y)
        boxes[node.id] = Box(node.id, KINDS.get(node.kind, node.kind), states[node.id], x, y)
    arrows = [_arrow(boxes[edge.source], boxes[edge.target], edge.when) for edge in loop.edges]
    return LoopDiagram(list(boxes.values()), arrows, width, len(rows) * (HEIGHT + GAP_Y) - GAP_Y + 4)


def _arrow(source: Box, target: Box, when: bool | None) -> Arrow:
    label = "" if when is None else str(when).lower()
    is_taken = source.status == "done" and target.status not in ("pending", "skipped")
    x1, y1, x2, y2 = source.x + WIDTH / 2, source.y + HEIGHT, target.x + WIDTH / 2, target.y
    if y2 - y1 > GAP_Y:
        # It passes a row, so it goes round the boxes there.
        side, y1, y2 = min(source.x, target.x) - MARGIN, y1 - HEIGHT / 2, y2 + HEIGHT / 2
        path = f"M{source.x} {y1}C{side} {y1} {side} {y2} {target.x} {y2}m-6 -4l6 4l-6 4"
        return Arrow(path, label, side + MARGIN / 2, y1 + HEIGHT - 4, is_taken)
    path = f"M{x1} {y1}C{x1} {y2 - 8} {x2} {y1 + 4} {x2} {y2}m-4 -6l4 6l4 -6"
    return Arrow(path, label, (x1 + x2) / 2 + (22 if x1 == x2 else 0), (y1 + y2) / 2 + 2, is_taken)


async def show_all(request: web.Request) -> web.Response:
    """List the loops and their runs."""
    query = read_query(request, LoopRunsQuery, but=("back",))
    found: dict[str, Any] = await runtime_of(request).log.read(
        lambda snapshot: {"loops": registry.entries(snapshot), **store.page(snapshot, **query.model_dump())}
    )
    return await render(request, "loops", **found, pages=paging(request, found["next"]), only=query.name)


async def show_run(request: web.Request) -> web.Response:
    """Show a loop's run."""
    found = await runtime_of(request).log.read(lambda snapshot: _gather(snapshot, request.match_info["id"]))
    return await render(request, "loop", **found)


async def cancel(request: web.Request) -> web.Response:
    """Stop a loop's run, and return to its page."""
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
            "rulings": [one for one in _rulings(snapshot, state) if not one.advisory],
        }
        for node, state in children
    ]
    return {
        "run": report(run, store.used(snapshot, run)),
        "outputs": {name: json.dumps(value, ensure_ascii=False) for name, value in run.outputs.items()},
        "drawing": loop_diagram(run.loop, node_states(run)),
        "ended_at": run.ended_at,
        "box": (WIDTH, HEIGHT),
        "exchanges": exchanges,
        "ledger": ledger_of(snapshot, run.id),
        "channels": listing.channel_names(snapshot),
    }


def _rulings(snapshot: Snapshot, state: State) -> list[Ruling]:
    """Return a question's verdicts, and those of a later debate that stands in its thread."""
    current = state if state.spec.task else listing.current(snapshot, state)
    return [*state.verdicts, *(current.verdicts if current.id != state.id else ())]


_ICON = "M17 2l4 4-4 4M3 11V9a3 3 0 0 1 3-3h15M7 22l-4-4 4-4M21 13v2a3 3 0 0 1-3 3H3"

PAGES = (
    Page("GET", "/loops", show_all, "Loops", _ICON),
    Page("GET", "/loops/runs/{id}", show_run),
    Page("POST", "/loops/runs/{id}/cancel", cancel),
)
