"""Works out a model's formula or query in an empty SQLite database, which has only the tables it is given.

It can read those and call a few functions. It cannot reach a file, write, or run for long.
"""

import math
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import permutations
from typing import Any, cast

from bot.lookups.query import DATE, FUNCTIONS, Query, Use, quoted
from bot.lookups.query import BadFormula as BadFormula

Value = float | str | None

MAX_ROWS = 40
MAX_STEPS = 5_000_000
MAX_CELL = 2000

_MATH: dict[str, Callable[..., float]] = {
    "pow": math.pow,
    "power": math.pow,
    "sqrt": math.sqrt,
    "ln": math.log,
    "exp": math.exp,
    "ceil": lambda value: float(math.ceil(value)),
    "ceiling": lambda value: float(math.ceil(value)),
    "floor": lambda value: float(math.floor(value)),
}
_MONTHS = re.compile(r"[-+]?\d+ +(?:month|year)s?", re.IGNORECASE)
_FIGURE = re.compile(r"[-+]?[\d.]+(?:e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """Rows under their headers."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Value]]


@dataclass
class Outcome:
    """What a formula gave, and what it drew on."""

    headers: list[str] = field(default_factory=list)
    rows: list[tuple[Value, ...]] = field(default_factory=list)
    columns: set[tuple[str, str]] = field(default_factory=set)
    """Each a table's name and a header, which is empty where rows were only counted."""
    operands: set[str] = field(default_factory=set)
    """The headers of the columns that it takes for numbers."""
    takes_all_rows: bool = False
    figures: list[str] = field(default_factory=list)
    """The numbers and dates that are written in it."""
    notes: list[str] = field(default_factory=list)
    """The cells and rows that it passes over or counts twice, which its readers should know."""


@dataclass
class _Column:
    """A column as one query is given it."""

    table: str
    header: str
    given: list[Value]
    use: Use

    def __post_init__(self) -> None:
        numbers: list[Value] = [cell if isinstance(cell, float) else None for cell in self.given]
        texts = [cell[:MAX_CELL] if isinstance(cell, str) else cell for cell in self.given]
        dates: list[Value] = [cell if isinstance(cell, str) and DATE.match(cell) else None for cell in texts]
        if self.use == "rank":
            self.use = "number" if any(numbers) else "date" if any(dates) else "label"
        self.cells = {"number": numbers, "date": dates}.get(self.use, texts)

    @property
    def declared(self) -> str:
        """With this type, '2030' finds 2030. It would also turn the code 007 into 7."""
        has_codes = any(isinstance(cell, str) and _FIGURE.fullmatch(cell) for cell in self.cells)
        return f"{quoted(self.header)} {'' if has_codes else 'NUMERIC'} COLLATE NOCASE"

    def gap(self, query: Query) -> str:
        """Say how many cells are not fit for what is done with them. Raise BadFormula if that misleads."""
        if self.use == "label" or not (unfit := self.cells.count(None)):
            return ""
        if unfit == len(self.cells):
            raise BadFormula(f"it gives no value: no cell under “{self.header}” is clearly a {self.use}")
        texts = {str(cell).lower() for cell, kept in zip(self.given, self.cells, strict=True) if kept is None}
        if texts.intersection(query.sought(self.header.lower())):
            raise BadFormula(f"it takes “{self.header}” for a {self.use} and for a text. Use two formulas")
        return f"({unfit:,} of the {len(self.cells):,} cells under “{self.header}” hold no {self.use}.)"


def evaluate(formula: str, tables: Mapping[str, Table]) -> Outcome:
    """Return the result of an expression or a SELECT. Raises BadFormula."""
    query = Query(formula)
    columns = [
        _Column(name, header, [row[at] for row in tables[name].rows], query.uses.get(header.lower(), "label"))
        for name in sorted(tables.keys() & query.names)
        for at, header in enumerate(tables[name].headers)
    ]
    query.check({column.header.lower() for column in columns})
    operands = {column.header for column in columns if column.use == "number"}
    outcome = Outcome(operands=operands, takes_all_rows=query.takes_all_rows, figures=[*query.figures()])

    def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ and first and first in tables:
            outcome.columns.add((first, second or ""))
        is_call = action == sqlite3.SQLITE_FUNCTION and (second or "").lower() in {*FUNCTIONS, "counted"}
        is_allowed = is_call or action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ)
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

    with closing(sqlite3.connect(":memory:")) as db, closing(sqlite3.connect(":memory:")) as plain:
        try:
            db.execute("PRAGMA temp_store = MEMORY")
            _load(db, columns)
            for name, function in _MATH.items():
                db.create_function(name, -1, function)
            for name in ("date", "datetime", "julianday") if _MONTHS.search(formula) else ():
                db.create_function(name, -1, partial(_by_months, plain, name))
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 4 * MAX_CELL)
            db.set_progress_handler(lambda: 1, MAX_STEPS)
            db.set_authorizer(authorize)
            cursor = db.execute(query.text())
            outcome.rows = cursor.fetchmany(MAX_ROWS + 1)
            outcome.headers = [column[0] for column in cursor.description]
            read = [column for column in columns if (column.table, column.header) in outcome.columns]
            outcome.notes += filter(None, (column.gap(query) for column in read))
            if sum(name in tables for name in query.names) > 1:
                outcome.notes += dict.fromkeys([*_unmatched(query, columns), *_repeated(db, query, read)])
        except (sqlite3.Error, ValueError) as error:
            raise BadFormula("it takes too long" if str(error) == "interrupted" else str(error)) from None
    values = [value for row in outcome.rows for value in row if value is not None]
    if not values or any(isinstance(value, bytes) or value in (math.inf, -math.inf) for value in values):
        raise BadFormula("it gives no value")
    if len(outcome.rows) > MAX_ROWS:
        raise BadFormula(f"it gives over {MAX_ROWS} rows")
    return outcome


def _load(db: sqlite3.Connection, columns: Sequence[_Column]) -> None:
    for name in {column.table for column in columns}:
        own = [column for column in columns if column.table == name]
        db.execute(f"CREATE TABLE {quoted(name)} ({', '.join(column.declared for column in own)})")
        rows = zip(*(column.cells for column in own), strict=True)
        db.executemany(f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(own))})", rows)


def _by_months(plain: sqlite3.Connection, function: str, *given: Value) -> Any:
    """Call one of SQLite's date functions. It takes 3 months before 31 December for 1 October."""

    def call(name: str, *values: Value) -> Any:
        return plain.execute(f"SELECT {name}({', '.join('?' * len(values))})", values).fetchone()[0]

    steps = [*given[:1]]
    for step in given[1:]:
        day, steps = call("strftime", "%d", *steps), [*steps, step]
        if _MONTHS.fullmatch(str(step)) and call("strftime", "%d", *steps) != day:
            steps += ["start of month", "-1 day"]
    return call(function, *steps)


def _unmatched(query: Query, columns: Sequence[_Column]) -> Iterator[str]:
    """A join drops a row whose key the other table spells differently."""
    pairs = {*map(frozenset, query.joins())}
    for one, other in permutations([one for one in columns if one.header.lower() in query.uses], 2):
        if one.table != other.table and frozenset((one.header.lower(), other.header.lower())) in pairs:
            keys = {str(cell).lower() for cell in other.cells if cell is not None}
            if lost := sum(str(cell).lower() not in keys for cell in one.cells):
                rows = f"{lost:,} of the {len(one.cells):,} rows of {one.table}"
                yield f"({rows} match no “{other.header}” of {other.table}.)"


def _repeated(db: sqlite3.Connection, query: Query, read: Sequence[_Column]) -> list[str]:
    """A join repeats a row for each one that matches it. Then a sum meets a value too often."""
    headers = {column.header.lower(): column.header for column in read if column.use == "number"}
    held = Counter[tuple[str, Value]](
        (one.header.lower(), cell) for one in read for cell in one.cells if cell
    )
    repeated: set[str] = set()

    class Counted:
        def __init__(self) -> None:
            self._met = Counter[tuple[str, Value]]()

        def step(self, name: str, value: Value) -> None:
            self._met[name, value] += 1

        def finalize(self) -> float:
            repeated.update(key[0] for key, times in self._met.items() if times > held[key] > 0)
            return sum(value for _, value in self._met.elements() if isinstance(value, int | float))

    if (checking := query.text(counting=headers)) != query.text():
        db.create_aggregate("counted", 2, cast(Any, Counted))
        db.execute(checking).fetchmany(MAX_ROWS)
    return [f"(The join counts cells under “{headers[name]}” more than once.)" for name in sorted(repeated)]
