"""Gathers the paragraphs and tables of one flow of text in an RTF file, such as its body or a footnote."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import groupby

from bot.sources.document import Block, Cell, Heading, Paragraph, Row, Table
from bot.sources.formats.marks import shifted

SAME_EDGE = 100
"""In twentieths of a point. Edges that are nearer are those of one column."""


@dataclass
class _Slot:
    """What a row's definition says of a cell."""

    right: int = 0
    joins_left: bool = False
    joins_above: bool = False


class Story:
    """A row's definition may come before its cells or after them, so they meet only at the row's end."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._runs: list[tuple[int, str]] = []
        self._cells: list[Cell] = []
        self._slots, self._left = [_Slot()], 0
        self._rows: list[tuple[int, list[tuple[_Slot, Cell]]]] = []
        self._level = 0
        self._is_in_table = self._is_header = self._has_plain_text = self._is_nested = False

    def add(self, text: str, shift: int = 0, *, is_bold: bool = False) -> None:
        """Add text. A `shift` of 1 raises it, and one of -1 lowers it."""
        self._runs.append((shift, text))
        self._has_plain_text |= bool(text.strip()) and not is_bold

    def ends_with(self, text: str) -> bool:
        return (
            "".join(text for _, text in self._runs[-len(text) - 1 :]).rstrip("/ ").endswith(text.rstrip("/"))
        )

    def control(self, word: str, number: int) -> None:
        """Act on a word about paragraphs or tables. For a style, `number` is its level as a heading."""
        match word:
            case "par" | "sect" | "page" if self._is_in_table or self._cells:
                self.add("\n")
            case "par" | "sect" | "page":
                self._end_paragraph()
            case "pard":
                self._level, self._is_in_table = 0, False
            case "s":
                self._level = number
            case "outlinelevel":
                self._level = number + 1 if number < 9 else 0
            case "intbl":
                self._is_in_table = True
            case "cell":
                is_bold = not self._has_plain_text
                self._cells.append(Cell(self._take_text().strip(",; "), is_bold=is_bold))
            case "row":
                self._end_row()
            case _:
                self._define(word, number)

    def close(self) -> list[Block]:
        """Return the blocks."""
        self._end_row()
        self._end_paragraph()
        return self._blocks

    def _define(self, word: str, number: int) -> None:
        if word == "itap":
            self._is_nested = number > 1
        if self._is_nested:
            return
        match word:
            case "trowd":
                self._slots, self._left, self._is_header = [_Slot()], 0, False
            case "trleft":
                self._left = number
            case "trhdr":
                self._is_header = True
            case "clmrg":
                self._slots[-1].joins_left = True
            case "clvmrg":
                self._slots[-1].joins_above = True
            case "cellx":
                self._slots[-1].right = number
                self._slots.append(_Slot())

    def _take_text(self) -> str:
        runs = (
            (shift, "".join(text for _, text in run))
            for shift, run in groupby(self._runs, lambda one: one[0])
        )
        text = "".join(shifted(text, shift) for shift, text in runs)
        self._runs, self._has_plain_text = [], False
        # A character beyond the first 65,536 is written as two.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()

    def _end_paragraph(self) -> None:
        if self._rows:
            self._blocks.append(self._table())
        if text := self._take_text():
            self._blocks.append(Heading(text, self._level) if self._level else Paragraph(text))

    def _end_row(self) -> None:
        slots = self._slots[:-1]
        slots += [
            _Slot(slots[-1].right + 1000 * n if slots else 1000 * n) for n in range(1, len(self._cells) + 1)
        ]
        for cell in self._cells:
            cell.is_header = self._is_header
        self._rows += [(self._left, [*zip(slots, self._cells, strict=False)])] * bool(self._cells)
        self._cells, self._is_in_table = [], False

    def _table(self) -> Table:
        """A cell spans the columns between its edges. Rows with as many cells have the same columns."""
        rows, self._rows, edges = self._rows, [], list[int]()
        for edge in sorted({slot.right for _, row in rows for slot, _ in row}, reverse=True):
            edges += [edge] * (not edges or edges[-1] - edge > SAME_EDGE)
        edges.reverse()
        is_even, grid = len({len(row) for _, row in rows}) == 1, list[dict[int, Cell]]()
        for left, row in rows:
            cells: dict[int, Cell] = {}
            start = 0 if is_even else bisect_left(edges, left + SAME_EDGE)
            for slot, cell in row:
                end = start + 1 if is_even else max(bisect_left(edges, slot.right), start) + 1
                above = grid[-1].get(start) if slot.joins_above and grid else None
                beside = cells.get(start - 1) if slot.joins_left else None
                cells |= dict.fromkeys(range(start, end), above or beside or cell)
                start = end
            grid.append(cells)
        return Table([Row(number, cells) for number, cells in enumerate(grid, 1)])
