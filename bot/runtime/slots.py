"""The clock behind every schedule. A slot is claimed in the transaction that starts its run."""

from collections.abc import Callable
from functools import partial

from bot.calendar.schedule import Schedule
from bot.runtime.change import Change
from bot.runtime.log import Log
from storage import schedules
from storage.schedules import ScheduleRow

GRACE = 3600
"""A slot that is this late is missed."""
MOST_RECORDED = 500
BATCH = 50

Fire = Callable[[Change, ScheduleRow, list[float], float | None], None]
"""Is told the slots that were missed, and the one to run now, if any."""


async def fire_due(log: Log, kind: str, fire: Fire, now: Callable[[], float]) -> float | None:
    """A chore: returns when the next slot is."""
    while (soonest := await log.db.read(partial(schedules.soonest, kind=kind))) is not None:
        if soonest > now():
            return soonest
        await log.change(partial(_fire_batch, kind, fire))
    return None


def reschedule(change: Change, row: ScheduleRow, schedule: Schedule, paused: str | None) -> None:
    """A slot that is due and has not fired survives, unless the new schedule lacks it."""
    same_rule = Schedule.model_validate_json(row.schedule).with_skip(()) == schedule.with_skip(())
    since = min(row.next_at - 1, change.now) if row.next_at and same_rule else change.now
    next_at = None if paused else schedule.next_after(max(since, schedules.last_slot(change.db, row.number)))
    schedules.change(
        change.db, row.number, schedule=schedule.model_dump_json(), paused=paused, next_at=next_at
    )
    change.rescheduled = True


def _fire_batch(kind: str, fire: Fire, change: Change) -> None:
    for row in schedules.due(change.db, kind, change.now, BATCH):
        schedule, past = Schedule.model_validate_json(row.schedule), []
        slot: float | None = row.next_at
        while slot is not None and slot <= change.now:
            past.append(slot)
            # However long the downtime, it is not walked slot by slot for ever.
            slot = schedule.next_after(max(slot, change.now - GRACE) if len(past) >= MOST_RECORDED else slot)
        current = past.pop() if change.now - past[-1] < GRACE else None
        schedules.change(change.db, row.number, next_at=slot)
        for missed in past:
            schedules.record(change.db, row.number, missed, missed, "missed")
        fire(change, row, past, current)
