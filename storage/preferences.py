"""Queries on what was set from Slack. Values are JSON."""

import json
from typing import Any, Literal

from sqlalchemy import Connection, delete, insert, select

from storage.tables import preferences

Kind = Literal["persona", "defaults", "context", "channel", "thread", "workspace", "server"]
_c = preferences.c


def get(db: Connection, kind: Kind, name: str) -> Any:
    found = db.scalar(select(_c.data).where(_c.kind == kind, _c.name == name))
    return None if found is None else json.loads(found)


def author(db: Connection, kind: Kind, name: str) -> str | None:
    """Who set it last."""
    return db.scalars(select(_c.set_by).where(_c.kind == kind, _c.name == name)).first()


def every(db: Connection, kind: Kind) -> dict[str, Any]:
    rows = db.execute(select(preferences).where(_c.kind == kind).order_by(_c.name))
    return {row.name: json.loads(row.data) for row in rows}


def put(db: Connection, kind: Kind, name: str, value: Any, by: str, at: float) -> None:
    remove(db, kind, name)
    db.execute(insert(preferences).values(kind=kind, name=name, data=json.dumps(value), set_by=by, set_at=at))


def remove(db: Connection, kind: Kind, name: str) -> bool:
    return bool(db.execute(delete(preferences).where(_c.kind == kind, _c.name == name)).rowcount)
