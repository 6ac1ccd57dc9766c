"""Works out deadlines, waking hours and review times."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

SATURDAY = 5
REVIEW_TIME = time(9)
MORNING, NIGHT = time(8), time(21)
TIME_TO_ANSWER = 1800
"""A morning that leaves less than this before the deadline is not waited for."""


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


def when_awake(at: float, deadline: float, zone_name: str | None) -> float:
    """Return `at`, or if that is in someone's night, their next morning, unless the deadline is sooner."""
    local = datetime.fromtimestamp(at, zone(zone_name))
    if zone_name is None or MORNING <= local.time() < NIGHT:
        return at
    day = local.date() + timedelta(days=local.time() >= NIGHT)
    morning = datetime.combine(day, MORNING, local.tzinfo).timestamp()
    return morning if morning + TIME_TO_ANSWER <= deadline else at


def local_time(wall: str, zone_name: str | None) -> float:
    """Return the moment at which a zone's clocks show this ISO date and time."""
    return datetime.fromisoformat(wall).replace(tzinfo=zone(zone_name)).timestamp()


def review_time(day: date, zone_name: str | None) -> float:
    return datetime.combine(day, REVIEW_TIME, zone(zone_name)).timestamp()
