"""Queries on the ledger of model calls."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, case, func, insert, select, text

from storage.tables import days, runs, spend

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


def by_channel(db: Connection, channels: Collection[str], since: float) -> Sequence[Row[*tuple[Any, ...]]]:
    """Each channel's totals, the most tokens first."""
    sums = (spend.c.calls, spend.c.input_tokens, spend.c.output_tokens, spend.c.priced_usd)
    query = select(
        runs.c.channel,
        func.count(case((runs.c.listed, runs.c.id)).distinct()).label("debates"),
        func.max(case((spend.c.unpriced, 1), else_=0)).label("unpriced"),
        *(func.sum(column).cast(column.type).label(column.name) for column in sums),
    ).join_from(spend, runs, runs.c.id == spend.c.run_id)
    query = query.where(spend.c.at >= since, runs.c.channel.in_(channels)).group_by(runs.c.channel)
    return db.execute(query.order_by(func.sum(spend.c.input_tokens + spend.c.output_tokens).desc())).all()


def _day(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()
