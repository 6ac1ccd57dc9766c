"""Finds a PDF's tables by where their text stands. It names no columns, so each fact says it may err."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from bot.sources.document import Block, Cell, Paragraph, Row, Table
from bot.sources.formats.pdf.lines import Line, line_of
from bot.sources.formats.pdf.prose import gap
from bot.sources.formats.pdf.right_to_left import runs_right_to_left

DOUBT = "in a table that may have lost its columns"
# In ems.
LEVEL, WRAPPED, BETWEEN_ROWS, TALLEST_CELL = 0.4, 1.6, 3.5, 12

Cells = list[list[Line]]
"""A row: for each of its cells, the lines."""

_MARKER = re.compile(r"[^\w\s]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivx]{2,4})[.)]|\d{1,2}(?:\.\d{1,2})+")


def with_rows(lines: Sequence[Line]) -> Iterator[Line | list[Cells]]:
    """Yield each line of running text, and each table's rows."""
    rows, table = _rows(lines), list[Cells]()
    for index, row in enumerate(rows):
        is_near = bool(table) and _follows(table[-1], row)
        following = rows[index + 1] if index + 1 < len(rows) else []
        if len(row) > 1 and not _is_labelled(row):
            if not is_near or _is_text_in_columns(table[-1], row):
                yield from _table_or_line(table)
                table = []
            table.append(row)
        elif is_near and len(row) == 1 and _stands_within(table[-1], row, following):
            table.append(row)
        else:
            yield from _table_or_line(table)
            table = []
            yield from row[0] if len(row) == 1 else [_as_line(row, " ")]
    yield from _table_or_line(table)


def table_of(rows: Sequence[Cells], place: str) -> Block:
    """Put each cell in its column. Where that is not plain, keep the rows as lines, under no header."""
    cells = [sorted(map(_whole, row), key=lambda cell: cell.left) for row in rows]
    if runs_right_to_left("".join(cell.text for row in cells for cell in row)):
        cells = [
            [replace(cell, left=-cell.right, right=-cell.left, words=()) for cell in row[::-1]]
            for row in cells
        ]
    most = max(map(len, cells))
    fullest = [row for row in cells if len(row) == most]
    columns = [_span(column) for column in zip(*fullest, strict=True)]
    cells = [[part for cell in row for part in _parted(cell, columns)] for row in cells]
    for cell in (cell for row in cells if len(row) < most for cell in row):
        if len(under := [at for at, column in enumerate(columns) if column.overlaps(cell)]) == 1:
            columns[under[0]] = _span([columns[under[0]], cell])
    placed = [_placed(row, columns) for row in cells]
    # Two columns of words are more often terms and their meanings than a table under a header.
    is_list = len(rows) < 2 or (len(columns) == 2 and not any(_is_figure(row[-1]) for row in cells))
    if is_list or not all(placed) or any(one.overlaps(other) for one, other in pairwise(columns)):
        text = "\n".join(" | ".join(cell.text for cell in row) for row in cells)
        return Paragraph(text, f"{place}, {DOUBT}", keeps_lines=True)
    numbered = [Row(number, row) for number, row in enumerate(placed, 1)]
    return Table(numbered, f"{place}, {DOUBT}", f"table on {place.partition(',')[0]}")


def _parted(cell: Line, columns: Sequence[Line]) -> list[Line]:
    """Part cells that are only a space apart, where a word lines up with the edge of a column."""
    under = [column for column in columns if column.overlaps(cell)] if len(cell.words) > 1 else []
    cuts = [
        at
        for at, (last, word) in enumerate(pairwise(cell.words), 1)
        for before, after in pairwise(under)
        if abs(word.left - after.left) < 0.5 or abs(last.right - before.right) < 0.5
    ]
    return [line_of(cell.words[a:b]) for a, b in pairwise([0, *cuts, None])] if cuts else [cell]


def _placed(row: Sequence[Line], columns: Sequence[Line]) -> dict[int, Cell]:
    """Return a row's cells by column, or nothing if one fits none, or a figure fits several."""
    placed: dict[int, Cell] = {}
    for line in row:
        under = [index for index, column in enumerate(columns) if column.overlaps(line)]
        has_figure = any(map(str.isdigit, line.text))
        if not (under or has_figure):
            under = _centred_over(line, columns)
        if not under or placed.keys() & under or (len(under) > 1 and has_figure):
            return {}
        placed |= dict.fromkeys(under, Cell(line.text))
    return placed


def _centred_over(header: Line, columns: Sequence[Line]) -> list[int]:
    """Return the two columns that a short header stands midway between, if it does."""
    for index, (one, other) in enumerate(pairwise(columns)):
        if abs(one.left + other.right - header.left - header.right) < 2 * header.size:
            return [index, index + 1]
    return []


def _rows(lines: Sequence[Line]) -> list[Cells]:
    """A table is drawn cell by cell, so a line that stands beside the one before it begins a cell."""
    rows: list[Cells] = []
    for index, line in enumerate(lines):
        if index and _is_beside(lines[index - 1], line, lines[index + 1 : index + 3]):
            if len(rows[-1]) == 1:
                _take_earlier_lines(rows, line)
            rows[-1].append([line])
        elif rows and len(rows[-1]) > 1 and _is_in_last_cell(rows[-1], line):
            rows[-1][-1].append(line)
        else:
            rows.append([[line]])
    return [part for row in rows for part in _by_baseline(row)]


def _is_beside(last: Line, line: Line, following: Sequence[Line]) -> bool:
    """A line that is far higher begins the page's next column, unless figures follow it."""
    rise = (line.baseline - last.baseline) / (last.size or 1)
    if line.angle != last.angle or line.overlaps(last) or rise < -LEVEL:
        return False
    return rise < TALLEST_CELL or (len(following) > 1 and all(map(_is_figure, following)))


def _take_earlier_lines(rows: list[Cells], beside: Line) -> None:
    """A row's first cell is known for one only at its last line. It may be centred on the row."""
    cell = rows[-1][0]
    highest = beside.baseline + max(beside.baseline - cell[-1].baseline, 0)
    while len(rows) > 1 and len(rows[-2]) == 1:
        line = rows[-2][0][0]
        drop, is_level = line.baseline - cell[0].baseline, line.baseline < beside.baseline + LEVEL * line.size
        is_centred = line.baseline < highest + LEVEL * line.size and drop < WRAPPED * line.size
        if drop <= 0 or line.overlaps(beside) or not (is_level or is_centred):
            return
        cell.insert(0, rows.pop(-2)[0][0])


def _is_in_last_cell(row: Cells, line: Line) -> bool:
    last, others = row[-1][-1], [one for cell in row[:-1] for one in cell]
    drop, bottom = last.baseline - line.baseline, min(one.baseline for one in others)
    is_close = drop < WRAPPED * last.size or line.baseline > bottom - LEVEL * line.size
    return drop > 0 and is_close and line.overlaps(_span(row[-1])) and not any(map(line.overlaps, others))


def _by_baseline(row: Cells) -> list[Cells]:
    """Figures above each other are no wrapped cell. They are of a table that is drawn column by column."""
    if len(row) == 1 or not any(sum(map(_is_figure, cell)) > 1 for cell in row):
        return [row]
    rows: list[Cells] = []
    for line in sorted((line for cell in row for line in cell), key=lambda line: -line.baseline):
        if not rows or rows[-1][0][0].baseline - line.baseline > LEVEL * line.size:
            rows.append([])
        rows[-1].append([line])
    return rows


def _is_figure(line: Line) -> bool:
    """It may have a unit, such as EUR."""
    return any(map(str.isdigit, line.text)) and sum(map(str.isalpha, line.text)) <= 3


def _is_labelled(row: Cells) -> bool:
    """Tell whether it is a list's item, or labels with their values."""
    if len(row) == 2 and _MARKER.fullmatch(_whole(row[0]).text):
        return any(map(str.isalpha, row[1][0].text))
    return all(cell[-1].text.endswith((":", "：")) for cell in row[::2])


def _is_text_in_columns(above: Cells, row: Cells) -> bool:
    """Tell whether a row has a paragraph that runs across several cells of the row above."""
    return any(len(cell) > 1 and sum(_span(one).overlaps(_span(cell)) for one in above) > 1 for cell in row)


def _follows(above: Cells, row: Cells) -> bool:
    last = min((cell[-1] for cell in above), key=lambda line: line.baseline)
    first = max((cell[0] for cell in row), key=lambda line: line.baseline)
    return last.angle == first.angle and 0 < last.baseline - first.baseline < BETWEEN_ROWS * last.size


def _stands_within(above: Cells, row: Cells, below: Cells) -> bool:
    """Tell whether a lone line is a subheading or a row of one cell, between rows with the same columns."""
    if len(above) < 2 or len(above) != len(below) or not _follows(row, below):
        return False
    spans = [*map(_span, above)]
    is_narrow = sum(map(row[0][0].overlaps, spans)) < 2
    return is_narrow and all(one.overlaps(_span(cell)) for one, cell in zip(spans, below, strict=True))


def _table_or_line(rows: list[Cells]) -> list[Line | list[Cells]]:
    """One row is a table only if it has figures side by side. Otherwise it is a page's header or the like."""
    if len(rows) == 1 and sum(_is_figure(cell[0]) for cell in rows[0]) < 2:
        is_far = any(abs(b[0].left - a[-1].right) > 2 * a[-1].size for a, b in pairwise(rows[0]))
        return [_as_line(rows[0], " | " if is_far and all(len(cell) == 1 for cell in rows[0]) else " ")]
    return [rows] if rows else []


def _as_line(row: Cells, between: str) -> Line:
    cells = [*map(_whole, row)]
    if runs_right_to_left("".join(cell.text for cell in cells)):
        cells.sort(key=lambda cell: -cell.right)
    return replace(_span(cells), text=between.join(cell.text for cell in cells))


def _span(lines: Sequence[Line]) -> Line:
    if len(lines) == 1:
        return lines[0]
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    return replace(lines[-1], left=left, right=right, words=())


def _whole(lines: Sequence[Line]) -> Line:
    text = lines[0].text + "".join(gap(last.text, line.text) + line.text for last, line in pairwise(lines))
    return replace(_span(lines), text=text) if len(lines) > 1 else lines[0]
