"""Says on which day something happened, which depends on where its reader is."""

from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from functools import partial

DayWriter = Callable[[str], str]
"""Takes a moment as the API gives it."""
UNDATED = 12 * 3600.0
"""The time of an imported record that gives none: noon on 1 January 1970, so that it sorts as the oldest."""


def is_undated(moment: str) -> bool:
    return datetime.fromisoformat(moment).timestamp() == UNDATED


def is_whole_day(moment: str) -> bool:
    """Tell whether a moment stands for a date with no time, as an imported record's does."""
    return moment.endswith("T12:00:00.000+00:00")


def whole_day(moment: str) -> str:
    """Return the day in UTC. For a date with no time, that is the day everywhere."""
    return "an unknown date" if is_undated(moment) else moment[:10]


def local_day(moment: str, zone: tzinfo | None = None) -> str:
    """Return the day in a time zone, which by default is this machine's, for a reader who is at it."""
    if is_whole_day(moment):
        return whole_day(moment)
    return f"{datetime.fromisoformat(moment).astimezone(zone):%Y-%m-%d}"


def utc_day(moment: str) -> str:
    """Return the day for a reader whose time zone is not known."""
    return whole_day(moment) + " (UTC)" * (not is_whole_day(moment))


def day_in(zone: tzinfo) -> DayWriter:
    """Return the writer for a reader's zone. `datetime.UTC` stands for one that is not known."""
    return utc_day if zone is UTC else partial(local_day, zone=zone)
