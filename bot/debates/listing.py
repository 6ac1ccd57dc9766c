"""Find runs and decisions for the operator, who may see them all. `visible_runs` serves people in Slack."""

import re
from collections.abc import AsyncIterator, Sequence
from datetime import UTC, date, datetime, time, tzinfo
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from bot.decisions.records import DecisionJson, read_summary, records
from bot.discussion.report import fact_report
from bot.discussion.run_json import Status
from bot.discussion.state import State
from bot.errors import Missing
from bot.eventlog.codec import KIND
from bot.eventlog.log import EventLog
from bot.eventlog.snapshot import Snapshot
from storage import decisions, listing, posts, preferences, runs, search
from storage.decisions import DecisionRow
from storage.runs import LIVE, RunRow
from storage.search.index import WINDOW

MAX_WORDS = 10
EXPORT_PAGE = 100
"""The runs of a page are in memory together, with their context."""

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


# A search of the decision log.
class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    query: str = Field("", max_length=500, description="Words to look for. Without any, the newest.")
    channel: str = Field("", max_length=200, description="A Slack channel's id or name.")
    facts: bool = Field(False, description="Add each decision's fact sheet, which `rests_on` refers to.")
    limit: int = Field(20, ge=1, le=1000)
    cursor: str = Field("", pattern=r"^[0-9]{0,18}$", description="The `next` of the page before.")


class DecisionsJson(TypedDict):
    """A page of the decision log."""

    decisions: list[DecisionJson]
    next: str | None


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


def decisions_page(snapshot: Snapshot, wanted: Search) -> DecisionsJson:
    """Return a page of the decisions that match, or with no query of the newest."""
    limit, cursor = wanted.limit, int(wanted.cursor) if wanted.cursor else None
    channels = spellings(snapshot, wanted.channel.strip())
    if wanted.query.strip():
        # Matches are in order of rank, so here a cursor counts those already shown.
        skipped = min(cursor or 0, WINDOW)
        most = min(skipped + limit + 1, WINDOW)
        rows = search.find(snapshot.db, wanted.query, most, channels or None)[skipped:]
        following = str(skipped + limit) if len(rows) > limit else None
    else:
        rows = decisions.numbered(
            snapshot.db, listing.newest_decisions(snapshot.db, limit + 1, cursor, channels)
        )
        following = str(rows[limit - 1].number) if len(rows) > limit else None
    return {"decisions": as_records(snapshot, rows[:limit], facts=wanted.facts), "next": following}


async def every_decision(log: EventLog) -> AsyncIterator[DecisionJson]:
    """Yield every decision with its facts, oldest first."""
    last = 0
    while found := await log.read(partial(_decisions_after, last)):
        for record in found.values():
            yield record
        last = max(found)


def _decisions_after(number: int, snapshot: Snapshot) -> dict[int, DecisionJson]:
    rows = decisions.after(snapshot.db, number, EXPORT_PAGE)
    return dict(zip((row.number for row in rows), as_records(snapshot, rows, facts=True), strict=True))


def as_records(snapshot: Snapshot, rows: Sequence[DecisionRow], *, facts: bool) -> list[DecisionJson]:
    """Return rows of the log as JSON. `facts` is slower, since their words are looked up in each run."""
    found = records(snapshot.db, rows)
    for record in found if facts else ():
        state = snapshot.load(record["id"])
        record["facts"] = [fact_report(fact) for fact in snapshot.facts(state)]
        if document := state.verdicts[-1].verdict.document:
            record["document"] = document
    return found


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
