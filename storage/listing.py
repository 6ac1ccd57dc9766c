"""Queries behind the lists of runs."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, literal_column, or_, select

from storage.runs import LIVE, RunRow
from storage.tables import decisions, runs

_c = runs.c
# Spelled as in the index `runs_for_lists`, which holds all that filters read: the rows are too wide to scan.
_JUDGE = func.json_extract(_c.summary, literal_column("'$.judge'"))


@dataclass(frozen=True)
class Where:
    kind: str
    words: Sequence[str] = ()
    since: float | None = None
    until: float | None = None
    judge: str | None = None
    decision: str | None = None
    statuses: Collection[str] = ()
    channels: Collection[str] = ()


def page(db: Connection, where: Where, limit: int, before: int | None = None) -> Sequence[RunRow]:
    """Listed runs, newest first."""
    found = select(_c.number).where(*_conditions(where)).order_by(_c.number.desc()).limit(limit)
    if before is not None:
        found = found.where(_c.number < before)
    query = select(_c.number, _c.id, _c.summary).where(_c.number.in_(found))
    return db.execute(query.order_by(_c.number.desc())).all()


def ids_starting(db: Connection, kind: str, prefix: str) -> Sequence[str]:
    query = select(_c.id).where(_c.id >= prefix, _c.id < prefix + "\uffff", _unindexed(_c.kind) == kind)
    return db.scalars(query.limit(2)).all()


def requested(db: Connection, prefix: str) -> RunRow | None:
    """The run whose request key starts so."""
    query = select(_c.id, _c.request_key).where(_c.request_key >= prefix, _c.request_key < prefix + "\uffff")
    return db.execute(query).first()


def live_counts(db: Connection) -> dict[tuple[str, str], int]:
    """By kind and status."""
    query = select(_c.kind, _c.status, func.count()).where(_c.status.in_(LIVE), _c.listed)
    rows = db.execute(query.group_by(_c.status, _c.kind))
    return {(kind, status): count for kind, status, count in rows}


def newest_decisions(db: Connection, limit: int, before: int | None, channels: Collection[str]) -> list[int]:
    """Their numbers. With no `channels`, from anywhere."""
    query = select(decisions.c.number).order_by(decisions.c.number.desc()).limit(limit)
    if before is not None:
        query = query.where(decisions.c.number < before)
    return list(db.scalars(query.where(decisions.c.channel.in_(channels)) if channels else query))


def _conditions(where: Where) -> list[ColumnElement[bool]]:
    # Live runs are few and have an index of their own.
    few = where.statuses and set(where.statuses) <= set(LIVE)
    found = [(_unindexed(_c.kind) if few else _c.kind) == where.kind, _c.listed.is_(True)]
    if where.statuses:
        found.append((_c.status if few else _unindexed(_c.status)).in_(where.statuses))
    if where.channels:
        found.append(_unindexed(_c.channel).in_(where.channels))
    if where.since is not None:
        found.append(_c.created_at >= where.since)
    if where.until is not None:
        found.append(_c.created_at < where.until)
    if where.judge:
        found.append(_JUDGE.in_([where.judge]))
    if where.decision:
        found.append(_like(_c.decision, where.decision, "{}"))
    # Words rule out the most, so they go first.
    return [*(_like(_c.topic, word, "%{}%") for word in where.words), *found]


def _like(column: ColumnElement[str], text: str, pattern: str) -> ColumnElement[bool]:
    """SQLite ignores the case of ASCII letters only, so for others the usual spellings are tried."""

    def like(shape: str, word: str) -> ColumnElement[bool]:
        escaped = re.sub("[/%_]", r"/\g<0>", word)
        return column.like(shape.format(escaped), escape=None if escaped == word else "/")

    if text.isascii():
        return like(pattern, text)
    heads, tails = {text[0].lower(), text[0].upper()}, {text[1:], text[1:].lower()}
    # Looking for the tail first spares most rows a pass for each head.
    return or_(*(like("%{}%", tail) & or_(*(like(pattern, head + tail) for head in heads)) for tail in tails))


def _unindexed(column: ColumnElement[str]) -> ColumnElement[str]:
    """The plus keeps SQLite from choosing an index for this column."""
    return literal_column(f"+runs.{column.key}")
