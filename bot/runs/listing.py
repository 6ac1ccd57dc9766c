"""Find runs for the operator, who may see them all. `visible_runs` serves people in Slack."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, tzinfo
from typing import Annotated, Any, Literal, cast

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_jsonable_python

from bot.discussion.run_json import RunSummaryJson, Status, VerdictJson
from bot.discussion.state import State
from bot.discussion.verdicts.verdict import Verdict
from bot.errors import Missing
from bot.eventlog.codec import KIND
from bot.eventlog.snapshot import Snapshot
from storage import listing, posts, preferences, runs
from storage.runs import LIVE, RunRow

MAX_WORDS = 10

_Name = Annotated[str, Field(max_length=200)]


# The filters and page of a list of runs. MCP would publish a docstring here or on `Search`.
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


def page(snapshot: Snapshot, filters: Filters, zone: tzinfo = UTC) -> dict[str, Any]:
    """Return a page of the runs that match, newest first. The filters' days are those of `zone`."""
    where = listing.RunFilter(
        KIND,
        words=filters.topic.split()[:MAX_WORDS],
        since=datetime.combine(filters.since, time.min, zone).timestamp() if filters.since else None,
        until=datetime.combine(filters.until, time.max, zone).timestamp() if filters.until else None,
        judge=filters.judge.strip().lower(),
        decision=re.sub("(?i)^no consensus$", "no_consensus", filters.outcome.strip()),
        statuses=LIVE if filters.status == "active" else [filters.status] if filters.status else (),
        channels=spellings(snapshot, filters.channel.strip()),
    )
    cursor = int(filters.cursor) if filters.cursor else None
    return as_page(listing.page(snapshot.db, where, filters.limit + 1, cursor), filters.limit)


def as_page(rows: Sequence[RunRow], limit: int) -> dict[str, Any]:
    """Turn rows into a page of runs. A row beyond `limit` tells that there is a next page."""
    following = str(rows[limit - 1].number) if len(rows) > limit else None
    return {"runs": [read_summary(row.summary) for row in rows[:limit]], "next": following}


def find(snapshot: Snapshot, given: str) -> State:
    """Load a run by its id, or the start of it."""
    return snapshot.load(whole_id(snapshot, KIND, given, "run", "The list of runs"))


def whole_id(snapshot: Snapshot, kind: str, given: str, noun: str, shown_by: str) -> str:
    """Complete the start of an id, or raise `Missing`. `noun` and `shown_by` word the refusal."""
    prefix = given.strip().strip("`'\".").lower()
    found = listing.ids_starting(snapshot.db, kind, prefix) if prefix.isalnum() else []
    if len(found) > 1:
        raise Missing(f"Several {noun}s have an id that starts with `{prefix}`. Give more of it.")
    if not found:
        raise Missing(f"There is no {noun} with the id `{given[:40]}`. {shown_by} shows the ids.")
    return found[0]


def kind_of(snapshot: Snapshot, run_id: str) -> str | None:
    """Return `discussion` or `loop`, or None if there is no such run."""
    row = runs.get(snapshot.db, run_id)
    return row.kind if row else None


def with_key(snapshot: Snapshot, prefix: str) -> RunRow | None:
    """Find the run whose request key starts with `prefix`."""
    return listing.requested(snapshot.db, prefix)


def live_counts(snapshot: Snapshot) -> dict[tuple[str, str], int]:
    """Count the runs that have not ended, by kind and status. A discussion's statuses are always there."""
    return dict.fromkeys(((KIND, status) for status in LIVE), 0) | listing.live_counts(snapshot.db)


def waiting_posts(snapshot: Snapshot) -> int:
    """Count the posts and edits that Slack does not have yet."""
    return posts.count_waiting(snapshot.db)


def ping(snapshot: Snapshot) -> None:
    """Make one cheap query, which raises if the database does not answer."""
    runs.get(snapshot.db, "")


def current(snapshot: Snapshot, state: State) -> State:
    """Return the run that holds the verdict which stands on this one's question."""
    return (snapshot.thread(state.thread).about(state).current or state) if state.end else state


def channel_names(snapshot: Snapshot) -> dict[str, str]:
    """Return the names of the channels that have had a debate, by id."""
    return {channel: name for channel, name in preferences.every(snapshot.db, "channel").items() if name}


def spellings(snapshot: Snapshot, channel: str) -> list[str]:
    """List the ways a channel may be stored. Until Slack has been asked, a run holds it as it was typed."""
    if not channel:
        return []
    bare = channel.lstrip("#").lower()
    return [
        channel,
        bare,
        f"#{bare}",
        *(key for key, name in channel_names(snapshot).items() if name == bare),
    ]


def read_summary(stored: str) -> RunSummaryJson:
    """Parse a run's stored summary. A field that `Verdict` has gained since takes its default."""
    run = json.loads(stored)
    # A loop's run has neither.
    for verdict in filter(None, (run.get("verdict"), run.get("advice"))):
        verdict.setdefault("doubts", [])
        for name in (name for name in VerdictJson.__annotations__ if name not in verdict):
            default = Verdict.model_fields[name].get_default(call_default_factory=True)
            verdict[name] = to_jsonable_python(default)
    return cast(RunSummaryJson, run)
