"""Works out a model's formula or query in an empty SQLite database, which has only the tables it is given.

It can read those and call the functions below. It cannot reach a file, write, or run for long.
"""

import math
import re
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise

Value = float | str | None

MAX_FORMULA = 2000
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
_SUMS = {"sum", "total", "avg"}
_OTHERS = """min max count abs round coalesce ifnull nullif iif like lower upper trim substr instr length
replace typeof date time datetime julianday strftime row_number rank lag lead"""
_FUNCTIONS = {*_MATH, *_SUMS, *_OTHERS.split()}
_TOKEN = re.compile(
    r"""(?P<text>'(?:[^']|'')*+')|(?P<name>"(?:[^"]|"")*+"|`[^`]*+`|\[[^\]]*+\]|[^\W\d]\w*+)"""
    r"|(?P<date>\d{4}-\d\d-\d\d)|(?P<number>(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?)|(?P<sign>--|/\*|\S)",
    re.IGNORECASE,
)
_SIGNS = {"×": "*", "÷": "* 1.0 /", "−": "-", "/": "* 1.0 /", ";": ""}
"""SQLite takes 7 / 2 for 3."""
_ARITHMETIC = frozenset("+-*/×÷−")


class BadFormula(Exception):
    """A formula gave no result. The text tells its writer why."""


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
    """The names, in lower case, that it does arithmetic on."""
    figures: list[str] = field(default_factory=list)
    """The numbers and dates that are written in it."""


def evaluate(formula: str, tables: Mapping[str, Table]) -> Outcome:
    """Return the result of an expression or a SELECT. Raises BadFormula."""
    outcome = Outcome()
    query, names = _prepared(formula, outcome)

    def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ and first and first in tables:
            outcome.columns.add((first, second or ""))
        is_call = action == sqlite3.SQLITE_FUNCTION and (second or "").lower() in _FUNCTIONS
        is_allowed = is_call or action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ)
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("PRAGMA temp_store = MEMORY")
            for name in names & tables.keys():
                _load(db, name, tables[name], outcome.operands)
            for name, function in _MATH.items():
                db.create_function(name, -1, function)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2 * MAX_CELL)
            db.set_progress_handler(lambda: 1, MAX_STEPS)
            db.set_authorizer(authorize)
            cursor = db.execute(query)
            outcome.rows = cursor.fetchmany(MAX_ROWS + 1)
        except sqlite3.Error as error:
            raise BadFormula("it takes too long" if str(error) == "interrupted" else str(error)) from None
        outcome.headers = [column[0] for column in cursor.description]
    values = [value for row in outcome.rows for value in row if value is not None]
    if not values or any(isinstance(value, bytes) or value in (math.inf, -math.inf) for value in values):
        raise BadFormula("it gives no value, perhaps since a column holds text")
    if len(outcome.rows) > MAX_ROWS:
        raise BadFormula(f"it gives over {MAX_ROWS} rows")
    return outcome


def _prepared(formula: str, outcome: Outcome) -> tuple[str, set[str]]:
    """Return the query and the names in it. What SQLite would get wrong in silence is mended or refused."""
    if len(formula) > MAX_FORMULA:
        raise BadFormula(f"it is over {MAX_FORMULA:,} characters")
    tokens = list(_TOKEN.finditer(formula.strip().lstrip("=")))
    texts = ["", *(token[0] for token in tokens), ""]
    written, names = [], set[str]()
    for token, earlier, before, after in zip(tokens, ["", *texts], texts, texts[2:], strict=False):
        text, kind = token[0], token.lastgroup
        if kind == "date" or (kind == "text" and _ARITHMETIC & {before, after}):
            raise BadFormula("put a date in quotes, inside julianday() or date()")
        if text in ("%", "--", "/*"):
            raise BadFormula("write a percentage as a fraction, and no comments")
        if kind == "name":
            names.add(name := (text[1:-1].replace('""', '"') if text[0] in '"`[' else text).lower())
            if _ARITHMETIC & {before, after} or (earlier.lower() in _SUMS and after == ")"):
                outcome.operands.add(name)
            # A name in double quotes that does not exist would be taken for a text, whose sum is 0.
            text = _quoted(text[1:-1].replace('""', '"')) if text[0] == '"' else text
        elif kind == "text":
            outcome.figures += re.findall(r"\d{4}-\d\d-\d\d|\d+(?:\.\d+)?", text)
        elif kind == "number" and not (before == "," and after == ")" and len(text) == 1):
            outcome.figures.append(text)
        written.append(_SIGNS.get(text, text))
    gaps = (" " * (one.end() < following.start()) for one, following in pairwise(tokens))
    query = "".join(text + gap for text, gap in zip(written, [*gaps, ""], strict=False))
    # In brackets, "1,200 * 3" is an error and not two results.
    return (query if texts[1].lower() in ("select", "with") else f"SELECT ({query})"), names


def _load(db: sqlite3.Connection, name: str, table: Table, operands: set[str]) -> None:
    """SQLite would take "TBD" for 0 and "1,200 a month" for 1, so in arithmetic a text is an empty cell."""
    widths = [0 if header.lower() in operands else MAX_CELL for header in table.headers]
    columns = ", ".join(f"{_quoted(header)} COLLATE NOCASE" for header in table.headers)
    db.execute(f"CREATE TABLE {_quoted(name)} ({columns})")
    rows = (
        [
            cell[:width] or None if isinstance(cell, str) else cell
            for cell, width in zip(row, widths, strict=True)
        ]
        for row in table.rows
    )
    db.executemany(f"INSERT INTO {_quoted(name)} VALUES ({', '.join('?' * len(table.headers))})", rows)


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"
