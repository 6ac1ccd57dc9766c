"""Reads a formula before SQLite does, and mends or refuses what that would get wrong in silence.

SQLite takes "TBD" for 0 in a sum, and for more than any number in a comparison. So this also works out
what the formula does with each name, and `sql.py` leaves out the cells that are not fit for that.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Literal

Use = Literal["label", "rank", "date", "number"]
"""What is done with a value, the least demanding first."""

MAX_FORMULA = 2000
DATE = re.compile(r"\d{4}-\d\d-\d\d")

SUMS = {"sum", "total", "avg"}
ON_NUMBERS = {*SUMS, "abs", "round", "pow", "power", "sqrt", "ln", "exp", "ceil", "ceiling", "floor"}
ON_DATES = {"date", "datetime", "julianday", "strftime"}
_PASSING = {"min", "max", "coalesce", "ifnull", "nullif", "iif", "lag", "lead"}
"""They give one of their arguments."""
_OTHERS = "count like lower upper trim substr instr length replace typeof time row_number rank"
FUNCTIONS = {*ON_NUMBERS, *ON_DATES, *_PASSING, *_OTHERS.split()}

_NAME = r""""(?:[^"]|"")*+"|`[^`]*+`|\[[^\]]*+\]|[^\W\d]\w*+"""
_TOKEN = re.compile(
    rf"(?P<text>'(?:[^']|'')*+')|(?P<name>(?:(?:{_NAME})\.)?(?P<own>{_NAME}))|(?P<date>{DATE.pattern})"
    r"|(?P<number>(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d{1,3})?)|(?P<sign>--|/\*|<>|[<>!=]=|\S)",
    re.IGNORECASE,
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3}|\.\d\d0)(?![\d.])")
"""It may have a mark between its thousands."""
_SIGNS = {"×": "*", "÷": "* 1.0 /", "−": "-", "/": "* 1.0 /", ";": ""}
"""SQLite takes 7 / 2 for 3."""
_ARITHMETIC = frozenset("+-*/×÷−")
_RANKING = {"<", ">", "<=", ">=", "between"}
_EQUALITY = {"=", "==", "!=", "<>"}
_BEFORE_LABEL = {*_EQUALITY, "like", "case", "when", "where", "and", "or", "by", "from", "join"}
_AFTER_LABEL = {*_EQUALITY, "like", "in", "is", "not", "then"}
_CLAUSES = {"select", "from", "where", "group", "having", "order", "limit"}
_KEYWORDS = {*_CLAUSES, "case", "when", "then", "else", "as", "by", "and", "or", "not", "distinct"}
_USES: tuple[Use, ...] = ("label", "rank", "date", "number")


class BadFormula(Exception):
    """A formula gave no result. The text tells its writer why."""


def quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


class Query:
    """A formula, as tokens that are numbered from 1. All names are in lower case."""

    def __init__(self, formula: str) -> None:
        if len(formula) > MAX_FORMULA:
            raise BadFormula(f"it is over {MAX_FORMULA:,} characters")
        self._tokens = dict(enumerate(_TOKEN.finditer(formula.strip().lstrip("=")), 1))
        self._words = ["", *(token[0].lower() for token in self._tokens.values()), "", "", ""]
        self._opening: dict[int, int] = {}
        """For each token, the bracket that it is in, or 0."""
        self._closing: dict[int, int] = {}
        self._clause: dict[int, str] = {}
        self._find_brackets()
        keywords = {*_KEYWORDS, *["end"] * ("case" in self._words)}
        self._names = {
            at: _unquoted(token["own"]).lower()
            for at, token in self._tokens.items()
            if token["own"] and self._words[at] not in keywords and self._words[at + 1] != "("
        }
        self.names = [*self._names.values()]
        self.uses = self._uses()
        self.takes_all_rows = {"where", "group", "case", "iif", "limit"}.isdisjoint(self._words)

    def check(self, headers: Collection[str]) -> None:
        """Raise BadFormula for what SQLite would misread. `headers` are those of the tables that it names."""
        for at in self._tokens:
            if fault := self._fault(at, headers):
                raise BadFormula(fault)

    def text(self, *, counting: Collection[str] = ()) -> str:
        """Write it for SQLite. The sums of the columns `counting` become calls of `counted(name, value)`."""
        written = {at: self._written(at) for at in self._tokens}
        for at, name in self._names.items():
            if name in counting and self._is_sole_argument(at, SUMS) and self._words[at + 2] != "over":
                literal = name.replace("'", "''")
                written |= {at - 2: "counted", at: f"'{literal}', {written[at]}"}
        gaps = (" " * (one.end() < following.start()) for one, following in pairwise(self._tokens.values()))
        text = "".join(text + gap for text, gap in zip(written.values(), [*gaps, ""], strict=False))
        # In brackets, "1, 200 * 3" is an error and not two results.
        return text if self._words[1] in ("select", "with") else f"SELECT ({text})"

    def figures(self) -> Iterator[str]:
        """Yield its numbers and dates, but for those that only say how many places or rows to show."""
        for at, token in self._tokens.items():
            is_places = (self._words[at - 1], self._words[at + 1], len(token[0])) == (",", ")", 1)
            is_layout = self._clause[at] == "limit" or self._words[at - 1] == "by"
            if token["text"]:
                yield from re.findall(rf"{DATE.pattern}|\d+(?:\.\d+)?", token[0])
            elif token["number"] and not (is_places or is_layout):
                yield token[0]

    def joins(self) -> Iterator[tuple[str, str]]:
        """Yield the pairs of names that have to be equal."""
        for at, name in self._names.items():
            if self._words[at + 1] == "=" and at + 2 in self._names:
                yield name, self._names[at + 2]
            elif self._is_sole_argument(at, {"using"}):
                yield name, name

    def sought(self, name: str) -> Iterator[str]:
        """Yield the texts that a name is tested for."""
        for at in (at for at, one in self._names.items() if one == name):
            if self._words[at + 1] == "=" and self._words[at + 2].startswith("'"):
                yield self._words[at + 2][1:-1]

    def _find_brackets(self) -> None:
        levels = [(0, "")]
        for at in self._tokens:
            word = self._words[at]
            if word in _CLAUSES:
                levels[-1] = (levels[-1][0], word)
            self._opening[at], self._clause[at] = levels[-1]
            if word == "(":
                levels.append((at, ""))
            elif word == ")" and levels[1:]:
                self._closing[levels.pop()[0]] = at

    def _uses(self) -> dict[str, Use]:
        """A column that a subquery renames is used as its new name is."""
        found: dict[str, list[Use]] = {name: [] for name in self.names}
        for at, name in self._names.items():
            found[name].append("label" if self._words[at - 1] == "as" else self._use(at, at))
        for at, name in self._names.items():
            if self._words[at + 1] == "as" and self._words[at - 1] not in _EQUALITY and at + 2 in self._names:
                found[name] += found[self._names[at + 2]]
        return {name: max(uses, key=_USES.index) for name, uses in found.items()}

    def _use(self, first: int, last: int) -> Use:
        """Say what is done with the value of the tokens from `first` to `last`."""
        before, after = self._words[first - 1], self._words[last + 1]
        if _ARITHMETIC & {before, after}:
            return "number"
        if _RANKING & {before, after}:
            other = first - 2 if before in _RANKING else last + 2
            is_date = self._words[other] in ("date", "datetime") or DATE.match(self._words[other], 1)
            return "number" if self._is_number(other) else "date" if is_date else "rank"
        if self._clause[first] == "order" and "limit" in self._words:
            return "rank"
        if before in _BEFORE_LABEL or after in _AFTER_LABEL or self._opening[first] not in self._closing:
            return "label"
        opening = self._opening[first]
        function = self._words[opening - 1]
        if function in ON_NUMBERS or (function == "cast" and self._words[last + 2] != "text"):
            return "number"
        if function in {*FUNCTIONS, "in", "cast"} - _PASSING:
            return "date" if function in ON_DATES else "label"
        outside = self._use(opening - (function in _PASSING), self._closing[opening])
        return "rank" if outside == "label" and function in ("min", "max") else outside

    def _fault(self, at: int, headers: Collection[str]) -> str:
        token, word, beside = self._tokens[at], self._words[at], {self._words[at - 1], self._words[at + 1]}
        if token["date"] or (token["text"] and _ARITHMETIC & beside):
            return "put a date in quotes, inside julianday() or date()"
        if word in ("%", "--", "/*"):
            return "write a percentage as a fraction, and no comments"
        is_year = token["number"] and len(word) > 3 and word in headers and not _EQUALITY & beside
        if is_year or (token["text"] and self._is_sole_argument(at, {*ON_NUMBERS, "min", "max"})):
            return "put a column's name in double quotes"
        is_amount = token["number"] and self._words[self._opening[at] - 1] != "in"
        if is_amount and (found := _GROUPED.match(token.string, token.start())):
            return f"{found[0]} can be read in two ways: mark no thousands, and put a space after a comma"
        if (end := self._closing.get(at + 1)) and word in ("date", "datetime", "strftime", "substr"):
            if word.startswith("date") and self._use(at, end) == "number":
                return "count days with julianday(), and move a date with date(day, '+14 days')"
            if self._words[end + 1] in {*_EQUALITY, *_RANKING} and self._is_number(end + 2):
                return f"{word}() gives a text, so compare it with one in quotes"
        if self._names.get(at) in headers and self._is_stray(at):
            return f"it would put one row's {token[0]} beside a total of all rows. Add GROUP BY"
        return ""

    def _is_stray(self, at: int) -> bool:
        """Tell whether a column is selected as it is beside a total, though its rows may differ."""
        selected = [one for one in self._tokens if (self._opening[one], self._clause[one]) == (0, "select")]
        has_total = any(self._words[one] in (*SUMS, "count") and one not in self._names for one in selected)
        is_bare = at in selected and self._words[at - 1] in ("select", ",")
        is_narrowed = {"group", "over"} & {*self._words} or any(self.sought(self._names[at]))
        return is_bare and has_total and not is_narrowed

    def _is_number(self, at: int) -> bool:
        return at in self._tokens and bool(self._tokens[at]["number"])

    def _is_sole_argument(self, at: int, functions: Collection[str]) -> bool:
        return (self._words[at - 1], self._words[at + 1]) == ("(", ")") and self._words[at - 2] in functions

    def _written(self, at: int) -> str:
        text, own = self._tokens[at][0], self._tokens[at]["own"] or ""
        if own.startswith('"'):
            # A name in double quotes that does not exist would be taken for a text, whose sum is 0.
            text = text.removesuffix(own) + quoted(_unquoted(own))
        # An empty cell would sort as the lowest.
        clause = self._clause.get(self._opening[at] if text == ")" else at)
        ends_term = clause == "order" and self._words[at + 1] in (",", "limit")
        is_open = ends_term and self._words[at] not in ("first", "last")
        return _SIGNS.get(text, text) + " NULLS LAST" * is_open


def _unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if name[0] in '"`[' else name
