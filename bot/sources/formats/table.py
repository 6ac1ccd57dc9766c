"""Quotes the rows of a table from any format: each cell under its headers and beside its row's label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from bot.discussion.facts.rows import Rows
from bot.sources.document import WIDTH, Cell, Part, Row, Table
from bot.sources.formats.grid import columns_of, tables_in
from bot.sources.formats.headers import AMOUNTS, column_names, distinct, divide, is_marked
from bot.sources.formats.marks import visible
from bot.sources.formats.values import PLAIN, Value, column_parsers, kind_of
from bot.text.masking import mask
from bot.text.passages import pack

FEW_ROWS = 40
"""Up to so many, each row is a fact of its own."""
WIDEST = 4 * WIDTH
"""A row that is longer with its headers is quoted a few columns at a time."""
_BETWEEN_FIGURES = re.compile(r"(?<=\d)\n(?=\d)")


class Names:
    """Hands out names, each once."""

    def __init__(self) -> None:
        self._taken = Counter[str]()

    def unique(self, wanted: str) -> str:
        name = wanted
        while name.casefold() in self._taken:
            self._taken[wanted.casefold()] += 1
            name = f"{wanted} ({self._taken[wanted.casefold()]})"
        self._taken[name.casefold()] = 1
        return name


def under(*headings: str) -> str:
    """Say where something is by its headings."""
    short = [text if len(text) <= 60 else f"{text[:59]}…" for text in headings if text]
    return f"under “{' › '.join(short)}”" if short else ""


def joined(*places: str) -> str:
    return ", ".join(filter(None, places))


def table_parts(table: Table, names: Names) -> Iterator[Part]:
    """Yield the passages of each table in a grid. `names` are those of the source's tables."""
    name, last_headers = "", None
    for rows in tables_in(map(_tidy, table.rows)):
        titles, head, body = divide(rows)
        columns = _own_columns((*head, *body))
        if _is_prose(head, body):
            titles, body = rows, []
        for row in titles:
            yield from _line_of(row, table.place)
        if not body:
            continue
        headers = column_names(head, columns)
        # A header that is only repeated, as on each printed page, starts no new table.
        if titles or not head or (headers, columns) != last_headers:
            name, last_headers = names.unique(table.name), (headers, columns)
        lines = [distinct(row)[0].text for row in titles if len(distinct(row)) == 1]
        # A sentence is more often a remark on the table above.
        title = next((line for line in reversed(lines) if not line.endswith(".")), "")
        yield from _Body(table, name, headers, columns, body).parts(title)


def _tidy(row: Row) -> Row:
    for cell in row.cells.values():
        if cell.value is None and not PLAIN.fullmatch(cell.text):
            cell.text = _shown(cell.text)
    return Row(
        row.number, {at: cell for at, cell in sorted(row.cells.items()) if cell.text}, row.follows_blank
    )


@lru_cache(maxsize=4096)
def _shown(text: str) -> str:
    # Figures on two lines are two figures.
    lines = [line.strip() for line in mask(visible(text)).split("\n")]
    return " ".join(_BETWEEN_FIGURES.sub("; ", "\n".join(filter(None, lines))).split())


def _own_columns(rows: Sequence[Row]) -> list[int]:
    """List the columns, but for those that only make the cells to their left wider."""
    columns = columns_of(rows)
    return columns[:1] + [
        at
        for left, at in pairwise(columns)
        if any(row.cells[at] is not row.cells.get(left) for row in rows if at in row.cells)
    ]


def _is_prose(head: Sequence[Row], body: Sequence[Row]) -> bool:
    """Whether it is one column of notes, and no list under a header."""
    if any(len(distinct(row)) > 1 for row in (*head, *body)):
        return False
    texts = [distinct(row)[0].text for row in (*head, *body)]
    is_list = all(kind_of(distinct(row)[0]) for row in body) or len(body) > FEW_ROWS
    return len(texts) < 2 or max(map(len, texts)) > 80 or not (is_list or (head and is_marked(head[0])))


def _line_of(row: Row, place: str) -> Iterator[Part]:
    text = _line([cell.text for cell in distinct(row)])
    return (Part(piece, joined(place, f"row {row.number}")) for piece in pack(text, WIDTH))


def _line(texts: Sequence[str]) -> str:
    end = max((index + 1 for index, text in enumerate(texts) if text), default=0)
    return " | ".join(text.replace(" | ", " \\| ") for text in texts[:end])


class _Body:
    """The rows under one header."""

    def __init__(
        self, table: Table, name: str, headers: list[str], columns: list[int], rows: Sequence[Row]
    ) -> None:
        self._place, self._name, self._columns, self._rows = table.place, name, columns, rows
        self._headers, names = headers, Names()
        self._keys = tuple(names.unique(text or f"column {n}") for n, text in enumerate(headers, 1))
        untyped: dict[int, list[str]] = {column: [] for column in columns}
        for row in rows:
            for column, cell in row.cells.items():
                if cell.value is None and column in untyped:
                    untyped[column].append(cell.text)
        self._parsers = column_parsers(list(untyped.values()), table.may_use_decimal_comma)
        self._quoted: set[Cell] = set()

    def parts(self, title: str) -> Iterator[Part]:
        # With no header between them, a title is only the first of the subheadings.
        title, section = (title, "") if any(self._headers) else ("", title)
        for is_note, group in groupby(self._rows, self._is_note):
            rows = list(group)
            if is_note:
                section = distinct(rows[-1])[0].text
                yield from (part for row in rows for part in _line_of(row, self._place))
            else:
                yield from self._passages(rows, joined(self._place, under(title, section)))

    def _is_note(self, row: Row) -> bool:
        """Whether it is a subheading or a remark across the table, and no row of it."""
        cell = row.cells.get(self._columns[0])
        if not cell or len(self._columns) == 1 or any(other is not cell for other in row.cells.values()):
            return False
        return len(row.cells) > 1 or row.follows_blank or is_marked(row)

    def _passages(self, rows: Sequence[Row], place: str) -> Iterator[Part]:
        header = _line(self._headers)
        cells = [self._cells(row) for row in rows]
        lines = [_line(texts) for texts, _ in cells]
        # Rows with no header explain each other.
        joins = len(self._rows) > FEW_ROWS or not header
        start = 0
        while start < len(rows):
            end, size = start + 1, len(header) + len(lines[start])
            while joins and end < len(rows) and (size := size + len(lines[end]) + 1) <= WIDTH:
                end += 1
            first, last = rows[start].number, rows[end - 1].number
            where = joined(place, f"row {first}" if first == last else f"rows {first}–{last}")
            values = tuple(values for _, values in cells[start:end])
            kept = Rows(table=self._name, headers=self._keys, values=values)
            if len(header) + len(lines[start]) <= WIDEST:
                yield Part("\n".join(filter(None, [header, *lines[start:end]])), where, rows=kept)
            else:
                # Only one piece carries the values, so that no sum counts the row twice.
                for index, text in enumerate(self._pieces(cells[start][0])):
                    yield Part(text, where, rows=None if index else kept)
            start = end

    def _cells(self, row: Row) -> tuple[list[str], tuple[Value, ...]]:
        """Return the text and the value in each column."""
        texts: list[str] = []
        values: list[Value] = []
        label, left = row.cells.get(self._columns[0]), None
        for index, cell in enumerate(map(row.cells.get, self._columns)):
            value: Value
            if cell is None or (
                cell is left and (cell is label or self._headers[index] == self._headers[index - 1])
            ):
                text, value = "", None
            elif index and cell in self._quoted and kind_of(cell) in AMOUNTS:
                # It is one amount for all that it spans, and is not to be added up again.
                text = value = f"{cell.text} (merged)"
            else:
                self._quoted.add(cell)
                text, value = cell.text, self._parsers[index](cell.text) if cell.value is None else cell.value
            texts.append(text)
            values.append(value)
            left = cell
        return texts, tuple(values)

    def _pieces(self, texts: Sequence[str]) -> Iterator[str]:
        """Quote a long row in pieces, each with its own headers and the row's label."""
        pairs = [(header[:WIDTH], text) for header, text in zip(self._headers, texts, strict=True)]
        label = [pairs.pop(0)] if len(pairs) > 1 and len(texts[0]) <= WIDTH else []
        groups, size = [[*label]], 0
        for header, piece in ((header, piece) for header, text in pairs for piece in pack(text, 2 * WIDTH)):
            if size and size + len(header) + len(piece) > 2 * WIDTH:
                groups.append([*label])
                size = 0
            groups[-1].append((header, piece))
            size += len(header) + len(piece) + 6
        for group in groups:
            yield "\n".join(filter(None, map(_line, zip(*group, strict=True))))
