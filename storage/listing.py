"""Queries behind the lists of runs: filtered pages for the API, and short lists by channel for Slack."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, literal_column, or_, select, text

from storage.runs import LIVE, RunRow
from storage.tables import runs

_c = runs.c
FEW = 500
"""A filter with fewer matches than this is answered from its own index. Others fill a page soon enough."""

_later = runs.alias()
_followed = select(_later.c.id).where(
    _later.c.thread == _c.thread, _later.c.number > _c.number, _later.c.listed, _later.c.topic == _c.topic
)
_is_open = (_c.status.in_((*LIVE, "stalled")), ~_followed.exists())
"""A stalled run takes a result until another debate follows it."""

_WITH_WORD = text(f"SELECT rowid FROM search_topics(:word) LIMIT {FEW}")
_DECISIONS = text(
    "WITH RECURSIVE known(decision) AS (SELECT min(decision) FROM runs UNION ALL SELECT "
    "(SELECT min(decision) FROM runs WHERE decision > known.decision) FROM known WHERE decision IS NOT NULL) "
    f"SELECT decision FROM known LIMIT {FEW}"
)
_CHANNELS = text(
    "WITH RECURSIVE known(channel) AS (SELECT min(channel) FROM runs UNION ALL SELECT "
    "(SELECT min(channel) FROM runs WHERE channel > known.channel) FROM known WHERE channel IS NOT NULL) "
    "SELECT channel FROM known WHERE channel IS NOT NULL"
)


@dataclass(frozen=True)
class RunFilter:
    """The conditions that the runs on a page must all meet."""

    kind: str
    words: Sequence[str] = ()
    since: float | None = None
    until: float | None = None
    judge: str | None = None
    decision: str | None = None
    statuses: Collection[str] = ()
    channels: Collection[str] = ()


def page(db: Connection, where: RunFilter, limit: int, before: int | None = None) -> Sequence[RunRow]:
    """Return a page of listed runs, newest first."""
    if db.dialect.name == "sqlite":
        conditions = [*_conditions(where, _unindexed, _like), *_hints(db, where)]
    else:
        conditions = _conditions(where, lambda column: column, _ilike)
    found = select(_c.number).where(*conditions).order_by(_c.number.desc()).limit(limit)
    if before is not None:
        found = found.where(_c.number < before)
    query = select(_c.number, _c.id, _c.summary).where(_c.number.in_(found))
    return db.execute(query.order_by(_c.number.desc())).all()


def ids_starting(db: Connection, kind: str, prefix: str) -> Sequence[str]:
    query = select(_c.id).where(_c.id >= prefix, _c.id < prefix + "\uffff", _c.kind + "" == kind)
    return db.scalars(query.limit(2)).all()


def requested(db: Connection, prefix: str) -> RunRow | None:
    """Find the run whose request key starts with `prefix`."""
    query = select(_c.id, _c.request_key).where(_c.request_key >= prefix, _c.request_key < prefix + "\uffff")
    return db.execute(query).first()


def live_counts(db: Connection) -> dict[tuple[str, str], int]:
    """Count the live runs by kind and status."""
    query = select(_c.kind, _c.status, func.count()).where(_c.status.in_(LIVE), _c.listed)
    rows = db.execute(query.group_by(_c.status, _c.kind))
    return {(kind, status): count for kind, status, count in rows}


def _hints(db: Connection, where: RunFilter) -> list[ColumnElement[bool]]:
    """SQLite cannot tell which filter is the narrowest, so that is found out for it."""
    rare = next((numbers for numbers in _matches(db, where) if len(numbers) < FEW), None)
    if rare is not None:
        return [_c.number.in_(rare)]
    if where.until is None:
        return []
    # The newest of them is found through the index of start times.
    newest = select(func.max(_unindexed(_c.number))).select_from(runs).where(_c.created_at < where.until)
    return [_c.number <= newest.correlate(None).scalar_subquery()]


def _matches(db: Connection, where: RunFilter) -> Iterator[Sequence[int]]:
    """For each filter that an index can answer, its first matches."""
    alone: list[ColumnElement[bool]] = [_c.status.in_(where.statuses)] if where.statuses else []
    alone += [_c.channel.in_(where.channels)] if where.channels else []
    alone += [_c.judge == where.judge] if where.judge else []
    alone += [_c.created_at >= where.since] if where.since is not None else []
    if where.decision and len(known := db.scalars(_DECISIONS).all()) < FEW:
        alone.append(_c.decision.in_([d for d in known if d and d.casefold() == where.decision.casefold()]))
    for condition in alone:
        yield db.scalars(select(_c.number).where(condition).limit(FEW)).all()
    for word in where.words:
        if len(word) >= len("abc") and word.isprintable():
            yield db.scalars(_WITH_WORD, {"word": '"' + word.replace('"', '""') + '"'}).all()


def _conditions(
    where: RunFilter,
    bare: Callable[[ColumnElement[Any]], ColumnElement[Any]],
    like: Callable[[ColumnElement[str], str, str], ColumnElement[bool]],
) -> list[ColumnElement[bool]]:
    """In SQLite they read only the index `runs_for_lists`: the rows are too wide to scan."""
    found = [_c.kind == where.kind, _c.listed.is_(True)]
    if where.statuses:
        found.append(bare(_c.status).in_(where.statuses))
    if where.channels:
        found.append(bare(_c.channel).in_(where.channels))
    if where.since is not None:
        found.append(bare(_c.created_at) >= where.since)
    if where.until is not None:
        found.append(bare(_c.created_at) < where.until)
    if where.judge:
        found.append(bare(_c.judge) == where.judge)
    if where.decision:
        found.append(like(_c.decision, where.decision, "{}"))
    # Words cost the most to compare, so they go last.
    return [*found, *(like(_c.topic, word, "%{}%") for word in where.words)]


def _like(column: ColumnElement[str], typed: str, pattern: str) -> ColumnElement[bool]:
    """SQLite ignores the case of ASCII letters only, so for others the usual spellings are tried."""

    def like(shape: str, word: str) -> ColumnElement[bool]:
        escaped = re.sub("[/%_]", r"/\g<0>", word)
        return column.like(shape.format(escaped), escape=None if escaped == word else "/")

    if typed.isascii():
        return like(pattern, typed)
    heads, tails = {typed[0].lower(), typed[0].upper()}, {typed[1:], typed[1:].lower()}
    # Looking for the tail first spares most rows a pass for each head.
    return or_(*(like("%{}%", tail) & or_(*(like(pattern, head + tail) for head in heads)) for tail in tails))


def _ilike(column: ColumnElement[str], typed: str, pattern: str) -> ColumnElement[bool]:
    """The columns' own collation knows the case of ASCII letters only, and is the faster for it."""
    column = column if typed.isascii() else column.collate("default")
    return column.ilike(pattern.format(re.sub("[/%_]", r"/\g<0>", typed)), escape="/")


def _unindexed(column: ColumnElement[Any]) -> ColumnElement[Any]:
    """The plus keeps SQLite from choosing an index for this column."""
    return literal_column(f"+runs.{column.key}")


def channels(db: Connection) -> Sequence[str]:
    """List the channels that have runs."""
    return db.scalars(_CHANNELS).all()


def running(
    db: Connection, channels: Collection[str], limit: int, starter: str | None = None
) -> Sequence[str]:
    return _ids(db, channels, limit, _c.status.in_(LIVE), *([_c.starter == starter] if starter else []))


def ended(db: Connection, channels: Collection[str], limit: int) -> Sequence[str]:
    return _ids(db, channels, limit, _c.status.not_in(LIVE), _c.standing.is_distinct_from("superseded"))


def to_decide(db: Connection, channels: Collection[str], limit: int, decider: str) -> Sequence[str]:
    """List the runs that await `decider`."""
    return _ids(db, channels, limit, *_is_open, _c.decider == decider)


def undecided(
    db: Connection,
    kind: str,
    channels: Collection[str] | None,
    limit: int,
    ids: Collection[str] | None = None,
) -> Sequence[str]:
    """List the summaries of the runs that still take a result, newest first. `ids` narrows them."""
    where = [_c.kind + "" == kind, _c.listed, *_is_open, *([] if ids is None else [_c.id.in_(ids)])]
    if channels is not None:
        where += [(_c.channel + "").in_(channels), _c.thread_ts.is_not(None)]
    return db.scalars(select(_c.summary).where(*where).order_by((_c.number + 0).desc()).limit(limit)).all()


def people_of_open(db: Connection) -> set[str]:
    """Return the ids of those who started, or are to decide, a run that still takes a result."""
    rows = db.execute(select(_c.starter, _c.decider).where(_c.listed, *_is_open).distinct())
    return {user for row in rows for user in row if user}


def to_accept(db: Connection, channels: Collection[str], limit: int, starter: str) -> Sequence[str]:
    return _ids(db, channels, limit, _c.starter == starter, _c.standing == "recommended")


def starting_with(db: Connection, channels: Collection[str], prefix: str) -> Sequence[str]:
    return _ids(db, channels, 2, _c.id >= prefix, _c.id < prefix + "\uffff")


def _ids(db: Connection, channels: Collection[str], limit: int, *where: ColumnElement[bool]) -> Sequence[str]:
    # As an expression, the channel cannot tempt the planner away from the narrower indexes.
    query = select(_c.id).where(_c.listed, (_c.channel + "").in_(channels), *where)
    return db.scalars(query.order_by(_c.number.desc()).limit(limit)).all()
