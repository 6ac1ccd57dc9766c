"""Queries on what runs have taken from elsewhere in Slack, so that a deletion there can find them."""

from collections.abc import Collection, Sequence
from typing import Literal

from sqlalchemy import Connection, delete, select, text

from storage.decisions import WORKSPACE, DecisionRow
from storage.tables import citations, decisions, runs

Kind = Literal["message", "file", "linked_file", "decision", "news", "public_news"]
"""A decision in doubt cites the thread of its `news`, and that thread's channel as `public_news`."""

_c = citations.c
_ADD = text(
    "INSERT INTO citations (kind, target, run_id, channel) VALUES (:kind, :target, :run_id, :channel) "
    "ON CONFLICT DO NOTHING"
)
_is_public_news = _c.kind == "public_news"
"""It is followed even for a decision that has no channel, and so no team."""
_FOREIGN = (
    select(_c.channel)
    .join(runs, runs.c.id == _c.run_id)
    .where(_c.channel.is_distinct_from(runs.c.channel), _c.channel.is_not(None))
)


def add(db: Connection, run_id: str, kind: Kind, target: str, channel: str | None = None) -> None:
    db.execute(_ADD, {"kind": kind, "target": target, "run_id": run_id, "channel": channel})


def remove(db: Connection, run_id: str, target: str) -> None:
    db.execute(delete(citations).where(_c.run_id == run_id, _c.kind == "message", _c.target == target))


def add_decisions(db: Connection, run_id: str, rows: Sequence[DecisionRow]) -> None:
    for row in rows:
        add(db, run_id, "decision", row.run_id, None if row.channel == WORKSPACE else row.channel)


def runs_citing(db: Connection, kinds: Collection[Kind], targets: Collection[str] | None) -> Sequence[str]:
    """List the runs that cite any of the targets, or with None, anything of those kinds."""
    query = select(_c.run_id).where(_c.kind.in_(kinds)).distinct()
    return db.scalars(query if targets is None else query.where(_c.target.in_(targets))).all()


def among(db: Connection, run_ids: Collection[str], kind: Kind) -> Sequence[str]:
    """List those of the runs that cite anything of this kind."""
    return db.scalars(select(_c.run_id).where(_c.run_id.in_(run_ids), _c.kind == kind).distinct()).all()


def channels(db: Connection, team: str, thread: str | None = None) -> Sequence[str]:
    """List the channels that a workspace's runs in other channels cite, or those of one thread."""
    query = _FOREIGN.where((runs.c.team == team) | _is_public_news).distinct()
    return db.scalars(query.where(runs.c.thread == thread) if thread else query).all()


def channels_cited_by(db: Connection, run_id: str) -> Sequence[str]:
    query = select(_c.channel).where(_c.run_id == run_id, _c.channel.is_not(None))
    return db.scalars(query.distinct().order_by(_c.channel)).all()


def take_from(db: Connection, channel: str) -> dict[str, set[str]]:
    """Forget what runs outside a channel cite from it, and return the targets by run."""
    rows = _FOREIGN.with_only_columns(_c.run_id, _c.target).where(_c.channel == channel)
    found: dict[str, set[str]] = {}
    for run_id, target in db.execute(rows.where(runs.c.team.is_not(None) | _is_public_news)):
        found.setdefault(run_id, set()).add(target)
    db.execute(delete(citations).where(_c.channel == channel, _c.run_id.in_(found)))
    return found


def has_any_to_cite(db: Connection) -> bool:
    """Tell whether people have made any decision yet."""
    return db.scalar(select(decisions.c.number).where(decisions.c.standing == "decided").limit(1)) is not None
