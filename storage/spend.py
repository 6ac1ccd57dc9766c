"""Queries on the ledger of model calls."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, text

from storage.tables import days, spend

_INSERT = insert(spend)
_ADD_TO_DAY = text(
    "INSERT INTO days (day, tokens, priced_usd) VALUES (:day, :tokens, :usd) ON CONFLICT (day) DO UPDATE "
    "SET tokens = days.tokens + excluded.tokens, priced_usd = days.priced_usd + excluded.priced_usd"
)
_DAY = select(days.c.tokens, days.c.priced_usd).where(days.c.day == bindparam("day"))


def add(db: Connection, row: dict[str, Any]) -> None:
    db.execute(_INSERT, row)
    tokens = row["input_tokens"] + row["output_tokens"]
    db.execute(_ADD_TO_DAY, {"day": _day(row["at"]), "tokens": tokens, "usd": row["priced_usd"]})


def on_day(db: Connection, at: float) -> tuple[int, float]:
    """Tokens and dollars in the UTC day that holds `at`."""
    row = db.execute(_DAY, {"day": _day(at)}).first()
    return (row.tokens, row.priced_usd) if row else (0, 0.0)


def _day(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()
