"""Turns `--when` from what people type into a cron line, and back into words."""

import re
from datetime import datetime
from typing import NamedTuple

from cronsim import CronSim, CronSimError

from bot.calendar.days import DAY_NAMES, WEEKDAYS, names_zone, normalize, quoted
from bot.errors import Refusal

_EXAMPLES = (
    "Write it like `weekdays 9:30`, `Mon, Wed & Fri at 10am`, `every other Tuesday 2 pm` "
    "or, in cron, `30 9 * * 1-5`."
)
_WORKDAYS, _WEEKEND, _WEEK = frozenset(range(5)), frozenset({5, 6}), frozenset(range(7))

# Each token becomes one letter, so that the grammar below can be a regular expression.
_TOKENS = {
    "T": r"(?:12(?::00)? ?)?(?:noon|midday|midnight)\b|[0-9]++(?:[:.][0-9]++)*+ ?[ap]\.?m\b\.?"
    r"|[0-9]++(?:(?:[:.][0-9]++)++(?: ?h\b)?|h[0-9]*+\b)",
    "N": r"[0-9]++(?: ?o'?clock\b)?",
    "W": r"(?:every (?:other|2|two) weeks?|every other|(?:every )?(?:alternate|fortnight(?:ly)?)"
    r"|every (?:[1-9]|[1-4][0-9]|5[0-2]|three|four) weeks?|every week(?![ -]?(?:day|end))|weekly)\b",
    "G": r"(?:(?:week|work|working|business)[ -]?days?|week[ -]?ends?)\b",
    "A": r"(?:daily|(?:every|each) ?day)\b",
    "D": rf"(?:{'|'.join(WEEKDAYS)})(?:'?s)?\b\.?",
    "X": r"(?:except(?: for)?|excluding|but not|but|not)\b",
    "R": r"(?:to|through|thru|until|till)\b",
    "F": r"from\b",
    "O": r"(?:on|every|each)\b",
    "S": r"at\b|@",
    "J": r"and\b|&amp;|[,&/+;]",
    "H": r"-",
    "U": r"[^\W\d]+|[^ ()]",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _TOKENS.items()))
_TIME_PLACE = re.compile(r"^S?T[JH]?|[JH]?S?TJ?(?=X|$)")
_ITEM = r"O{0,2}+(?:F?D[HR]D|D|G)"
_LIST = rf"{_ITEM}(?:J{{0,2}}+{_ITEM})*+"
_DAYS = re.compile(rf"O?(?:(?:[AW]J?)?{_LIST}W?|A)(?:J?X{_LIST})?J?")
_CLOCK = re.compile(r"([0-9]{1,2})(?:[:.h]([0-9]{2})(?::00)?)? ?(?:h|([ap])\.?m\.?)?")

_UNCLEAR = (
    (r"\b(?:bi|semi)[ -]?(?:week|month)ly", "can mean twice in that time or every other time"),
    (
        r"\b(?:[0-9]+ ?(?:s|secs?|seconds?)|seconds|every second$)\b",
        "is too often: once a minute is the most",
    ),
    (r"\b(?:month(?:ly|s)?|first|second|third|last)\b", "needs cron: `30 9 * * MON#1` is each first Monday"),
    (r"\b(?:hour(?:ly|s)?|minutes?|mins?)\b", "needs cron: `0 9-17 * * 1-5` is hourly on weekdays"),
    (r"\bholidays?\b", "belong in `--holidays`, as in `--holidays DE-BE`"),
)


class When(NamedTuple):
    """A cron line, and how many weeks apart it applies."""

    cron: str
    every_weeks: int = 1


def parse_when(text: str) -> When:
    """Read a schedule in words or in cron. Whatever could be read in two ways is refused."""
    if len(text) > 200:
        raise _refusal("The schedule is over 200 characters long")
    text = normalize(text)
    if not text:
        raise _refusal("The schedule is missing")
    if names_zone(text):
        raise _refusal(
            f"{quoted(text)} has a time zone in it. Give that with `--tz`, as in `--tz Europe/Berlin`"
        )
    if re.match(r"(?:[0-9*][0-9*,/-]* ){2}", text) and ("*" in text or text.count(" ") >= 4):
        return When(_cron(text))
    for pattern, cause in _UNCLEAR:
        if found := re.search(pattern, text):
            raise _refusal(f"{quoted(found[0])} {cause}")
    return _words(text)


def _refusal(cause: str) -> Refusal:
    return Refusal(f"{cause}. {_EXAMPLES}")


def _words(text: str) -> When:
    tokens = [(token.lastgroup or "U", token[0]) for token in _TOKEN.finditer(text)]
    kinds = "".join(kind for kind, _ in tokens)
    words = [word for _, word in tokens]
    if re.search("W[GA]", kinds) or re.search("every other day", text):
        raise _refusal(f"{quoted(text)} does not say which days. Name them")
    if "U" in kinds:
        raise _refusal(f"I don't understand {quoted(words[kinds.index('U')])} in {quoted(text)}")
    if "T" not in kinds and "N" in kinds:
        raise _refusal(f"{quoted(words[kinds.index('N')])} is not a clear time. Add am or pm, or the minutes")
    if "T" not in kinds:
        raise _refusal(f"{quoted(text)} has no time of day")
    if kinds.count("T") > 1:
        raise _refusal(f"{quoted(text)} has more than one time. Add a standup for each, or use cron")
    clock = words[kinds.index("T")]
    hour, minute = _time(clock)
    if not re.search("[ADG]", kinds.partition("X")[0]):
        raise _refusal(f"{quoted(text)} does not say on which days")
    shape = _TIME_PLACE.sub("", kinds)
    if not _DAYS.fullmatch(shape) or not re.fullmatch("[^WX]*W?[^WX]*(?:X[^W]*)?", shape):
        raise _refusal(f"I can't be sure what {quoted(text)} means")
    cut = len(kinds.partition("X")[0])
    days = (_days(kinds[:cut], words[:cut]) or _WEEK) - _days(kinds[cut:], words[cut:])
    if not days:
        raise _refusal(f"{quoted(text)} leaves no days")
    if "midnight" in clock and days != _WEEK:
        raise _refusal("`midnight` can be the start or the end of a day. Say `0:00` or `23:59`")
    weeks = _weeks(words[kinds.index("W")]) if "W" in kinds else 1
    if weeks > 1 and len(days) > 1:
        raise _refusal(f"{quoted(text)} does not say which days share a week. Add a standup for each day")
    return When(f"{minute} {hour} * * {','.join(sorted(str((day + 1) % 7) for day in days))}", weeks)


def _time(word: str) -> tuple[int, int]:
    if word.endswith(("noon", "midday", "midnight")):
        return 0 if word.endswith("midnight") else 12, 0
    if clock := _CLOCK.fullmatch(word):
        hour, minute, half = int(clock[1]), int(clock[2] or 0), clock[3]
        if minute < 60 and half and 1 <= hour <= 12:
            return hour % 12 + (12 if half == "p" else 0), minute
        if minute < 60 and not half and hour < 24:
            return hour, minute
    raise _refusal(f"{quoted(word)} is not a time of day. Use 0:00 to 23:59, or 1 to 12 with am or pm")


def _days(kinds: str, words: list[str]) -> frozenset[int]:
    """The days that a list of names, ranges and groups adds up to. Monday is 0."""
    named: set[int] = set()
    grouped: set[int] = set()
    for item in re.finditer("D[HR]D|D|G", kinds):
        first, last = words[item.start()], words[item.end() - 1]
        if item[0] == "G":
            grouped |= _WEEKEND if "end" in first else _WORKDAYS
            continue
        start, end = WEEKDAYS[first[:2]], WEEKDAYS[last[:2]]
        if start == end and item[0] != "D":
            raise _refusal(f"`{first}-{last}` can be one day or the whole week")
        named.update((start + n) % 7 for n in range((end - start) % 7 + 1))
    # `weekdays (sun-thu)` explains the word; adding the two up would run on Friday as well.
    if named & grouped and named != grouped:
        raise _refusal("The days are given twice, and differ. Use either `weekdays` or their names")
    return frozenset(named | grouped)


def _weeks(phrase: str) -> int:
    if digits := re.search("[0-9]+", phrase):
        return int(digits[0])
    return {"weekly": 1, "every week": 1, "every three": 3, "every four": 4}.get(
        " ".join(phrase.split()[:2]), 2
    )


def _cron(text: str) -> str:
    fields = text.upper().split()
    if len(fields) != 5:
        seconds = ", and no seconds: once a minute is the most" if len(fields) > 5 else ""
        raise _refusal(
            f"{quoted(text)} has {len(fields)} fields. "
            f"Cron has five (minute, hour, day of month, month, day of week){seconds}"
        )
    # cronsim takes Sunday for 0 only, and so finds that `MON-SUN` runs backwards.
    fields[4] = re.sub(r"\b([1-6]|MON|TUE|WED|THU|FRI|SAT)-(?:SUN|0)\b", r"\1-7", fields[4])
    for field, size in zip(fields, (60, 24, 31, 12, 7), strict=True):
        # cronsim crashes on some of these, and reads `*/90` as once an hour.
        for term, step in re.findall(r"([^,/]*)/([^,]*)", field):
            if re.search(r"#|L\b(?<!JUL)|LW", term) or not re.fullmatch("[0-9]+", step) or int(step) > size:
                raise _refusal(f"Cron cannot step by {quoted(f'{term}/{step}')} in {quoted(text)}")
    line = " ".join(fields)
    origin = datetime.fromisoformat("2000-01-01")
    try:
        # cronsim calls 30 February a bad day. With each tried apart, a bad field is told from a bad pair.
        CronSim(" ".join([*fields[:3], "*", fields[4]]), origin)
        CronSim(f"0 0 * {fields[3]} *", origin)
    except CronSimError as error:
        raise _refusal(f"The cron line {quoted(text)} has a {str(error).lower()}") from None
    try:
        next(CronSim(line, origin))
    except (CronSimError, StopIteration):
        raise _refusal(f"The cron line {quoted(text)} never fires: there is no such date") from None
    return line


def spoken_when(when: When) -> str:
    """Put a schedule in words: `30 9 * * 1-5` is `weekdays at 9:30`."""
    cron = CronSim(when.cron, datetime.fromisoformat("2000-01-01"))
    days = {(day - 1) % 7 for day in cron.weekdays if isinstance(day, int)}
    if not re.fullmatch(r"[0-9]+ [0-9]+ \* \* [^#L]+", when.cron):
        words = cron.explain()
        return f"{words[0].lower()}{words[1:]}"
    return f"{_spoken_days(frozenset(days), when.every_weeks)} at {min(cron.hours)}:{min(cron.minutes):02}"


def _spoken_days(days: frozenset[int], weeks: int) -> str:
    if weeks > 1:
        return ("every other " if weeks == 2 else f"every {weeks} weeks on ") + DAY_NAMES[min(days)]
    if group := {_WEEK: "every day", _WORKDAYS: "weekdays", _WEEKEND: "weekends"}.get(days):
        return group
    starts = [day for day in days if (day - 1) % 7 not in days]
    if len(starts) == 1 and len(days) > 2:
        return f"{DAY_NAMES[starts[0]]} to {DAY_NAMES[(starts[0] + len(days) - 1) % 7]}"
    *others, last = (f"{DAY_NAMES[day]}s" for day in sorted(days))
    return f"{', '.join(others)} and {last}" if others else last
