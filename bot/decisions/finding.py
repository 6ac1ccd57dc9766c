"""Searches and lists the decision log for the operator, who may see all of it."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from bot.decisions.filters import Filter, parse_day, zone_named
from bot.decisions.records import DecisionJson, records
from bot.discussion.report import brief_report, fact_report
from bot.discussion.run_json import Standing
from bot.errors import BadField
from bot.eventlog.log import EventLog
from bot.eventlog.snapshot import Snapshot
from storage import decisions, search
from storage.decisions import DecisionRow
from storage.search.index import WINDOW

EXPORT_PAGE = 100
"""The runs of a page are in memory together, with their context."""


# A search of the decision log.
class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    query: str = Field("", max_length=500, description="Words to look for. Without any, the newest.")
    channel: str = Field("", max_length=200, description="A Slack channel's id or name.")
    since: str = Field("", max_length=40, description="Decided on this day or later: `2027-01-31`, or `7d`.")
    until: str = Field("", max_length=40, description="Decided on this day or earlier.")
    standing: Standing | None = None
    person: str = Field("", max_length=200, description="Who decided: a name or a Slack id.")
    owner: str = Field("", max_length=200, description="Who has an open next step in it, likewise.")
    tz: str = Field("", max_length=100, description="The days' time zone, such as `Asia/Tokyo`. Else UTC.")
    facts: bool = Field(False, description="Add each decision's fact sheet, which `rests_on` refers to.")
    limit: int = Field(20, ge=1, le=1000)
    cursor: str = Field("", pattern=r"^[0-9]{0,18}$", description="The `next` of the page before.")

    def filter(self, now: float) -> Filter:
        """Return its conditions, or raise `BadField`."""
        zone = zone_named(self.tz)
        since, until = parse_day("since", self.since, now, zone), parse_day("until", self.until, now, zone)
        if since and until and since > until:
            raise BadField("until", f"The last day, {until}, is before the first, {since}. Swap them.")
        return Filter(self.query, since, until, self.channel, self.person, self.owner, self.standing, zone)


class DecisionsJson(TypedDict):
    """A page of the decision log."""

    decisions: list[DecisionJson]
    next: str | None


def decisions_page(snapshot: Snapshot, wanted: Search) -> DecisionsJson:
    """Return a page of the decisions that match, or with no query of the newest."""
    limit, cursor = wanted.limit, int(wanted.cursor) if wanted.cursor else None
    scope = wanted.filter(snapshot.now).scope(snapshot, None)
    if wanted.query.strip():
        # Matches are in order of rank, so here a cursor counts those already shown.
        skipped = min(cursor or 0, WINDOW)
        most = min(skipped + limit + 1, WINDOW)
        rows = search.find_in(snapshot.db, wanted.query, most, scope)[skipped:]
        following = str(skipped + limit) if len(rows) > limit else None
    else:
        rows = decisions.numbered(snapshot.db, decisions.newest(snapshot.db, scope, limit + 1, cursor))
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
        if brief := brief_report(state, snapshot.history(state)):
            record["brief"] = brief
        if document := state.verdicts[-1].verdict.document:
            record["document"] = document
    return found
