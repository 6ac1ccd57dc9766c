"""Reads time zones, public holidays and dates, as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.resources import files

from bot.errors import Refusal

# Spelled out because the names in `calendar` follow the locale.
DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEKDAYS = {name[:n].lower(): i for i, name in enumerate(DAY_NAMES) for n in (2, 3, 9)}
WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:n]: i for i, name in enumerate(_MONTH_NAMES.split(), 1) for n in (3, 4, 9)}

_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys('‘’‚“”„«»"`', "'") | dict.fromkeys("\u200b\u2060\ufeff", "")
)
# Python takes quadratic time to sort a run of combining marks, and no date or place has a long one.
_PILE = re.compile(r"({0}{{32}}){0}++".format(r"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f])"))

# The zone database knows some of these, but its `EST` is Panama's: it never changes to summer time.
_ABBREVIATIONS = {
    abbreviation: zones.split()
    for abbreviations, zones in (
        ("et est edt eastern", "America/New_York"),
        ("ct cdt central", "America/Chicago"),
        ("cst", "America/Chicago Asia/Shanghai"),
        ("mt mst mdt mountain", "America/Denver America/Phoenix"),
        ("pt pst pdt pacific", "America/Los_Angeles"),
        ("hst", "Pacific/Honolulu"),
        ("ast", "America/Halifax Asia/Riyadh"),
        ("brt", "America/Sao_Paulo"),
        ("bst", "Europe/London Asia/Dhaka"),
        ("uk", "Europe/London"),
        ("wet", "Europe/Lisbon"),
        ("cet cest met", "Europe/Berlin Europe/Paris"),
        ("eet eest", "Europe/Athens Africa/Cairo"),
        ("msk", "Europe/Moscow"),
        ("ist", "Asia/Kolkata Europe/Dublin Asia/Jerusalem"),
        ("india", "Asia/Kolkata"),
        ("sgt", "Asia/Singapore"),
        ("hkt", "Asia/Hong_Kong"),
        ("jst", "Asia/Tokyo"),
        ("kst", "Asia/Seoul"),
        ("aest aedt", "Australia/Sydney Australia/Brisbane"),
        ("nzst nzdt", "Pacific/Auckland"),
    )
    for abbreviation in abbreviations.split()
}

_LONGEST_RANGE = 366
_DATE_EXAMPLES = "Write dates like `2027-01-04`, `24 Dec`, `tomorrow`, `Friday` or `2027-01-04..2027-01-08`."
_ISO = re.compile(r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})")
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_YEAR = r"(?: (?P<year>[0-9]{4}))?"
_NAMED = (re.compile(rf"{_DAY}\.? ?(?:of )?{_MONTH}{_YEAR}"), re.compile(rf"{_MONTH} ?{_DAY}{_YEAR}"))
_RANGE = re.compile(rf"({_ISO.pattern}|[^-]+?)(?: ?(?:\.\.\.?|--?) ?| (?:to|through|thru|until) )(?P<end>.+)")


def normalize(text: str) -> str:
    """Return the text in lower case, without what keyboards and editors add to it."""
    text = _PILE.sub(r"\1", text.translate(_PLAIN))
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).lower().split()).strip("' ")
    # Two stops are a range that lacks its end, not the end of a sentence.
    return text if text.endswith("..") else text.removesuffix(".").strip("' ")


def quoted(text: str) -> str:
    """Shorten and quote what was typed, for a refusal."""
    return f"`{' '.join(text[:60].replace('`', ' ').split())}`"


def find_zone(text: str) -> str:
    """Return the IANA name for `europe/berlin`, `New York` and the like."""
    key = _key(text[:200])
    if not key:
        raise Refusal("The time zone is missing. Name one like `Europe/Berlin` or `America/New_York`.")
    if near := _ABBREVIATIONS.get(key):
        raise Refusal(f"{quoted(text)} can mean more than one clock. Name a place, such as {_either(near)}.")
    if zone := _zones().get(key):
        return zone
    if re.fullmatch(r"(utc|gmt)? ?[+-]? ?[0-9:.]+", normalize(text[:200])):
        raise Refusal(
            f"{quoted(text)} is an offset, which does not follow clock changes. "
            "Name a place, such as `Europe/Berlin` or `America/New_York`."
        )
    known = {_key(zone.rpartition("/")[2]): zone for zone in _zones().values()} | _zones()
    close = get_close_matches(key, known, cutoff=0.8) or get_close_matches(
        key.rpartition("/")[2], known, cutoff=0.8
    )
    near = list(dict.fromkeys(known[name] for name in close))
    fix = f"Did you mean {_either(near)}?" if near else "Name one like `Europe/Berlin` or `America/New_York`."
    raise Refusal(f"{quoted(text)} is not a time zone that I know. {fix}")


def names_zone(text: str) -> bool:
    """Say whether a zone, a zone's city or an offset is somewhere in the normalized text."""
    words = re.findall(r"[^\W\d]+", text)
    phrases = {_key(" ".join(words[i : i + n])) for i in range(len(words)) for n in (1, 2)}
    # These two are islands, but in a schedule they are far likelier to be holidays.
    phrases -= {"christmas", "easter"}
    offset = re.search(r"[0-9m] ?\+[0-9]|:[0-9]{2}z\b", text)
    return bool(offset) or any(phrase in _ABBREVIATIONS or phrase in _zones() for phrase in phrases)


@cache
def _zones() -> dict[str, str]:
    """Zones by name and by city. The package's list is the same on every machine; the system's is not."""
    data = files("tzdata")
    zones = {_key(name): name for name in (data / "zones").read_text("utf-8").split() if name != "Factory"}
    cities: dict[str, list[str]] = {}
    # This table leaves out aliases, whose last parts (`US/Central`, `Brazil/West`) are not cities.
    for line in (data / "zoneinfo" / "zone.tab").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            name = line.split("\t")[2]
            cities.setdefault(_key(name.rpartition("/")[2]), []).append(name)
    return zones | {city: names[0] for city, names in cities.items() if len(names) == 1}


def _key(text: str) -> str:
    """A name without its case, accents and spacing. The sign in `Etc/GMT-2` stays."""
    return re.sub(r"[ _.'\u0300-\u036f]|-(?![0-9])", "", unicodedata.normalize("NFKD", normalize(text)))


def _either(choices: Iterable[str]) -> str:
    return " or ".join(f"`{choice}`" for choice in choices)


@lru_cache(maxsize=256)
def check_holidays(text: str) -> str:
    """Return the code of a country's or a region's public holidays: `de-be` is `DE-BE`."""
    # Slow to load, and most commands never need it.
    import holidays
    from holidays.registry import COUNTRIES

    if not normalize(text[:200]):
        raise Refusal("The holiday code is missing. Name a country or a region, like `DE` or `US-CA`.")
    # The library's own list of countries imports all 250 of them, which takes over a second.
    countries = {_key(name): names[1] for names in COUNTRIES.values() for name in names}
    if whole := countries.get(_key(text[:200])):
        return whole
    first, *rest = re.split(r"[-_/ ]+", normalize(text[:200]), maxsplit=1)
    country = countries.get(_key(first))
    if country is None:
        raise Refusal(
            f"I know no holidays for {quoted(text)}. Name a country, like `DE`, or a region, like `DE-BE`, "
            f"`US-CA` or `GB-ENG`. The countries are {', '.join(sorted(set(countries.values())))}."
        )
    calendar = holidays.country_holidays(country)
    regions = {_key(name): code for name, code in calendar.subdivisions_aliases.items()}
    regions |= {_key(code): code for code in calendar.subdivisions}
    if region := regions.get(_key("".join(rest))):
        return f"{country}-{region}"
    choices = ", ".join(f"`{country}-{code}`" for code in calendar.subdivisions)
    fix = f"Use `{country}` or one of {choices}." if choices else f"Use `{country}`, which has no regions."
    raise Refusal(f"I know no holidays for {quoted(text)}. {fix}")


def holiday_regions(code: str) -> list[str]:
    """List the codes of a country's regions that have holidays of their own. A region has none."""
    import holidays

    return (
        [] if "-" in code else [f"{code}-{region}" for region in holidays.country_holidays(code).subdivisions]
    )


@lru_cache(maxsize=4096)
def holidays_in(code: str, year: int) -> frozenset[date]:
    """Return a year's public holidays for a checked code, with the days off that stand in for them."""
    import holidays

    country, _, region = code.partition("-")
    return frozenset(holidays.country_holidays(country, subdiv=region or None, years=year))


def parse_dates(text: str, today: date) -> list[date]:
    """Return the days in a list of dates and ranges, in order and each once.

    `24 Dec` is the next one, today included; `Friday` is the next one after today.
    """
    if len(text) > 2000:
        raise Refusal(f"That list of dates is over 2,000 characters long. {_DATE_EXAMPLES}")
    # The comma in `Dec 24, 2027` does not end an item.
    text = re.sub(r", ?(?=[0-9]{4}(?![0-9]|-[0-9]))", " ", normalize(";".join(text.splitlines())).strip(";"))
    items = [item.strip("' ") for item in re.split(r"[,;&]|\band\b", text) if item.strip("' ")]
    if not items:
        raise Refusal(f"The dates are missing. {_DATE_EXAMPLES}")
    days: set[date] = set()
    for item in items:
        first, last = _span(item, today)
        length = (last - first).days + 1
        if length < 1:
            raise Refusal(f"{quoted(item)} ends before it starts. Put the earlier date first.")
        if length > _LONGEST_RANGE:
            raise Refusal(f"{quoted(item)} is {length} days long. A range can be {_LONGEST_RANGE} at most.")
        days.update(first + timedelta(n) for n in range(length))
    return sorted(days)


def _span(item: str, today: date) -> tuple[date, date]:
    if re.fullmatch(r"[0-9]{1,2}[/.-][0-9]{1,2}(?:[/.-][0-9]{0,4})?", item):
        raise Refusal(f"{quoted(item)} could have the day or the month first. {_DATE_EXAMPLES}")
    ends = None if _ISO.fullmatch(item) else _RANGE.fullmatch(item.removeprefix("from "))
    if not ends:
        day = _date(item, today, today + timedelta(item in WEEKDAYS))
        return day, day
    left, right = ends[1].strip(), ends["end"]
    # `24-26 Dec` and `Dec 24-26` name their month once.
    if re.fullmatch(_DAY, left) and (named := _named(right)):
        left = f"{left} {named['month']}"
    elif re.fullmatch(_DAY + _YEAR, right) and (named := _named(left)):
        right = f"{named['month']} {right}"
    opening, closing = _named(left), _named(right)
    if opening and not opening["year"] and right not in WEEKDAYS:
        # The end sets the year: typed on 27 December, `24 Dec..2 Jan` is the break that is under way.
        last = _date(right, today, today)
        first = _date(left, today, date.fromordinal(max(1, last.toordinal() - 364)))
    else:
        first = _date(left, today, today + timedelta(left in WEEKDAYS))
        last = _date(right, today, first)
    if opening and not (opening["year"] and closing and closing["year"]) and _swapped(first, last):
        return last, first
    return first, last


def _swapped(first: date, last: date) -> bool:
    """`8 Jan..4 Jan` is a slip, not a wish for 362 days."""
    return first < last and first.month == last.month and first.day > last.day


def _named(text: str) -> re.Match[str] | None:
    return _NAMED[0].fullmatch(text) or _NAMED[1].fullmatch(text)


def _date(text: str, today: date, earliest: date) -> date:
    """One date. If the text leaves the year or the week open, the first from `earliest` on."""
    iso, named = _ISO.fullmatch(text), _named(text)
    with suppress(ValueError, OverflowError):
        if text in ("today", "tomorrow"):
            return today + timedelta(text == "tomorrow")
        if text in WEEKDAYS:
            return earliest + timedelta((WEEKDAYS[text] - earliest.weekday()) % 7)
        if iso:
            return date(*map(int, iso.groups()))
        if named:
            month, day = _MONTHS[named["month"]], int(named["day"])
            passed = (month, day) < (earliest.month, earliest.day)
            return date(int(named["year"] or earliest.year + passed), month, day)
    cause = "is not in the calendar" if iso or named else "is not a date that I can be sure of"
    raise Refusal(f"{quoted(text)} {cause}. {_DATE_EXAMPLES}")


def spoken_dates(days: Iterable[date]) -> str:
    """Write days like `2027-01-04 to 2027-01-08, 2027-02-01`, which `parse_dates` reads back."""
    runs: list[tuple[date, date]] = []
    for day in sorted(set(days)):
        first = runs.pop()[0] if runs and (day - runs[-1][1]).days == 1 else day
        runs.append((first, day))
    return ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in runs)
