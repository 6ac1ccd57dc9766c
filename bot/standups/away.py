"""Records the days on which a person is away, so that standups do not wait for them."""

import re
from datetime import date, datetime, time, timedelta

from bot.calendar.days import parse_dates
from bot.discussion import events as e
from bot.discussion.spec import Person
from bot.discussion.windows import zone
from bot.errors import Refusal
from bot.eventlog.codec import KIND
from bot.eventlog.transaction import Transaction
from storage import runs, schedules

MOST_DAYS = 300
"""Well under a year, so that a day just past is not taken for next year's."""
BACK = ("back", "off", "clear", "none", "cancel", "no")
_UNTIL = re.compile(r"(?:until|till|til|through|thru|to)\s+", re.IGNORECASE)
_FOR = re.compile(r"(?:for\s+)?(\d{1,3}|an?|one)\s*(d|days?|w|weeks?)", re.IGNORECASE)
_TOO_FAR = f"You can be away for 1 to {MOST_DAYS} days from today: `/moot away until Friday`."
_DAY = timedelta(days=1)


def set_away(tx: Transaction, person: Person, typed: str) -> list[date]:
    """Add to a person's days away, in their own zone, and return all that are still to come."""
    where = zone(person.zone)
    today, typed = datetime.fromtimestamp(tx.now, where).date(), typed.strip(" .!")
    known = schedules.away_spans(tx.db, person.id, tx.now)
    days = {datetime.fromtimestamp((since + until) / 2, where).date() for since, until in known}
    days = set() if typed.lower() in BACK else days | set(_days(typed, today))

    def midnight(day: date) -> float:
        return datetime.combine(day, time(), where).timestamp()

    schedules.set_away(tx.db, person.id, [(midnight(day), midnight(day + _DAY)) for day in days])
    for state in (tx.load(row.id) for row in runs.live(tx.db) if row.kind == KIND):
        wall = state.spec.standup and state.spec.standup.local_time
        is_away = (datetime.fromisoformat(wall).date() if wall else today) in days
        if state.collecting and person.id in state.participant_ids and is_away != (person.id in state.away):
            tx.append(state, e.Excused(user=person.id, away=is_away))
    return sorted(days)


def _days(typed: str, today: date) -> list[date]:
    if length := _FOR.fullmatch(typed):
        count = (int(length[1]) if length[1].isdecimal() else 1) * (7 if length[2][0] in "wW" else 1)
    elif until := _UNTIL.match(typed):
        last = typed[until.end() :]
        is_today = len(last) > 2 and f"{today:%A}".lower().startswith(last.lower())
        count = 1 if is_today else (parse_dates(last, today)[-1] - today).days + 1
    else:
        days = parse_dates(typed, today) if typed else [today]
        if (max(days) - today).days > MOST_DAYS:
            raise Refusal(_TOO_FAR)
        return days
    if not 0 < count <= MOST_DAYS:
        raise Refusal(_TOO_FAR)
    return [today + _DAY * number for number in range(count)]
