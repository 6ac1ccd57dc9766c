"""Fires schedules. A slot is claimed in the transaction that starts its run."""

from collections.abc import Callable
from functools import partial

from bot.calendar.schedule import Schedule
from bot.eventlog.log import EventLog
from bot.eventlog.transaction import Transaction
from storage import schedules
from storage.schedules import ScheduleRow

GRACE = 3600
"""A slot that is this late is missed."""
MOST_RECORDED = 500
BATCH = 50

Fire = Callable[[Transaction, ScheduleRow, list[float], float | None], None]
"""Is told the slots that were missed, and the one to run now, if any."""


async def fire_due(log: EventLog, kind: str, fire: Fire, now: Callable[[], float]) -> float | None:
    """Fire every slot that is due, and return when the next one is."""
    while (soonest := await log.db.read(partial(schedules.soonest, kind=kind))) is not None:
        if soonest > now():
            return soonest
        await log.write(partial(_fire_batch, kind, fire))
    return None


def reschedule(tx: Transaction, row: ScheduleRow, schedule: Schedule, paused: str | None) -> None:
    """Store a changed schedule.

    A slot that is due and has not fired survives, unless the new schedule lacks it.
    """
    same_rule = Schedule.model_validate_json(row.schedule).with_skip(()) == schedule.with_skip(())
    since = min(schedule.slot_of(row.next_at) - 1, tx.now) if row.next_at and same_rule else tx.now
    slot = None if paused else schedule.next_after(max(since, schedules.last_slot(tx.db, row.number)))
    next_at = schedule.opening(slot)
    schedules.change(tx.db, row.number, schedule=schedule.model_dump_json(), paused=paused, next_at=next_at)
    tx.rescheduled = True


def _fire_batch(kind: str, fire: Fire, tx: Transaction) -> None:
    for row in schedules.due(tx.db, kind, tx.now, BATCH):
        schedule, past = Schedule.model_validate_json(row.schedule), list[float]()
        slot: float | None = schedule.slot_of(row.next_at)
        # A local schedule's first may still lie ahead.
        while slot is not None and (slot <= tx.now or not past):
            past.append(slot)
            # However long the downtime, it is not walked slot by slot for ever.
            slot = schedule.next_after(max(slot, tx.now - GRACE) if len(past) >= MOST_RECORDED else slot)
        current = past.pop() if tx.now - past[-1] < GRACE else None
        schedules.change(tx.db, row.number, next_at=schedule.opening(slot))
        for missed in past:
            schedules.record(tx.db, row.number, missed, missed, "missed")
        fire(tx, row, past, current)
