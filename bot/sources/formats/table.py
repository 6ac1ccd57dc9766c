"""Quotes the rows of a table from any format: each cell under its headers and beside its row's label."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from bot.discussion.facts.rows import Rows
from bot.sources.document import WIDTH, Cell, Part, Row, Table
from bot.sources.formats.grid import columns_of, tables_in
from bot.sources.formats.headers import (
    AMOUNTS,
    SAMPLE,
    column_names,
    contrast,
    distinct,
    divide,
    has_amounts,
    is_among_figures,
    is_marked,
)
from bot.sources.formats.marks import visible
from bot.sources.formats.values import CURRENCY, PLAIN, Value, column_parsers, kind_of
from bot.text.masking import mask
from bot.text.passages import pack

FEW_ROWS = 40
"""Up to so many, each row is a fact of its own."""
WIDEST = 4 * WIDTH
"""A row that is longer with its headers is quoted a few columns at a time."""
_MOST_TITLES = 3
_NINES = str.maketrans("012345678", "9" * 9)
_CURRENCY = re.compile(CURRENCY)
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


class Tables:
    """The tables of one source, in their order."""

    def __init__(self) -> None:
        self._names, self._name = Names(), ""
        self._head: Sequence[Row] = ()
        self._shape: tuple[list[str], list[int]] = [], []

    def parts(self, table: Table) -> Iterator[Part]:
        """Yield the passages of each table in a grid."""
        for index, rows in enumerate(tables_in(map(_tidy, table.rows))):
            titles, head, body = divide(rows)
            goes_on = table.may_go_on and not index and columns_of(rows) == self._shape[1]
            if goes_on and column_names(head, self._shape[1]) != self._shape[0]:
                # A first row of words over figures is another table's header.
                goes_on = not (head and contrast(head[-1], body[:SAMPLE])[0])
                titles, head, body = ((), self._head, rows) if goes_on else (titles, head, body)
            columns = _own_columns((*head, *body))
            if _is_prose(head, body):
                titles, body = rows, []
            for row in titles:
                yield from _line_of(row, table.place)
            if not body:
                continue
            shape = column_names(head, columns), columns
            # A header that is only repeated, as on each printed page, starts no new table.
            if not (goes_on or (index and head and not titles and shape == self._shape)):
                self._name = self._names.unique(table.name)
            self._head, self._shape = head, shape
            lines = [distinct(row)[0].text for row in titles if len(distinct(row)) == 1]
            # Between two tables, a sentence is more often a remark on the one above.
            lines = [line for line in lines if not (index and line.endswith("."))]
            yield from _Body(table, self._name, *shape, body).parts(lines[-_MOST_TITLES:])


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


def _has_currencies(cells: Iterable[Cell]) -> bool:
    shapes = set("\n".join(cell.text for cell in cells).translate(_NINES).split("\n"))
    return len({_currency(Cell(shape)) for shape in shapes} - {None}) > 1


def _currency(cell: Cell | None) -> str | None:
    found = cell and kind_of(cell) == "number" and _CURRENCY.search(cell.text)
    return found[0] if found else None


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
        # A sum of euros and francs is none, so a query gets each one's currency in a further column.
        self._mixed = [
            at for at in columns if _has_currencies(row.cells[at] for row in rows if at in row.cells)
        ]
        self._keys += tuple(
            names.unique(f"currency of {self._keys[columns.index(at)]}") for at in self._mixed
        )

    def parts(self, titles: list[str]) -> Iterator[Part]:
        for place, group in groupby(self._placed(titles), lambda pair: pair[0]):
            rows = [row for _, row in group]
            if place is None:
                yield from (part for row in rows for part in _line_of(row, self._place))
            else:
                yield from self._passages(rows, joined(self._place, place))

    def _placed(self, titles: list[str]) -> Iterator[tuple[str | None, Row]]:
        """Say what each row stands under. A note is no row of the table, and has no such place."""
        # With no header between them, the last title is only the first of the subheadings.
        kept = titles if any(self._headers) else titles[:-1]
        place, is_spaced = under(*titles), all(row.follows_blank for row in self._rows[1:])
        # A lone row of words among figures may head another table, which only its meaning could settle.
        words = [row for row in self._rows if not has_amounts(row)] if len(self._rows) <= FEW_ROWS else []
        has_section, has_rows, doubt = False, False, ""
        for index, row in enumerate(self._rows):
            if self._is_note(row):
                place, has_section, has_rows, doubt = under(*kept, distinct(row)[0].text), True, False, ""
                yield None, row
                continue
            # After a gap, "Profit" is no longer under "Costs".
            if has_section and has_rows and row.follows_blank and not is_spaced:
                place = under(*kept)
            has_rows = True
            yield joined(place, doubt), row
            if index and words == [row] and is_among_figures(row, self._rows[index + 1 :]):
                doubt = f"below “{_line([cell.text for cell in distinct(row)])[:60]}”"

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
        # Rows with no header explain each other, and so does a row one below it that has no label.
        joins = len(self._rows) > FEW_ROWS or not header
        start = 0
        while start < len(rows):
            end, size = start + 1, len(header) + len(lines[start])
            while (
                end < len(rows)
                and (joins or not cells[end][0][0])
                and (size := size + len(lines[end]) + 1) <= WIDTH
            ):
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
        return texts, (*values, *(_currency(row.cells.get(at)) for at in self._mixed))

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
