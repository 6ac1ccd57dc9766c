"""Queries on the ledger of model calls."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, case, func, insert, select, text

from storage.tables import days, runs, spend

SpendRow = Row[*tuple[Any, ...]]

_INSERT = insert(spend).inline()
_ADD_TO_DAY = text(
    "INSERT INTO days (day, tokens, priced_usd) VALUES (:day, :tokens, :usd) ON CONFLICT (day) DO UPDATE "
    "SET tokens = days.tokens + excluded.tokens, priced_usd = days.priced_usd + excluded.priced_usd"
)
_DAY = select(days.c.tokens, days.c.priced_usd).where(days.c.day == bindparam("day"))


def add(db: Connection, row: dict[str, Any]) -> None:
    """Record a model call, and add it to its day's total."""
    db.execute(_INSERT, row)
    tokens = row["input_tokens"] + row["output_tokens"]
    db.execute(_ADD_TO_DAY, {"day": _day(row["at"]), "tokens": tokens, "usd": row["priced_usd"]})


def on_day(db: Connection, at: float) -> tuple[int, float]:
    """Return the tokens and dollars spent in the UTC day that holds `at`."""
    tokens, usd = db.execute(_DAY, {"day": _day(at)}).first() or (0, 0.0)
    return tokens, usd


def by_channel(db: Connection, channels: Collection[str], since: float) -> Sequence[SpendRow]:
    """Return each channel's totals, the most tokens first."""
    sums = (spend.c.calls, spend.c.input_tokens, spend.c.output_tokens, spend.c.priced_usd)
    query = select(
        runs.c.channel,
        func.count(case((runs.c.listed, runs.c.id)).distinct()).label("debates"),
        func.max(case((spend.c.unpriced, 1), else_=0)).label("unpriced"),
        *(func.sum(column).cast(column.type).label(column.name) for column in sums),
    ).join_from(spend, runs, runs.c.id == spend.c.run_id)
    query = query.where(spend.c.at >= since, runs.c.channel.in_(channels)).group_by(runs.c.channel)
    return db.execute(query.order_by(func.sum(spend.c.input_tokens + spend.c.output_tokens).desc())).all()


def entries(db: Connection, run_id: str) -> Sequence[SpendRow]:
    return db.execute(select(spend).where(spend.c.run_id == run_id).order_by(spend.c.number)).all()


def last_entry(db: Connection) -> int:
    return db.scalar(select(func.max(spend.c.number))) or 0


def entries_after(db: Connection, number: int, limit: int) -> Sequence[SpendRow]:
    query = select(spend).where(spend.c.number > number).order_by(spend.c.number)
    return db.execute(query.limit(limit)).all()


def days_since(db: Connection, day: str) -> dict[str, tuple[int, float]]:
    """Map each day from `day` on to its tokens and dollars."""
    rows = db.execute(select(days).where(days.c.day >= day))
    return {row.day: (row.tokens, row.priced_usd) for row in rows}


def _day(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()
