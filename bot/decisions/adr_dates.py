"""Finds dates as decision records write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

_MONTHS = (
    "january januar janvier enero janeiro gennaio januari января",
    "february februar février febrero fevereiro febbraio februari февраля",
    "march märz mars marzo março maart марта",
    "april avril abril aprile апреля",
    "may mai mayo maio maggio mei мая",
    "june juni juin junio junho giugno июня",
    "july juli juillet julio julho luglio июля",
    "august août agosto augustus августа",
    "september septembre septiembre setembro settembre сентября",
    "october oktober octobre octubre outubro ottobre октября",
    "november novembre noviembre novembro ноября",
    "december dezember décembre diciembre dezembro dicembre декабря",
)
_MONTH_NUMBERS = {
    spelling: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for spelling in (name, name[:4], name[:3])
}
_YEAR, _MONTH = r"(?:19[7-9]|20\d)\d", f"(?:{'|'.join(_MONTH_NUMBERS)})"
_DAY = r"(?:st|nd|rd|th|er|\.)?"
DATE = re.compile(
    rf"(?<![\da-z/.-])(?:(?P<moment>{_YEAR}-\d\d-\d\dT\d\d:[\d:.]++(?:Z|[+-][\d:]++)?+)"
    rf"|(?P<y1>{_YEAR})(?:[-‐‑–/.]|\s?[年년]\s?)(?P<m1>\d\d?|{_MONTH})(?:[-‐‑–/.]|\s?[月월]\s?)(?P<d1>\d\d?)[日일]?"
    rf"|(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<y2>{_YEAR})"
    rf"|(?P<d3>\d\d?){_DAY}[ /-]?(?:of |de )?(?P<m3>{_MONTH})\.?,?[ /-](?:de )?(?P<y3>{_YEAR})"
    rf"|(?P<m4>{_MONTH})\.?,? (?:(?P<d4>\d\d?){_DAY},? )?(?P<y4>{_YEAR})"
    r")(?!\d|-[a-z])",
    re.IGNORECASE,
)
_IN_A_NAME = re.compile(rf"(?<!\d)({_YEAR})[-_]?(\d\d)[-_]?(\d\d)(?!\d)")


@dataclass(frozen=True)
class Dated:
    """A date, as noon in UTC unless it came with a time."""

    at: float
    doubt: str = ""
    """Says how it was read, if its day and month could be the other way round."""


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """Tell how these texts write a date such as 03/04/2021, if they show it and agree."""
    pairs = re.findall(rf"(?<![\d/.-])(\d\d?)[-/](\d\d?)[-/]{_YEAR}\b", "\n".join(texts))
    orders = {int(first) > 12 for first, second in pairs if (int(first) > 12) != (int(second) > 12)}
    return orders.pop() if len(orders) == 1 else None


def first_date(text: str, day_first: bool | None) -> Dated | None:
    """Return a text's first date. With no `day_first`, only a date with slashes starts with its month."""
    if not (found := DATE.search(text)):
        return None
    try:
        if found["moment"]:
            moment = datetime.fromisoformat(found["moment"].upper())
            return Dated(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        if found["y2"]:
            return _in_figures(found, day_first)
        year, month, day = next(found.group(f"y{n}", f"m{n}", f"d{n}") for n in "134" if found[f"y{n}"])
        return Dated(_noon(int(year), _MONTH_NUMBERS.get(month.lower()) or int(month), int(day or 1)))
    except ValueError:
        return None


def date_in_name(name: str) -> Dated | None:
    """Return the date of a file called `20210304-use-sqs.md`, or the like."""
    found = _IN_A_NAME.search(name)
    return first_date("-".join(found.groups()), None) if found else None


def _in_figures(found: re.Match[str], day_first: bool | None) -> Dated:
    first, second = int(found["first"]), int(found["second"])
    if max(first, second) > 12 or first == second or found["mark"] == ".":
        day_first = second <= 12
    is_day_first = found["mark"] != "/" if day_first is None else day_first
    at = _noon(int(found["y2"]), *((second, first) if is_day_first else (first, second)))
    day = f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}"
    doubt = f"Its date, {found[0]}, was read as {day}. If that is wrong, write the year first."
    return Dated(at, doubt if day_first is None else "")


def _noon(year: int, month: int, day: int) -> float:
    return datetime(year, month, day, 12, tzinfo=UTC).timestamp()
