"""Queries on the decision log."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, func, select, text

from storage import terms
from storage.scope import Scope
from storage.tables import citations, decisions, runs, slots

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
_DECIDERS = text(
    "WITH RECURSIVE known(name) AS (SELECT min(by_name) FROM decisions UNION ALL SELECT "
    "(SELECT min(by_name) FROM decisions WHERE by_name > known.name) FROM known WHERE name IS NOT NULL) "
    "SELECT name FROM known WHERE name IS NOT NULL"
)
_stands = _c.standing != "superseded"
_is_imported = (_c.channel == WORKSPACE) & _c.facts.is_not(None)
"""A record with no channel has no thread to quote, so only a file gives it facts."""


def put(db: Connection, *rows: dict[str, Any]) -> None:
    db.execute(_PUT, [*map(_as_indexed, rows)])


def _as_indexed(row: dict[str, Any]) -> dict[str, Any]:
    heading, rest = f"{row['topic']} {row['decision']}", f"{row['why']} {row['body']}"
    split = {"split_heading": terms.split(heading), "split_rest": terms.split(rest)}
    facts = row.get("facts") or None
    return {**row, **split, "facts": facts and (terms.split(facts) or facts)}


def remove(db: Connection, run_ids: Collection[str]) -> None:
    db.execute(delete(decisions).where(_c.run_id.in_(run_ids)))


def numbered(db: Connection, numbers: Sequence[int]) -> list[DecisionRow]:
    """Return the decisions with these numbers, in the order given."""
    found = {row.number: row for row in db.execute(_LEAN.where(_c.number.in_(numbers)))}
    return [found[number] for number in numbers]


def without_standups(db: Connection, numbers: Sequence[int]) -> list[int]:
    """Leave out the numbers of the verdicts that standups came to."""
    query = select(_c.number).join(slots, slots.c.run_id == _c.thread).where(_c.number.in_(numbers))
    routine = set(db.scalars(query))
    return [number for number in numbers if number not in routine]


def once_doubted(db: Connection, channels: Collection[str] | None, limit: int) -> Sequence[DecisionRow]:
    """Return the newest standing decisions, in these channels or with None in any, that have had a doubt."""
    doubted = select(citations.c.run_id).where(citations.c.kind == "news")
    query = _LEAN.where(_c.run_id.in_(doubted), _stands)
    query = query if channels is None else query.where(_c.channel.in_(channels))
    return db.execute(query.order_by(_c.at.desc()).limit(limit)).all()


def of_runs(db: Connection, run_ids: Collection[str]) -> Sequence[DecisionRow]:
    return db.execute(_LEAN.where(_c.run_id.in_(run_ids))).all()


def after(db: Connection, number: int, limit: int) -> Sequence[DecisionRow]:
    """Return a page of the whole log, oldest first."""
    return db.execute(_LEAN.where(_c.number > number).order_by(_c.number).limit(limit)).all()


def newest(db: Connection, scope: Scope, limit: int, before: int | None = None) -> list[int]:
    """List the numbers of the decisions that were added last."""
    where, given = scope.sql(db)
    index = "INDEXED BY decisions_in_brief" * (db.dialect.name == "sqlite")
    where += " AND d.number < :before" * (before is not None)
    query = f"SELECT number FROM decisions AS d {index} WHERE {where} ORDER BY number DESC LIMIT :limit"
    return [*db.scalars(text(query), {**given, "limit": limit, "before": before}).all()]


def latest(db: Connection, scope: Scope, limit: int) -> list[DecisionRow]:
    """Return the decisions that were made last. An imported one is added long after it was made."""
    where, given = scope.sql(db)
    query = f"SELECT number FROM decisions AS d WHERE {where} ORDER BY at DESC, number DESC LIMIT :limit"
    return numbered(db, db.scalars(text(query), {**given, "limit": limit}).all())


def wording(db: Connection, numbers: Collection[int], most_facts: int) -> dict[int, tuple[str, str]]:
    """Return, by number, the rest of each verdict's words and the start of its facts."""
    query = select(_c.number, _c.body, func.substr(_c.facts, 1, most_facts)).where(_c.number.in_(numbers))
    return {number: (body, facts or "") for number, body, facts in db.execute(query)}


def deciders(db: Connection) -> Sequence[str]:
    """List the names of those who have decided something."""
    return db.scalars(_DECIDERS).all()


def owners(db: Connection) -> set[str]:
    """Return the ids of those who have an open next step."""
    lists = db.scalars(select(_c.owners).where(_c.owners > "").distinct())
    return {owner for listed in lists for owner in listed.split()}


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
