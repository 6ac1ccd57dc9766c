"""A decision as JSON. This is public: fields may be added, never renamed or removed."""

import json
from collections.abc import Sequence
from typing import Annotated, NotRequired, cast

from pydantic import Field
from sqlalchemy import Connection

from bot.discussion.report import moment
from bot.discussion.run_json import (
    ActJson,
    BriefJson,
    FactJson,
    Moment,
    RunSummaryJson,
    VerdictJson,
    VoteJson,
)
from bot.runs.listing import read_summary
from storage import citations, decisions, preferences
from storage.decisions import WORKSPACE, DecisionRow


class DecisionJson(VerdictJson):
    """An entry in the decision log: a verdict, with the run that reached it."""

    id: Annotated[str, Field(description="Its run's id.")]
    number: Annotated[int, Field(description="Its place in this log.")]
    topic: str
    why: str
    by_name: str | None
    decided_at: Moment
    channel: str | None
    channel_name: str | None
    public: Annotated[bool, Field(description="Every member may see it, as far as Moot last knew.")]
    private_channel: Annotated[
        str | None,
        Field(description="Its channel if that is not public, or with none, a private one that it draws on."),
    ]
    link: str | None
    options: list[str]
    panelists: list[str]
    starter: str | None
    decider: str | None
    follows: str | None
    votes: list[VoteJson]
    history: list[ActJson]
    facts: NotRequired[
        Annotated[list[FactJson], Field(description="Its run's fact sheet, in exports and when asked for.")]
    ]
    brief: NotRequired[Annotated[BriefJson, Field(description="With `facts`, the work behind a verdict.")]]
    document: NotRequired[Annotated[str, Field(description="With `facts`, an imported record's whole text.")]]


def records(db: Connection, rows: Sequence[DecisionRow]) -> list[DecisionJson]:
    """Return rows of the decision log as JSON, without their facts."""
    summaries = decisions.summaries(db, [row.run_id for row in rows])
    names, public = preferences.every(db, "channel"), {WORKSPACE, *preferences.every(db, "public")}
    found = []
    for row in rows:
        run = read_summary(summaries[row.run_id])
        channel = row.channel or _convened_in(db, run["parent"])
        # A debate with no channel may search every channel's decisions, and quote them.
        drawn_on = [channel] if channel else citations.channels_cited_by(db, row.run_id)
        private = next((one for one in drawn_on if one not in public), None)
        found.append(_record(row, run, names.get(row.channel), row.channel in public, private))
    return found


def _convened_in(db: Connection, parent: str | None) -> str | None:
    """A panel that a persona convenes has no channel, but is told what was said in one."""
    while parent and (stored := decisions.summaries(db, [parent]).get(parent)):
        run = json.loads(stored)
        if run.get("channel"):
            return str(run["channel"])
        parent = run.get("parent")
    return None


def _record(
    row: DecisionRow, run: RunSummaryJson, channel_name: str | None, public: bool, private_channel: str | None
) -> DecisionJson:
    assert run["verdict"]
    record = {
        "id": row.run_id,
        "topic": row.topic,
        "decision": row.decision,
        "standing": row.standing,
        "why": row.why,
        "by_name": row.by_name,
        "decided_at": moment(row.at),
        "number": row.number,
        "public": public,
        "private_channel": private_channel,
        "channel": None if row.channel == WORKSPACE else row.channel,
        "channel_name": channel_name or None,
        "link": row.link,
        **run["verdict"],
        "options": run["options"],
        "panelists": run["panelists"],
        "starter": run["starter"],
        "decider": run["decider"],
        "follows": run["follows"],
        "votes": run["votes"],
        "history": run["history"],
    }
    return cast(DecisionJson, record)
