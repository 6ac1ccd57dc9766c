"""Queries for the debates that a person may be shown: listed ones, in given channels, newest first."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, select

from storage.runs import LIVE
from storage.tables import runs

_c = runs.c


def running(
    db: Connection, channels: Collection[str], limit: int, starter: str | None = None
) -> Sequence[str]:
    return _ids(db, channels, limit, _c.status.in_(LIVE), *([_c.starter == starter] if starter else []))


def ended(db: Connection, channels: Collection[str], limit: int) -> Sequence[str]:
    return _ids(db, channels, limit, _c.status.not_in(LIVE), _c.standing.is_distinct_from("superseded"))


def to_decide(db: Connection, channels: Collection[str], limit: int, decider: str) -> Sequence[str]:
    """A run that has stalled still takes a result, until another debate follows it."""
    later = runs.alias()
    followed = select(later.c.id).where(
        later.c.thread == _c.thread, later.c.number > _c.number, later.c.listed
    )
    is_open = _c.status.in_((*LIVE, "stalled"))
    return _ids(db, channels, limit, is_open, _c.decider == decider, ~followed.exists())


def to_accept(db: Connection, channels: Collection[str], limit: int, starter: str) -> Sequence[str]:
    return _ids(db, channels, limit, _c.starter == starter, _c.standing == "recommended")


def starting_with(db: Connection, channels: Collection[str], prefix: str) -> Sequence[str]:
    return _ids(db, channels, 2, _c.id >= prefix, _c.id < prefix + "\uffff")


def _ids(db: Connection, channels: Collection[str], limit: int, *where: ColumnElement[bool]) -> Sequence[str]:
    # As an expression, the channel cannot tempt the planner away from the narrower indexes.
    query = select(_c.id).where(_c.listed, (_c.channel + "").in_(channels), *where)
    return db.scalars(query.order_by(_c.number.desc()).limit(limit)).all()
