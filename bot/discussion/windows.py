"""Works out deadlines, reminders and review times."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.discussion.state import State

SATURDAY = 5
REVIEW_TIME = time(9)


def zone(name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (ZoneInfoNotFoundError, ValueError):
        return UTC


def next_weekday(start: float, zone_name: str | None) -> float:
    """Return the same time of day on the next weekday."""
    end = datetime.fromtimestamp(start, zone(zone_name)) + timedelta(days=1)
    while end.weekday() >= SATURDAY:
        end += timedelta(days=1)
    return end.timestamp()


def reminder_time(state: State) -> float | None:
    """Return when to remind those who are awaited: once, half way through the window."""
    if (
        state.window is None
        or state.reminded
        or not (state.advice or (state.collecting and state.participants))
    ):
        return None
    return sum(state.window) / 2


def review_time(day: date, zone_name: str | None) -> float:
    return datetime.combine(day, REVIEW_TIME, zone(zone_name)).timestamp()
