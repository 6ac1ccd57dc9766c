"""Turns rows of cells into passages that carry their headers, and reads CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from bot.sources.document import MAX_BYTES, WIDTH, Document, Part
from bot.text.masking import mask
from bot.text.passages import pack

FEW_ROWS = 40
"""Up to so many, each row is a fact of its own."""
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def read_csv(text: str) -> Document:
    """Read values that are parted by commas, semicolons, tabs or bars."""
    csv.field_size_limit(MAX_BYTES)
    named = _SEPARATOR_LINE.match(text)
    text = text[named.end() :] if named else text

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ")

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in islice(rows(separator), 50) if len(row) > 1)
        return max(((times, width) for width, times in widths.items()), default=(0, 0))

    return Document([*table(rows(named[1] if named else max("\t;,|", key=evenness)))])


def table(rows: Iterable[Sequence[str]], sheet: str = "") -> Iterator[Part]:
    """Yield rows under their header: the first row that is as wide as most are."""
    filled = [(number, cells) for number, row in enumerate(rows, 1) if (cells := _cells(row))]
    usual = max(
        Counter(len(cells) for _, cells in filled).items(), key=lambda seen: seen[::-1], default=(0, 0)
    )[0]
    top = next(
        (
            n
            for n, (_, cells) in enumerate(filled[:10])
            if len(cells) >= usual and sum(map(bool, cells)) >= min(usual, 2)
        ),
        0,
    )
    lines = [(number, mask(" | ".join(cells))) for number, cells in filled]
    for number, title in lines[:top]:
        yield from (Part(piece, _place(sheet, number, number)) for piece in pack(title.lstrip(" |"), WIDTH))
    if not lines:
        return
    header, body = lines[top][1][: 4 * WIDTH], lines[top + 1 :]
    if not body or header != lines[top][1]:
        yield from (
            Part(piece, _place(sheet, lines[top][0], lines[top][0])) for piece in pack(lines[top][1], WIDTH)
        )
    start = 0
    while start < len(body):
        end, size = start + 1, len(header) + len(body[start][1])
        while len(body) > FEW_ROWS and end < len(body) and (size := size + len(body[end][1]) + 1) <= WIDTH:
            end += 1
        text, place = (
            "\n".join(line for _, line in body[start:end]),
            _place(sheet, body[start][0], body[end - 1][0]),
        )
        yield from (Part(f"{header}\n{piece}", place) for piece in pack(text, 4 * WIDTH))
        start = end


def _cells(row: Sequence[str]) -> list[str]:
    cells = [" ".join(cell.split()) for cell in row]
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]


def _place(sheet: str, first: int, last: int) -> str:
    rows = f"row {first}" if first == last else f"rows {first}–{last}"
    return f"{sheet}, {rows}" if sheet else rows
