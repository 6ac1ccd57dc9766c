"""Says on which day something happened, which depends on where its reader is."""

from collections.abc import Callable
from datetime import datetime

DayWriter = Callable[[str], str]
"""Takes a moment as the API gives it."""


def is_whole_day(moment: str) -> bool:
    """Tell whether a moment stands for a date with no time, as an imported record's does."""
    return moment.endswith("T12:00:00.000+00:00")


def local_day(moment: str) -> str:
    """Return the day in this machine's time zone, for a reader who is at it."""
    return moment[:10] if is_whole_day(moment) else f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d}"


def utc_day(moment: str) -> str:
    """Return the day for a reader whose time zone is not known."""
    return moment[:10] + " (UTC)" * (not is_whole_day(moment))
