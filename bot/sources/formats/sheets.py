"""Turns a sheet of any spreadsheet into a table, with its cells merged and without what is hidden."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.sources.document import Cell, Row, Table

HIDDEN_SHEETS = "hidden sheets"


class Area(NamedTuple):
    """A rectangle of cells. Rows and columns count from 1, and both ends are part of it."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    """A sheet's filled cells, by row and column."""

    name: str
    cells: defaultdict[int, dict[int, Cell]] = field(default_factory=lambda: defaultdict(dict))
    merged: list[Area] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    declared: list[Area] = field(default_factory=list)
    """The ranges that the file itself calls tables."""

    def within(self, area: Area) -> list[Cell]:
        rows = range(area.top, area.bottom + 1)
        numbers = rows if len(rows) < len(self.cells) else [one for one in self.cells if one in rows]
        pairs = (pair for number in numbers for pair in self.cells.get(number, {}).items())
        return [cell for column, cell in pairs if area.left <= column <= area.right]

    def table(self, left_out: set[str]) -> Table:
        numbers = sorted(number for number, cells in self.cells.items() if cells)
        columns = sorted({column for cells in self.cells.values() for column in cells})
        left_out.update(["hidden rows"] * (not self.hidden_rows.isdisjoint(numbers)))
        left_out.update(["hidden columns"] * (not self.hidden_columns.isdisjoint(columns)))
        spanned_rows, spanned_columns = self._merge(numbers, columns)
        # What is hidden, or only makes a merged cell larger, is no gap between two tables.
        no_gap = sorted(self.hidden_rows | spanned_rows.difference(numbers))
        closed = sorted(self.hidden_columns | spanned_columns.difference(columns))
        # Two declared tables that touch side by side get the gap that tells them apart.
        ends = {(one.top, one.right + 1) for one in self.declared}
        gaps = sorted({one.left for one in self.declared if (one.top, one.left) in ends})
        moved = {
            at: at - bisect_left(closed, at) + bisect_right(gaps, at)
            for at in columns
            if at not in self.hidden_columns
        }
        rows, last = [], 0
        for number in numbers:
            if number not in self.hidden_rows:
                cells = {moved[at]: cell for at, cell in self.cells[number].items() if at in moved}
                rows.append(Row(number, cells, number - last - 1 > len(_between(no_gap, last, number))))
                last = number
        return Table(rows, f"sheet “{self.name}”", self.name)

    def _merge(self, numbers: list[int], columns: list[int]) -> tuple[set[int], set[int]]:
        """Put each merged cell in all its places that are in use. Return the rows and columns spanned."""
        spanned_rows, spanned_columns = set[int](), set[int]()
        for top, left, bottom, right in self.merged:
            if (cell := self.cells.get(top, {}).get(left)) is None:
                continue
            spanned_rows.update(range(top, min(bottom, numbers[-1]) + 1))
            if any(other is not cell for other in self.cells[top].values()):
                spanned_columns.update(range(left, min(right, columns[-1]) + 1))
            for number in _between(numbers, top, bottom):
                self.cells[number].update(dict.fromkeys(_between(columns, left, right), cell))
        return spanned_rows, spanned_columns


def _between(ordered: list[int], low: int, high: int) -> list[int]:
    return ordered[bisect_left(ordered, low) : bisect_right(ordered, high)]
