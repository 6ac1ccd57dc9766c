"""Draws a brief's table of options against criteria."""

from collections.abc import Sequence

from bot.discussion.spec import NO_CONSENSUS
from bot.discussion.verdicts.brief import Cell
from bot.discussion.verdicts.citations import Citations, ids_in
from bot.text.markdown import Line, Part, Span, Table, Text, parse_line

_MARKS = {"met": "✓", "unmet": "✗", "unknown": "?"}
_LEGEND = {"met": "met", "unmet": "not met", "unknown": "no source settles it"}
_NAMES = {"yes": "Yes", "no": "No", "conditional": "Conditional", NO_CONSENSUS: "Undecided"}
_MOST_COLUMNS = 3
"""Of options. With more, each has a row, and only what is not met has a mark."""


def named_option(option: str) -> str:
    return _NAMES.get(option, option)


def comparison(cells: Sequence[Cell], citations: Citations) -> list[Part]:
    """Return the legend and the table. The places in documents that a row cites are in its last column."""
    options = [*dict.fromkeys(cell.option for cell in cells)]
    criteria = [*dict.fromkeys(cell.criterion for cell in cells)]
    given = {(cell.criterion, cell.option): cell for cell in reversed(cells)}
    grid = [
        [given.get((name, one)) or Cell(option=one, criterion=name, finding="") for one in options]
        for name in criteria
    ]
    corner, across, down = "Criterion", [*map(named_option, options)], criteria
    if options[_MOST_COLUMNS:]:
        marked = [cell for row in grid for cell in row if cell.status != "met" or not cell.finding]
        corner, across, down, grid = "Option", down, across, [*map(list, zip(*grid, strict=True))]
    else:
        # A criterion that every option meets, such as a plain figure, needs no marks.
        rows = (row for row in grid if not (row[1:] and all(c.status == "met" and c.finding for c in row)))
        marked = [cell for row in rows for cell in row]

    def heading(text: str) -> Line:
        return parse_line(citations.resolve(text))

    def shown(cell: Cell) -> Line:
        text = f"{_MARKS[cell.status]} " * (cell in marked) + (cell.finding or _LEGEND[cell.status])
        return parse_line(citations.resolve(text, cell.facts, with_places=False))

    lines = [[*map(heading, (corner, *across))]]
    lines += [[heading(name), *map(shown, row)] for name, row in zip(down, grid, strict=True)]
    if sources := _sources(grid, citations):
        lines = [[*line, (Span(text),)] for line, text in zip(lines, sources, strict=True)]
    statuses = {cell.status for cell in marked}
    legend = " · ".join(f"{mark} {_LEGEND[name]}" for name, mark in _MARKS.items() if name in statuses)
    table = Table(tuple(map(tuple, lines)))
    return [Text("paragraph", (Span(legend, italic=True),)), table] if cells else []


def _sources(grid: Sequence[Sequence[Cell]], citations: Citations) -> list[str]:
    """Return the last column, or nothing. If every row cites the same document, the header names it."""
    ids = [[one for cell in row for one in (*cell.facts, *ids_in(cell.finding))] for row in grid]
    names, places = {name for row in ids for name in citations.documents(row)}, map(citations.places, ids)
    if len(names) == 1:
        [name] = names
        return [f"In {name}", *(one.removeprefix(f"{name}, ") for one in places)]
    return ["Source", *places] if names else []
