"""Queries on the decision log."""

from typing import Any

from sqlalchemy import Connection, text

_PUT = text(
    "INSERT INTO decisions (run_id, channel, topic, decision, why, body, standing, by_name, at, link) "
    "VALUES (:run_id, :channel, :topic, :decision, :why, :body, :standing, :by_name, :at, :link) "
    "ON CONFLICT (run_id) DO UPDATE SET decision = excluded.decision, why = excluded.why, "
    "body = excluded.body, standing = excluded.standing, by_name = excluded.by_name, "
    "at = excluded.at, link = excluded.link"
)


def put(db: Connection, row: dict[str, Any]) -> None:
    db.execute(_PUT, row)
