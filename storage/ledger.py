"""Queries behind a run's ledger, the overview and the metrics."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from storage.runs import RunRow
from storage.tables import days, posts, runs, spend

_BRIEF = select(
    runs.c.id, runs.c.kind, runs.c.topic, runs.c.status, runs.c.created_at, runs.c.ended_at, runs.c.usage
)


def run(db: Connection, run_id: str) -> RunRow:
    return db.execute(_BRIEF.where(runs.c.id == run_id)).one()


def children(db: Connection, run_id: str) -> Sequence[RunRow]:
    return db.execute(_BRIEF.where(runs.c.parent == run_id).order_by(runs.c.number)).all()


def entries(db: Connection, run_id: str) -> Sequence[RunRow]:
    return db.execute(select(spend).where(spend.c.run_id == run_id).order_by(spend.c.number)).all()


def last_entry(db: Connection) -> int:
    return db.scalar(select(func.max(spend.c.number))) or 0


def entries_after(db: Connection, number: int, limit: int) -> Sequence[RunRow]:
    query = select(spend).where(spend.c.number > number).order_by(spend.c.number)
    return db.execute(query.limit(limit)).all()


def days_since(db: Connection, day: str) -> dict[str, tuple[int, float]]:
    """Tokens and dollars."""
    rows = db.execute(select(days).where(days.c.day >= day))
    return {row.day: (row.tokens, row.priced_usd) for row in rows}


def waiting_posts(db: Connection) -> int:
    return db.execute(select(func.count()).where(posts.c.lane > "")).scalar_one()
