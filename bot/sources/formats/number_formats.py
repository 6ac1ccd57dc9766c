"""Shows a spreadsheet's number as its format does, and keeps its value beside that."""

import math
import re
from datetime import datetime
from functools import cache
from typing import Literal

from xlfmt import format_value
from xlrd.formatting import std_format_strings
from xlrd.xldate import xldate_as_datetime

from bot.sources.document import Cell
from bot.text.masking import mask

_LITERAL = re.compile(r'("[^"]*+"|\[[^\]]*+\]|[\\_*].)')
_WORD = re.compile(r"(?i:general)|[eE][-+]|([A-Za-z]++)")
BUILT_IN: dict[int, str] = {
    **std_format_strings,
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59)], "m/d/yy"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
}
"""The formats that a workbook refers to only by number."""

Kind = Literal["plain", "number", "percent sign", "date", "named date", "time"]


def number_cell(stored: str | float, code: str, *, from_1904: bool = False) -> Cell:
    """A date in figures is written as ISO, since 01/02 is shown differently in each country."""
    try:
        number = float(stored)
    except ValueError:
        return Cell(str(stored))
    if not math.isfinite(number):
        return Cell(str(stored))
    kind, code = _understood(code)
    if kind == "plain" or (kind in ("date", "named date", "time") and not 0 <= number < 2_950_000):
        return Cell(f"{number:.15g}" if abs(number) > 1e8 else f"{number:.11g}", number)
    if kind == "date":
        text = _iso(number, from_1904, has_time="h" in _LITERAL.sub("", code).lower())
        return Cell(text, text)
    try:
        shown = format_value(number, code, from_1904)
    except (ArithmeticError, LookupError, ValueError):
        return number_cell(number, "")
    text = " ".join(shown.split())
    if kind == "named date":
        return Cell(text, _iso(number, from_1904, has_time=False))
    text = signed(text, number) if shown.color else text
    if kind == "time":
        return Cell(text)
    return Cell(text, float(f"{number / 100:.15g}") if kind == "percent sign" else number)


def signed(text: str, number: float) -> str:
    """Write the minus of a number that only its colour shows to be negative."""
    return f"-{text}" if number < 0 and not any(sign in text for sign in "-−(▲△▼↓") else text


def text_cell(text: str, code: str) -> Cell:
    """A format may add to a text, or hide it."""
    return Cell(str(format_value(text, code)) if code.count(";") == 3 or "@" in code else text)


@cache
def _understood(code: str) -> tuple[Kind, str]:
    # A cell with a value is not masked later, and a format may hold any words.
    pieces = _LITERAL.split(code := mask(code))
    bare = "".join(pieces[::2]).lower()
    if code.lower() in ("", "general", "@"):
        return "plain", code
    if re.search(r"[#0?]|general", re.sub(r"s\.0++", "s", bare)) or not re.search(
        r"[ymdhs]", bare + code[:2]
    ):
        # Some programs leave the quotation marks off "CHF", whose H would be taken for hours.
        pieces[::2] = (
            _WORD.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], one) for one in pieces[::2]
        )
        return "percent sign" if "%" in code and "%" not in bare else "number", "".join(pieces)
    if "y" in bare and "d" in bare and "mmm" not in bare:
        return "date", code
    return "named date" if "y" in bare or "d" in bare or "mmm" in bare else "time", code


def _iso(days: float, from_1904: bool, *, has_time: bool) -> str:
    moment: datetime = xldate_as_datetime(round(days * 86400) / 86400, from_1904)
    return (
        moment.isoformat(" ", "seconds" if moment.second else "minutes")
        if has_time
        else moment.date().isoformat()
    )
