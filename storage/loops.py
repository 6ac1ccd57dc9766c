"""Queries on loops' definitions and runs."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, insert, select, tuple_

from storage.runs import LIVE, RunRow
from storage.tables import loops, runs

KIND = "loop"
IN_DOUBT = "loops in doubt"
"""In a backup, names the runs that a server went on with, so that they may have acted since."""

LoopRow = Row[*tuple[Any, ...]]

_c = loops.c
_LIVE = select(runs.c.id).where(runs.c.status.in_(LIVE), runs.c.kind + "" == KIND).order_by(runs.c.number)


def add(db: Connection, name: str, version: int, definition: str, at: float) -> None:
    db.execute(insert(loops).values(name=name, version=version, definition=definition, published_at=at))


def latest(db: Connection, name: str) -> LoopRow | None:
    return db.execute(select(loops).where(_c.name == name).order_by(_c.version.desc()).limit(1)).first()


def every(db: Connection) -> Sequence[LoopRow]:
    """Return the latest version of each loop, ordered by name."""
    newest = select(_c.name, func.max(_c.version)).group_by(_c.name)
    query = select(loops).where(tuple_(_c.name, _c.version).in_(newest)).order_by(_c.name)
    return db.execute(query).all()


def live(db: Connection, name: str | None = None) -> Sequence[str]:
    """List the loop runs that have not ended, oldest first. A loop run's topic is its loop's name."""
    return db.scalars(_LIVE.where(runs.c.topic == name) if name else _LIVE).all()


def page(db: Connection, name: str, limit: int, before: int | None) -> Sequence[RunRow]:
    """Return a page of a loop's runs, newest first. With no name, they are of every loop."""
    query = select(runs.c.number, runs.c.summary).where(runs.c.kind == KIND, runs.c.listed.is_(True))
    if name:
        query = query.where(runs.c.topic == name)
    if before is not None:
        query = query.where(runs.c.number < before)
    return db.execute(query.order_by(runs.c.number.desc()).limit(limit)).all()
