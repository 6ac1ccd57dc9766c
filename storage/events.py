"""Queries on the event log and its texts."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, text, update

from storage.tables import events, runs, texts

EventRow = Row[*tuple[Any, ...]]

_INSERT = insert(events)
_AFTER = (
    select(events, texts.c.body)
    .outerjoin(texts, texts.c.key == events.c.text_key)
    .where(events.c.run_id == bindparam("run"), events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
)
_PUT_TEXT = text(
    "INSERT INTO texts (key, run_id, body) VALUES (:key, :run_id, :body) "
    "ON CONFLICT (key) DO UPDATE SET run_id = excluded.run_id, body = excluded.body"
)


def append(db: Connection, rows: list[dict[str, Any]]) -> None:
    db.execute(_INSERT, rows)


def after(db: Connection, run_id: str, seq: int) -> Sequence[EventRow]:
    """Return a run's events after `seq`, in order, each with its text."""
    return db.execute(_AFTER, {"run": run_id, "after": seq}).all()


def rewrite(db: Connection, run_id: str, seq: int, data: str) -> None:
    """Replace an event's data. That is only ever done to erase words."""
    db.execute(update(events).where(events.c.run_id == run_id, events.c.seq == seq).values(data=data))


def runs_holding(db: Connection, link: str, since: float) -> Sequence[str]:
    """List the runs, begun since then, that recall or cite the thread with this link."""
    later = select(runs.c.id).where(runs.c.created_at >= since)
    found = events.c.run_id.in_(later), events.c.data.contains(link, autoescape=True)
    return db.scalars(select(events.c.run_id).where(*found).distinct()).all()


def with_texts(db: Connection, run_ids: Collection[str], name: str) -> Sequence[EventRow]:
    """Return the `run_id`, `data` and `body` of these runs' events of one name."""
    query = select(events.c.run_id, events.c.data, texts.c.body).join(texts, texts.c.key == events.c.text_key)
    return db.execute(query.where(events.c.run_id.in_(run_ids), events.c.name == name)).all()


def runs_with(db: Connection, run_ids: Collection[str], piece: str) -> set[str]:
    """Return those of the runs that have an event whose data holds `piece`."""
    found = events.c.run_id.in_(run_ids), events.c.data.contains(piece, autoescape=True)
    return set(db.scalars(select(events.c.run_id).where(*found).distinct()))


def put_texts(db: Connection, rows: list[dict[str, str]]) -> None:
    db.execute(_PUT_TEXT, rows)


def read_text(db: Connection, key: str) -> str | None:
    return db.scalars(select(texts.c.body).where(texts.c.key == key)).first()


def holder(db: Connection, key: str) -> str | None:
    """Return the run that stores a text."""
    return db.scalars(select(texts.c.run_id).where(texts.c.key == key)).first()


def rewrite_text(db: Connection, key: str, body: str) -> None:
    """Replace a text. One that has been erased stays erased."""
    db.execute(update(texts).where(texts.c.key == key).values(body=body))


def erase_text(db: Connection, key: str) -> None:
    db.execute(delete(texts).where(texts.c.key == key))


def erase_texts_of(db: Connection, run_id: str) -> None:
    db.execute(delete(texts).where(texts.c.run_id == run_id))
