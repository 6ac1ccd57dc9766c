"""Queries on schedules, what became of their slots, and who is away."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from storage.tables import absences, runs, schedules, slots

ScheduleRow = Row[*tuple[Any, ...]]
SlotRow = ScheduleRow

_c = schedules.c


def add(db: Connection, **values: Any) -> ScheduleRow:
    return db.execute(insert(schedules).values(**values).returning(schedules)).one()


def get(db: Connection, number: int) -> ScheduleRow:
    return db.execute(select(schedules).where(_c.number == number)).one()


def every(
    db: Connection, kind: str, *, name: str | None = None, channels: Collection[str] | None = None
) -> Sequence[ScheduleRow]:
    query = select(schedules).where(_c.kind == kind).order_by(_c.name, _c.number)
    if name is not None:
        query = query.where(_c.name == name)
    if channels is not None:
        query = query.where(_c.channel.in_(channels))
    return db.execute(query).all()


def change(db: Connection, number: int, **values: Any) -> None:
    db.execute(update(schedules).where(_c.number == number).values(**values))


def remove(db: Connection, number: int) -> None:
    db.execute(delete(slots).where(slots.c.schedule == number))
    db.execute(delete(schedules).where(_c.number == number))


def keep_runs(db: Connection, number: int) -> None:
    """Have the slots that had a run outlast their schedule, under a negative number that no other has."""
    ran = (slots.c.schedule == number) & slots.c.run_id.is_not(None)
    if first := db.scalar(select(func.min(slots.c.number)).where(ran)):
        db.execute(update(slots).where(ran).values(schedule=-first))


def soonest(db: Connection, kind: str) -> float | None:
    found: float | None = db.scalar(select(func.min(_c.next_at)).where(_c.kind == kind))
    return found


def due(db: Connection, kind: str, now: float, limit: int) -> Sequence[ScheduleRow]:
    query = select(schedules).where(_c.kind == kind, _c.next_at <= now)
    return db.execute(query.order_by(_c.next_at).limit(limit)).all()


def record(
    db: Connection,
    schedule: int,
    slot: float | None,
    at: float,
    outcome: str,
    *,
    run_id: str | None = None,
    detail: str | None = None,
) -> None:
    values = {"schedule": schedule, "slot": slot, "at": at, "outcome": outcome, "detail": detail}
    db.execute(insert(slots).values(**values, run_id=run_id))


def last_slot(db: Connection, schedule: int) -> float:
    return db.scalar(select(func.max(slots.c.slot)).where(slots.c.schedule == schedule)) or 0.0


def history(db: Connection, schedule: int, limit: int) -> Sequence[SlotRow]:
    """Return a schedule's slots, newest first."""
    query = select(slots).where(slots.c.schedule == schedule).order_by(slots.c.number.desc())
    return db.execute(query.limit(limit)).all()


def run_after(db: Connection, run_id: str) -> str | None:
    """Return the run that the same schedule started next."""
    own = slots.alias()
    query = select(slots.c.run_id).join(own, own.c.schedule == slots.c.schedule).where(own.c.run_id == run_id)
    query = query.where(slots.c.number > own.c.number, slots.c.run_id.is_not(None))
    return db.scalars(query.order_by(slots.c.number).limit(1)).first()


def last_run(db: Connection, schedule: int) -> str | None:
    query = select(slots.c.run_id).where(slots.c.schedule == schedule, slots.c.run_id.is_not(None))
    return db.scalars(query.order_by(slots.c.number.desc()).limit(1)).first()


def posted_runs(
    db: Connection, channels: Collection[str] | None, since: float | None, until: float | None, limit: int
) -> Sequence[SlotRow]:
    """List the `schedule`, `id` and `channel` of the runs that schedules have posted, newest first.

    A schedule that has been removed has a negative number.
    """
    # As expressions, the runs' columns cannot tempt the planner into starting from that larger table.
    where: list[ColumnElement[bool]] = [(runs.c.thread_ts + "").is_not(None)]
    where += [] if channels is None else [(runs.c.channel + "").in_(channels)]
    where += [] if since is None else [slots.c.at >= since]
    where += [] if until is None else [slots.c.at <= until]
    query = select(slots.c.schedule, runs.c.id, runs.c.channel).join(runs, runs.c.id == slots.c.run_id)
    return db.execute(query.where(*where).order_by(slots.c.number.desc()).limit(limit)).all()


def forget(db: Connection, number: int) -> None:
    """Remove a slot's record, so that it can fire again."""
    db.execute(delete(slots).where(slots.c.number == number))


def last_decided(db: Connection, schedule: int) -> str | None:
    """Return the schedule's latest run whose thread came to a verdict."""
    decided = select(runs.c.id).where(runs.c.thread == slots.c.run_id, runs.c.decision.is_not(None)).exists()
    query = select(slots.c.run_id).where(slots.c.schedule == schedule, decided)
    return db.scalars(query.order_by(slots.c.number.desc()).limit(1)).first()


def finished(db: Connection, kind: str) -> Sequence[SlotRow]:
    """Return the slots that are down as running, though their run has ended."""
    query = select(slots).join(runs, runs.c.id == slots.c.run_id).where(runs.c.ended_at.is_not(None))
    query = query.join(schedules, _c.number == slots.c.schedule).where(_c.kind == kind)
    return db.execute(query.where(slots.c.outcome == "running")).all()


def running(db: Connection, kind: str) -> Sequence[SlotRow]:
    """Return the slots that are down as running, oldest first, with their schedules' `rule` and the rest."""
    query = select(slots, _c.channel, _c.owner, _c.data, _c.schedule.label("rule"))
    query = query.join(schedules, _c.number == slots.c.schedule).where(_c.kind == kind)
    return db.execute(query.where(slots.c.outcome == "running").order_by(slots.c.number)).all()


def settle(db: Connection, number: int, outcome: str, detail: str | None) -> None:
    db.execute(update(slots).where(slots.c.number == number).values(outcome=outcome, detail=detail))


def set_away(db: Connection, user: str, spans: Sequence[tuple[float, float]]) -> None:
    db.execute(delete(absences).where(absences.c.user == user))
    for since, until in spans:
        db.execute(insert(absences).values(user=user, since=since, until=until))


def away_spans(db: Connection, user: str, after: float) -> list[tuple[float, float]]:
    query = select(absences).where(absences.c.user == user, absences.c.until > after)
    return [(row.since, row.until) for row in db.execute(query.order_by(absences.c.since))]


def away_at(db: Connection, at: float) -> set[str]:
    return set(db.scalars(select(absences.c.user).where(absences.c.since <= at, absences.c.until > at)))
