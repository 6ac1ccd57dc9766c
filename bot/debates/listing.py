"""Finding runs for the operator, who may see them all. `agenda` does so for a person in Slack."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from bot.discussion.report import Status
from bot.discussion.state import State
from bot.errors import Missing
from bot.eventlog.codec import KIND
from bot.eventlog.snapshot import Snapshot
from bot.text.durations import DAY
from storage import listing, preferences
from storage.runs import LIVE, RunRow

MAX_WORDS = 10

_Name = Annotated[str, Field(max_length=200)]


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    topic: _Name = Field("", description="Words that the topic holds, in any order.")
    since: date | None = Field(None, description="Started on this UTC day or later.")
    until: date | None = Field(None, description="Started on this UTC day or earlier.")
    judge: _Name = Field("", description="The judge's persona id.")
    outcome: _Name = Field("", description="The verdict's decision, such as `yes`.")
    status: Status | Literal["active"] | None = Field(None, description="`active` is any that has not ended.")
    channel: _Name = Field("", description="A Slack channel's id or name.")
    limit: int = Field(20, ge=1, le=1000)
    cursor: str = Field("", pattern=r"^[0-9]{0,18}$", description="The `next` of the page before.")


def page(snapshot: Snapshot, filters: Filters) -> dict[str, Any]:
    where = listing.RunFilter(
        KIND,
        words=filters.topic.split()[:MAX_WORDS],
        since=_midnight(filters.since) if filters.since else None,
        until=_midnight(filters.until) + DAY if filters.until else None,
        judge=filters.judge.strip().lower(),
        decision=re.sub("(?i)^no consensus$", "no_consensus", filters.outcome.strip()),
        statuses=LIVE if filters.status == "active" else [filters.status] if filters.status else (),
        channels=spellings(snapshot, filters.channel.strip()),
    )
    cursor = int(filters.cursor) if filters.cursor else None
    return as_page(listing.page(snapshot.db, where, filters.limit + 1, cursor), filters.limit)


def as_page(rows: Sequence[RunRow], limit: int) -> dict[str, Any]:
    """A row beyond `limit` tells that there is a next page."""
    following = str(rows[limit - 1].number) if len(rows) > limit else None
    return {"runs": [json.loads(row.summary) for row in rows[:limit]], "next": following}


def find(snapshot: Snapshot, given: str) -> State:
    return snapshot.load(whole_id(snapshot, KIND, given, "run", "The list of runs"))


def whole_id(snapshot: Snapshot, kind: str, given: str, noun: str, shown_by: str) -> str:
    """From an id, or the start of one. `noun` and `shown_by` word the refusal."""
    prefix = given.strip().strip("`'\".").lower()
    found = listing.ids_starting(snapshot.db, kind, prefix) if prefix.isalnum() else []
    if len(found) > 1:
        raise Missing(f"Several {noun}s have an id that starts with `{prefix}`. Give more of it.")
    if not found:
        raise Missing(f"There is no {noun} with the id `{given[:40]}`. {shown_by} shows the ids.")
    return found[0]


def current(snapshot: Snapshot, state: State) -> State:
    """The run that holds the verdict which stands in this one's thread."""
    return (snapshot.thread(state.thread).current or state) if state.end else state


def channel_names(snapshot: Snapshot) -> dict[str, str]:
    """Of the channels that have had a debate, by id."""
    return {channel: name for channel, name in preferences.every(snapshot.db, "channel").items() if name}


def spellings(snapshot: Snapshot, channel: str) -> list[str]:
    """Until Slack has been asked, a run holds its channel as it was typed."""
    if not channel:
        return []
    bare = channel.lstrip("#").lower()
    return [
        channel,
        bare,
        f"#{bare}",
        *(key for key, name in channel_names(snapshot).items() if name == bare),
    ]


def _midnight(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()
