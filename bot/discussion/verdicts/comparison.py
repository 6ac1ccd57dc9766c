"""Draws a brief's table of options against criteria."""

from collections import defaultdict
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
    """Return the table, and its legend."""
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
    statuses = {cell.status for cell in marked}
    legend = " · ".join(f"{mark} {_LEGEND[name]}" for name, mark in _MARKS.items() if name in statuses)
    table = Table(tuple(map(tuple, lines)))
    return [table, *[Text("paragraph", (Span(legend, italic=True),))] * bool(legend)] if cells else []


def cited_places(cells: Sequence[Cell], citations: Citations) -> str:
    """Say where in the documents each row's cells stand. In the table itself, that hides the figures."""
    by_option = len({cell.option for cell in cells}) > _MOST_COLUMNS
    rows = defaultdict[str, list[str]](list)
    for cell in cells:
        rows[named_option(cell.option) if by_option else cell.criterion] += (
            *cell.facts,
            *ids_in(cell.finding),
        )
    found = [f"{name} ({places})" for name, ids in rows.items() if (places := citations.places(ids))]
    return f"The table’s sources: {'; '.join(found)}." if found else ""
