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
    """Yield rows under the first one that has several cells, which is taken for the header."""
    lines = [(number, line) for number, row in enumerate(rows, 1) if (line := _line(row))]
    top = next((index for index, (_, line) in enumerate(lines[:10]) if " | " in line), 0)
    for number, title in lines[:top]:
        yield from (Part(piece, _place(sheet, number, number)) for piece in pack(title, WIDTH))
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
        cells, place = (
            "\n".join(line for _, line in body[start:end]),
            _place(sheet, body[start][0], body[end - 1][0]),
        )
        yield from (Part(f"{header}\n{piece}", place) for piece in pack(cells, 4 * WIDTH))
        start = end


def _line(row: Sequence[str]) -> str:
    cells = [" ".join(cell.split()) for cell in row]
    filled = [index for index, cell in enumerate(cells) if cell]
    return mask(" | ".join(cells[: filled[-1] + 1]) if len(filled) > 1 else "".join(cells))


def _place(sheet: str, first: int, last: int) -> str:
    rows = f"row {first}" if first == last else f"rows {first}–{last}"
    return f"{sheet}, {rows}" if sheet else rows
