"""An entry of the record: a decision, an open debate, a next step, a blocker or an update.

An entry is made from the log each time that it is wanted, so its words go when they are erased there.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Protocol, cast

from pydantic import Field
from typing_extensions import TypedDict

from bot.decisions.filters import Kind, known_names
from bot.discussion.blockers import updates
from bot.discussion.blockers.events import checksum
from bot.discussion.report import doubt_report, moment
from bot.discussion.run_json import DoubtJson, Moment, ReviewJson, RunSummaryJson
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.eventlog.codec import KIND
from bot.eventlog.snapshot import Snapshot
from bot.premises.doubts import doubts_on
from bot.runs.listing import channel_names, read_summary
from storage import decisions, listing
from storage.decisions import WORKSPACE, DecisionRow

MOST_FACTS = 20_000
"""Characters of a decision's facts, or of an imported file, that are read."""


class View(Protocol):
    """The record as some readers may see it."""

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def channels(self) -> Collection[str] | None:
        """None for the operator, who may see all."""

    @property
    def drawn_on(self) -> set[str]:
        """The channels that entries have come from."""


@dataclass(frozen=True)
class FixedView:
    """A view whose channels are known beforehand."""

    snapshot: Snapshot
    channels: Collection[str] | None = None
    drawn_on: set[str] = field(default_factory=set)


class EntryJson(TypedDict):
    """A decision, an open debate, a next step, a blocker that is still open, or someone's standup update."""

    id: Annotated[str, Field(description="For a decision, its run's id.")]
    kind: Kind
    run: str
    title: Annotated[str, Field(description="The question, or the standup's name.")]
    text: Annotated[str, Field(description="What was decided or written. For a debate, the judge's advice.")]
    why: str
    by_name: Annotated[str | None, Field(description="Who decided, started or wrote it.")]
    owner: Annotated[str | None, Field(description="Who owns the step, or is to decide the debate.")]
    at: Moment
    due: str | None
    standing: Annotated[
        str | None, Field(description="A decision's own; for the others `open`, `done` or `stalled`.")
    ]
    review: ReviewJson | None
    doubts: list[DoubtJson]
    superseded_by: str | None
    channel: str | None
    channel_name: str | None
    link: str | None


@dataclass(frozen=True)
class Entry:
    """An entry, with what only lookups and models need. The other fields are those of `EntryJson`."""

    id: str
    kind: Kind
    run: str
    title: str
    text: str
    at: str
    channel: str | None
    link: str | None
    channel_name: str | None = None
    why: str = ""
    by_name: str | None = None
    owner: str | None = None
    due: str | None = None
    standing: str | None = None
    review: ReviewJson | None = None
    doubts: list[DoubtJson] = field(default_factory=list)
    """Those whose news the readers may see."""
    superseded_by: str | None = None
    by_id: str | None = None
    owner_id: str | None = None
    detail: str = ""
    """The rest of its words."""

    def json(self) -> EntryJson:
        fields = {name: getattr(self, name) for name in EntryJson.__annotations__}
        return cast(EntryJson, fields | {"channel": None if self.channel == WORKSPACE else self.channel})


class Entries:
    """Makes entries, and none that the view's readers may not see."""

    def __init__(self, view: View) -> None:
        self._view, self._snapshot, self._db = view, view.snapshot, view.snapshot.db
        self._names, self._channels = known_names(view.snapshot), channel_names(view.snapshot)

    def with_ids(self, ids: Collection[str]) -> dict[str, Entry]:
        """Make entries again as they are now. Those that are gone or out of sight are left out."""

        def runs_of(*kinds: str) -> set[str]:
            return {
                run for run, _, rest in (one.partition("/") for one in ids) if rest.split("/")[0] in kinds
            }

        found = [*self.decisions(decisions.of_runs(self._db, runs_of("")))]
        found += self.steps(decisions.of_runs(self._db, runs_of("step")))
        if debates := runs_of("debate"):
            found += self.debates(listing.undecided(self._db, KIND, None, len(debates), debates))
        for state in map(self._snapshot.load, runs_of("update", "blocker")):
            found += [*self.updates(state), *self.blockers(state)]
        return {one.id: one for one in found if one.id in ids}

    def decisions(self, rows: Sequence[DecisionRow]) -> list[Entry]:
        wording = decisions.wording(self._db, [row.number for row in rows], MOST_FACTS)
        doubts = doubts_on(
            self._snapshot, [row.run_id for row in rows], lambda news: self._may_see(news.channel)
        )
        return [
            self._entry(
                "decision",
                run,
                id=row.run_id,
                text=row.decision,
                why=row.why,
                at=moment(row.at),
                channel=row.channel,
                by_name=row.by_name,
                standing=row.standing,
                review=run["verdict"]["review"],
                doubts=[*map(doubt_report, doubts.get(row.run_id, ()))],
                superseded_by=run["verdict"]["superseded_by"],
                detail=_detail(row, *wording[row.number]),
            )
            for row, run in self._with_runs(rows)
            if run["verdict"]
        ]

    def steps(self, rows: Sequence[DecisionRow]) -> list[Entry]:
        """A superseded decision has none, and what only the judge proposed is none until someone owns it."""
        return [
            self._entry(
                "step",
                run,
                id=f"{row.run_id}/step/{index}",
                text=step["text"],
                at=moment(row.at),
                channel=row.channel,
                owner=self._name(step["owner"], run),
                owner_id=step["owner"],
                due=step.get("due"),
                standing="done" if step["done"] else "open",
                detail=f"It follows from the decision: {row.decision}",
            )
            for row, run in self._with_runs([row for row in rows if row.standing != "superseded"])
            for index, step in enumerate(run["verdict"]["actions"] if run["verdict"] else ())
            if step["owner"] or row.standing == "decided"
        ]

    def debates(self, summaries: Iterable[str]) -> list[Entry]:
        return [
            self._entry(
                "debate",
                run,
                id=f"{run['id']}/debate",
                text=run["advice"]["decision"] if run["advice"] else "",
                why=run["advice"]["recommendation"] if run["advice"] else "",
                at=run["created_at"],
                channel=run["channel"],
                by_name=self._name(run["starter"], run),
                by_id=run["starter"],
                owner=self._name(run["decider"], run),
                owner_id=run["decider"],
                standing="stalled" if run["status"] == "stalled" else "open",
                detail=f"Options: {', '.join(run['options'])}" if run["options"] else "",
            )
            for run in map(read_summary, summaries)
            if _is_open_debate(run) and self._may_see(run["channel"])
        ]

    def updates(self, standup: State) -> list[Entry]:
        first = {user: replies[0].sent for user, replies in updates.replies_by_author(standup).items()}
        return [
            self._said("update", standup, one.person.id, one.person, one.text, first[one.person.id])
            for one in (updates.updates(standup) if self._is_posted(standup) else ())
        ]

    def blockers(self, standup: State) -> list[Entry]:
        found = updates.blockers(standup) if self._is_posted(standup) else []
        return [
            self._said("blocker", standup, str(checksum(one.mark)), blocker.owner, one.text, blocker.since)
            for one, blocker in ((one, one.blocker) for one in found)
        ]

    def _may_see(self, channel: str | None) -> bool:
        if self._view.channels is None:
            return True
        if is_seen := channel in self._view.channels:
            self._view.drawn_on.add(str(channel))
        return is_seen

    def _is_posted(self, standup: State) -> bool:
        """Until then, updates that were sent by direct message are sealed."""
        place = standup.place
        return bool(place and standup.collects and standup.thread_ts and self._may_see(place.channel))

    def _with_runs(self, rows: Sequence[DecisionRow]) -> list[tuple[DecisionRow, RunSummaryJson]]:
        rows = [row for row in rows if self._may_see(row.channel)]
        summaries = decisions.summaries(self._db, [row.run_id for row in rows])
        return [(row, read_summary(summaries[row.run_id])) for row in rows]

    def _entry(self, kind: Kind, run: RunSummaryJson, **fields: Any) -> Entry:
        name = self._channels.get(fields["channel"])
        return Entry(
            kind=kind, run=run["id"], title=run["topic"], link=run["link"], channel_name=name, **fields
        )

    def _said(self, kind: Kind, standup: State, key: str, author: Person, text: str, at: float) -> Entry:
        assert standup.spec.standup and standup.place
        return Entry(
            id=f"{standup.id}/{kind}/{key}",
            kind=kind,
            run=standup.id,
            title=standup.spec.standup.name,
            text=text,
            at=moment(at),
            channel=standup.place.channel,
            channel_name=self._channels.get(standup.place.channel),
            link=standup.link,
            by_name=author.name,
            by_id=author.id,
            standing="open" if kind == "blocker" else None,
        )

    def _name(self, user: str | None, run: RunSummaryJson) -> str | None:
        acted = (act["name"] for act in run["history"] if act["by"] == user)
        return (self._names.get(user) or next(acted, user)) if user else None


def _detail(row: DecisionRow, body: str, facts: str) -> str:
    """A record with no channel has facts only if imported. They are then its file, which says it all."""
    return facts if facts and row.channel == WORKSPACE else f"{body}\n{facts}".strip()


def _is_open_debate(run: RunSummaryJson) -> bool:
    is_replaced = run["advice"] and run["advice"]["standing"] == "superseded"
    return not (run["standup"] or run["verdict"] or run["pattern"] == "record" or is_replaced)
