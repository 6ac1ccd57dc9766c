"""Parses the numbers and dates in cells that a file stores only as text."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from bot.sources.document import Cell

CURRENCY = (
    r"(?:[A-Z]{0,3}\$|[€£¥₹₩₺₽₪₫฿₴₦]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|"
    r"TRY|ZAR|SGD|HKD|KRW|ILS|AED|Kč|zł|kr\.?|Ft|TL)"
)
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-−–+])?(?P<before>{CURRENCY}|%)? ?(?P<inner>[-−(])?"
    rf"(?P<digits>[.,]?\d(?:[\d.,'’ ]{{0,30}}\d)?)(?P<power>[eE][-+]\d{{1,2}})?"
    rf" ?(?P<after>{CURRENCY}|%)?(?P<close>\))?",
    re.ASCII,
)
PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.(?:\d\d?|\d{4,17}))?", re.ASCII)
"""A number that can be read in only one way, as most are."""
_WRITTEN = {
    ".": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?"),
    ",": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)?(?:,\d+)?"),
}
"""A number with each decimal mark. One with a zero in front is a code."""
_MINUS_LAST = re.compile(r"[\d.,]*[.,]\d++-")
_NUMERIC_DATE = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4})([./-])(\d{1,2})\2(\d{1,2})")
_NAMED_DATE = re.compile(r"\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d{1,2},? \d{4}")
_YEAR = re.compile(r"19[89]\d|20(?!00)[0-3]\d")
_DIGITS = re.compile(r"\d[\d.,]*+")
_LONGEST = 40

Value = float | str | None


def kind_of(cell: Cell) -> str:
    """Say what a cell looks like: "number", "percent", "year", "date", a shape such as "9 days", or ""."""
    text = cell.text
    if _YEAR.fullmatch(text):
        return "year"
    if isinstance(cell.value, str):
        return "date"
    if cell.value is not None or _NUMBER.fullmatch(text) or _MINUS_LAST.fullmatch(text):
        return "percent" if "%" in text else "number"
    if len(text) > _LONGEST:
        return ""
    if _NUMERIC_DATE.match(text) or _YEAR_FIRST.match(text) or _NAMED_DATE.match(text):
        return "date"
    if "@" in text and " " not in text:
        return "address"
    shape, figures = _DIGITS.subn("9", text)
    return shape if figures else ""


def column_parsers(columns: Sequence[Sequence[str]], may_use_comma: bool) -> list[Callable[[str], Value]]:
    """Make a parser for each column's texts. What 1.200 or 01/02/2026 is, the other cells may settle."""
    marks = [{mark for text in set(column) if (mark := _decimal_mark(text))} for column in columns]
    everywhere = set().union(*marks)
    return [
        _parser(own or everywhere, _day_places(column), may_use_comma)
        for own, column in zip(marks, columns, strict=True)
    ]


def _parser(marks: set[str], day_places: set[int], may_use_comma: bool) -> Callable[[str], Value]:
    @lru_cache(maxsize=1024)
    def parse(text: str) -> Value:
        if PLAIN.fullmatch(text):
            return float(text)
        if len(text) > _LONGEST:
            return text
        number = _number(text, marks, may_use_comma)
        return (_date(text, day_places) or text) if number is None else number

    return parse


def _readings(digits: str) -> dict[str, str]:
    """The digits as Python writes them, for each decimal mark that they could have been written with."""
    return {
        mark: re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
        for mark, pattern in _WRITTEN.items()
        if pattern.fullmatch(digits)
    }


def _decimal_mark(text: str) -> str:
    if PLAIN.fullmatch(text):
        return "." * ("." in text)
    found = ("." in text or "," in text) and _NUMBER.fullmatch(text)
    readings = _readings(found["digits"]) if found else {}
    return next(iter(readings)) if len(readings) == 1 else ""


def _number(text: str, marks: set[str], may_use_comma: bool) -> float | None:
    # Accounting programs write the minus last.
    found = _NUMBER.fullmatch(f"-{text[:-1]}" if _MINUS_LAST.fullmatch(text) else text)
    if not found or bool(found["open"] or found["inner"] == "(") != bool(found["close"]):
        return None
    digits, unit = found["digits"], found["before"] or found["after"] or ""
    readings = _readings(digits)
    if len(set(readings.values())) > 1:
        # Nobody writes a price to three places, so €1.200 is not taken for 1.2.
        is_doubtful = marks or may_use_comma or ("." in digits and unit not in ("", "%", "$"))
        mark = next(iter(marks)) if len(marks) == 1 else "" if is_doubtful else "."
        readings = {mark: readings[mark]} if mark else {}
    plain = next(iter(readings.values()), "")
    # More digits than a float holds are an id, and +49 170 is a phone number.
    if not plain or len(plain.partition(".")[0]) > 15 or (found["sign"] == "+" and len(plain) > 8):
        return None
    number = float(plain + (found["power"] or ""))
    number = float(f"{number / 100:.15g}") if unit == "%" else number
    return -number if found["close"] or found["inner"] or found["sign"] not in (None, "+") else number


def _day_places(column: Sequence[str]) -> set[int]:
    dates = filter(None, map(_NUMERIC_DATE.fullmatch, column))
    return {place for found in dates for place in (1, 3) if int(found[place]) > 12}


def _date(text: str, day_places: set[int]) -> str | None:
    with suppress(ValueError):
        if found := _YEAR_FIRST.fullmatch(text):
            return date(int(found[1]), int(found[3]), int(found[4])).isoformat()
        if found := _NUMERIC_DATE.fullmatch(text):
            places = day_places or ({1} if found[2] == "." or int(found[1]) == int(found[3]) else set())
            [day] = places
            return date(int(found[4]), int(found[4 - day]), int(found[day])).isoformat()
    if _NAMED_DATE.fullmatch(text):
        for shape in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
            with suppress(ValueError):
                return datetime.strptime(text.replace(",", "").replace("-", " "), shape).date().isoformat()  # noqa: DTZ007
    return None
