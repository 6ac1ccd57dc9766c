"""Find the runs and decisions that a person in Slack may see.

Slack cannot be asked about every channel for every search. So a query runs first, and Slack is then asked
about the channels that its answer draws on. If the person may not read one, the query runs again without it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from bot.discussion.premises.doubts import Doubt, every_doubt
from bot.discussion.premises.events import Doubted
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.usage import Usage
from bot.eventlog.log import EventLog
from bot.eventlog.snapshot import Snapshot
from bot.premises.doubts import doubts_on
from bot.runs import ledger
from bot.slack.render.home import SHOWN, Home
from bot.slack.workspace import Workspace
from storage import decisions, listing, search
from storage.decisions import WORKSPACE, DecisionRow
from storage.scope import Scope

T = TypeVar("T")

MAX_TRIES = 3
"""After so many answers with something hidden in them, Slack is asked about every channel."""
_FETCHED = SHOWN + 1
"""One more than is shown tells that there are more."""


@dataclass(frozen=True)
class VisibleRuns:
    """Queries that are limited to some channels, and that note the ones they draw on."""

    snapshot: Snapshot
    person: Person
    channels: Sequence[str]
    drawn_on: set[str] = field(default_factory=set)

    def home(self) -> Home:
        """Gather the lists of the person's Home tab."""
        db, me, channels = self.snapshot.db, self.person.id, self.channels
        named = self._load(listing.to_decide(db, channels, _FETCHED, me))
        has_steps = Scope(channels, standings=["decided", "recommended"], owners=[me])
        owned = self._load(row.run_id for row in decisions.latest(db, has_steps, _FETCHED))
        recent = self._noted(decisions.recent(db, channels, SHOWN))
        return Home(
            to_decide=[state for state in named if not (state.verdicts and state.verdicts[-1].superseded)],
            to_accept=self._load(listing.to_accept(db, channels, _FETCHED, me)),
            steps=[
                (s, step)
                for s in owned
                for step in s.verdicts[-1].steps
                if step.owner == me and not step.done
            ],
            running=[
                state
                for state in self.running(4 * _FETCHED)
                if state.spec.named_decider != me and (me in state.participant_ids or not state.spec.standup)
            ],
            recent=recent,
            doubts=self.doubts(recent),
        )

    def running(self, limit: int, starter: str | None = None) -> list[State]:
        return self._load(listing.running(self.snapshot.db, self.channels, limit, starter))

    def ended(self, limit: int) -> list[State]:
        return self._load(listing.ended(self.snapshot.db, self.channels, limit))

    def search(self, query: str, limit: int) -> list[DecisionRow]:
        return self._noted(search.find(self.snapshot.db, query, limit, self.channels))

    def doubts(self, rows: Sequence[DecisionRow]) -> dict[str, list[Doubt]]:
        """Return the doubts on these decisions, by run."""
        return doubts_on(self.snapshot, [row.run_id for row in rows], self._may_read)

    def starting_with(self, prefix: str) -> list[State]:
        """Load up to two debates whose id starts with `prefix`."""
        return self._load(listing.starting_with(self.snapshot.db, self.channels, prefix))

    def spending(self, since: float) -> dict[str, tuple[int, Usage]]:
        """Return each channel's number of debates and its usage."""
        found = ledger.by_channel(self.snapshot, self.channels, since)
        self.drawn_on.update(found)
        return found

    def _load(self, ids: Iterable[str]) -> list[State]:
        states = [self.snapshot.load(run_id) for run_id in ids]
        self.drawn_on.update(self.snapshot.row(state.id).channel for state in states)
        for state in states:
            state.readable = {one.news.channel for one in every_doubt(state) if self._may_read(one.news)}
        return states

    def _may_read(self, news: Doubted) -> bool:
        if is_seen := news.channel in self.channels:
            self.drawn_on.add(news.channel)
        return is_seen

    def _noted(self, rows: list[DecisionRow]) -> list[DecisionRow]:
        self.drawn_on.update(row.channel for row in rows)
        return rows


async def read_visible(
    log: EventLog, workspace: Workspace, user: str, query: Callable[[VisibleRuns], T]
) -> T:
    """Return the answer of `query` over what a person may see now. Raises SlackError if Slack won't say."""
    person = await workspace.people.checked(user, max_age=0)
    channels, allowed, tries = set(await log.db.read(listing.channels)), set[str](), 0
    if not (person.guest or person.outsider):
        channels, allowed = channels | {WORKSPACE}, {WORKSPACE}

    def run_query(among: list[str], snapshot: Snapshot) -> tuple[T, set[str]]:
        runs = VisibleRuns(snapshot, person, among)
        return query(runs), runs.drawn_on

    while True:
        answer, drawn_on = await log.read(partial(run_query, sorted(channels)))
        if drawn_on <= allowed:
            return answer
        unsure = (drawn_on if (tries := tries + 1) <= MAX_TRIES else channels) - allowed
        allowed |= await workspace.visible(person, unsure)
        if drawn_on <= allowed:
            return answer
        channels -= unsure - allowed
