"""Queries on the decision log."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, select, text

from storage import terms
from storage.tables import decisions, runs, slots

DecisionRow = Row[*tuple[Any, ...]]

WORKSPACE = "*"
"""Stands for the channel of a decision that every full member may see."""

_c = decisions.c
_NAMES = [column.name for column in _c if column.name != "number"]
_CHANGING = [name for name in _NAMES if name not in ("run_id", "thread", "channel")]
_PUT = text(
    f"INSERT INTO decisions ({', '.join(_NAMES)}) VALUES (:{', :'.join(_NAMES)}) "
    f"ON CONFLICT (run_id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _CHANGING)}"
)
_LEAN = select(
    *(column for column in _c if column.name not in ("body", "split_heading", "split_rest", "facts"))
)
_stands = _c.standing != "superseded"
_is_imported = (_c.channel == WORKSPACE) & _c.facts.is_not(None)
"""A record with no channel has no thread to quote, so only a file gives it facts."""


def put(db: Connection, row: dict[str, Any]) -> None:
    heading, rest = f"{row['topic']} {row['decision']}", f"{row['why']} {row['body']}"
    split = {"split_heading": terms.split(heading), "split_rest": terms.split(rest)}
    facts = row.get("facts") or None
    db.execute(_PUT, {**row, **split, "facts": facts and (terms.split(facts) or facts)})


def remove(db: Connection, run_ids: Collection[str]) -> None:
    db.execute(delete(decisions).where(_c.run_id.in_(run_ids)))


def numbered(db: Connection, numbers: Sequence[int]) -> list[DecisionRow]:
    """Return the decisions with these numbers, in the order given."""
    found = {row.number: row for row in db.execute(_LEAN.where(_c.number.in_(numbers)))}
    return [found[number] for number in numbers]


def of_runs(db: Connection, run_ids: Collection[str]) -> Sequence[DecisionRow]:
    return db.execute(_LEAN.where(_c.run_id.in_(run_ids))).all()


def after(db: Connection, number: int, limit: int) -> Sequence[DecisionRow]:
    """Return a page of the whole log, oldest first."""
    return db.execute(_LEAN.where(_c.number > number).order_by(_c.number).limit(limit)).all()


def summaries(db: Connection, run_ids: Collection[str]) -> dict[str, str]:
    rows = db.execute(select(runs.c.id, runs.c.summary).where(runs.c.id.in_(run_ids)))
    return {row.id: row.summary for row in rows}


def recent(db: Connection, channels: Collection[str], limit: int) -> list[DecisionRow]:
    """Return the channels' standing decisions, newest first. A standup's counts once a person has made it.

    Imported records come last, by their own dates, so that an import pushes nothing else off the list.
    """
    is_routine = (_c.standing == "recommended") & select(slots.c.run_id).where(
        slots.c.run_id == _c.thread
    ).exists()
    query = select(_c.number).where(_c.channel.in_(channels), _stands, ~is_routine)
    found = [*db.scalars(query.where(~_is_imported).order_by(_c.number.desc()).limit(limit))]
    if room := limit - len(found):
        found += db.scalars(query.where(_is_imported).order_by(_c.at.desc(), _c.number.desc()).limit(room))
    return numbered(db, found)


def with_steps_of(db: Connection, owner: str, channels: Collection[str], limit: int) -> list[DecisionRow]:
    """Return the standing decisions in which `owner` has a next step, newest first."""
    # The range lets the index pass over the many decisions that have no owners.
    owned = select(_c.number).where(_c.owners > "", _c.owners.contains(f" {owner} ", autoescape=True))
    query = _LEAN.where(_c.number.in_(owned), _stands).order_by(_c.number.desc())
    return [row for row in db.execute(query) if row.channel in channels][:limit]
