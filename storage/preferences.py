"""Queries on what was set from Slack. Values are JSON."""

import json
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, insert, select

from storage.tables import preferences

Kind = Literal[
    "persona",
    "defaults",
    "context",
    "channel",
    "thread",
    "workspace",
    "server",
    "signed_out",
    "public",
    "imported",
    "offer",
    "person",
    "conversation",
    "news",
    "doubt",
    "recap",
]
_c = preferences.c
_GET = select(_c.data).where(_c.kind == bindparam("kind"), _c.name == bindparam("name"))
_EVERY = select(_c.name, _c.data).where(_c.kind == bindparam("kind")).order_by(_c.name)


def get(db: Connection, kind: Kind, name: str) -> Any:
    found = db.scalar(_GET, {"kind": kind, "name": name})
    return None if found is None else json.loads(found)


def author(db: Connection, kind: Kind, name: str) -> str | None:
    """Return who set the preference last."""
    return db.scalars(select(_c.set_by).where(_c.kind == kind, _c.name == name)).first()


def every(db: Connection, kind: Kind) -> dict[str, Any]:
    return {name: json.loads(data) for name, data in db.execute(_EVERY, {"kind": kind})}


def put(db: Connection, kind: Kind, name: str, value: Any, by: str, at: float) -> None:
    remove(db, kind, name)
    db.execute(insert(preferences).values(kind=kind, name=name, data=json.dumps(value), set_by=by, set_at=at))


def set_before(db: Connection, kind: Kind, at: float) -> list[str]:
    return [*db.scalars(select(_c.name).where(_c.kind == kind, _c.set_at < at))]


def earliest(db: Connection, kind: Kind, limit: int) -> dict[str, float]:
    """Return the first names of a kind that is a queue, each with the time at which it is due."""
    query = select(_c.name, _c.set_at).where(_c.kind == kind).order_by(_c.set_at, _c.name).limit(limit)
    return {row.name: row.set_at for row in db.execute(query)}


def switch(db: Connection, kind: Kind, name: str, on: bool) -> None:
    """Add a name to a kind that is only a set, or take it out."""
    if on:
        put(db, kind, name, True, "", 0)
    else:
        remove(db, kind, name)


def remove(db: Connection, kind: Kind, name: str) -> bool:
    return bool(db.execute(delete(preferences).where(_c.kind == kind, _c.name == name)).rowcount)
