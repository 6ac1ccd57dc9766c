"""A decision as JSON. This is public: fields may be added, never renamed or removed."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from bot.discussion.report import moment
from storage import decisions, preferences
from storage.decisions import DecisionRow

Record = dict[str, Any]

_OF_RUN = ("options", "panelists", "starter", "decider", "follows", "votes", "history")


def records(db: Connection, rows: Sequence[DecisionRow]) -> list[Record]:
    summaries = decisions.summaries(db, [row.run_id for row in rows])
    names = preferences.every(db, "channel")
    return [_record(row, json.loads(summaries[row.run_id]), names.get(row.channel)) for row in rows]


def _record(row: DecisionRow, run: Record, channel_name: str | None) -> Record:
    return {
        "id": row.run_id,
        "topic": row.topic,
        "decision": row.decision,
        "standing": row.standing,
        "why": row.why,
        "by_name": row.by_name,
        "decided_at": moment(row.at),
        "channel": row.channel,
        "channel_name": channel_name or None,
        "link": row.link,
        **run["verdict"],
        **{field: run[field] for field in _OF_RUN},
    }
