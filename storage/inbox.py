"""Queries on what people have asked for and are still waiting to get."""

from sqlalchemy import Connection, delete, select, text, update

from storage.tables import inbox

_c = inbox.c
_ADD = text("INSERT INTO inbox (id, at, data) VALUES (:id, :at, :data) ON CONFLICT (id) DO NOTHING")


def add(db: Connection, item_id: str, at: float, data: str) -> None:
    db.execute(_ADD, {"id": item_id, "at": at, "data": data})


def waiting(db: Connection) -> dict[str, str]:
    """Map each item's id to its data, the oldest first."""
    return {row.id: row.data for row in db.execute(select(inbox).order_by(_c.at))}


def change(db: Connection, item_id: str, data: str) -> bool:
    """Replace an item's data. Return whether it was there."""
    return bool(db.execute(update(inbox).where(_c.id == item_id).values(data=data)).rowcount)


def remove(db: Connection, item_id: str) -> bool:
    """Take an item out. Return whether it was there."""
    return bool(db.execute(delete(inbox).where(_c.id == item_id)).rowcount)
