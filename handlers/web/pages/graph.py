"""A loop's graph as a picture: a row for each step away from the start."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.loops.definition.loop import Loop

WIDTH, HEIGHT, GAP_X, GAP_Y, MARGIN = 176, 50, 24, 34, 30
KINDS = {"agh__network_send": "ask", "run-agent": "agent"}


@dataclass(frozen=True)
class Box:
    id: str
    kind: str
    status: str
    x: float
    y: float


@dataclass(frozen=True)
class Arrow:
    path: str
    label: str
    x: float
    y: float
    is_taken: bool


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float


def drawing(loop: Loop, states: Mapping[str, str]) -> Drawing:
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
    return Drawing(list(boxes.values()), arrows, width, len(rows) * (HEIGHT + GAP_Y) - GAP_Y + 4)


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
