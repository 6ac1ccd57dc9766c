"""Find the runs and decisions that a person in Slack may see."""

from collections.abc import Iterable
from dataclasses import dataclass

from bot.discussion.state import State
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.slack.directory import Viewer
from bot.slack.render.home import SHOWN, Home
from storage import decisions, listing, search
from storage.decisions import DecisionRow

_FETCHED = SHOWN + 1
"""One more than is shown tells that there are more."""


@dataclass(frozen=True)
class VisibleRuns:
    """Queries that are limited to one viewer's channels."""

    snapshot: Snapshot
    viewer: Viewer

    def home(self) -> Home:
        """Gather the lists of the viewer's Home tab."""
        db, me, channels = self.snapshot.db, self.viewer.person.id, list(self.viewer.channels)
        named = self._load(listing.to_decide(db, channels, _FETCHED, me))
        owned = self._load(row.run_id for row in decisions.with_steps_of(db, me, channels, _FETCHED))
        return Home(
            to_decide=[state for state in named if not (state.verdicts and state.verdicts[-1].superseded)],
            to_accept=self._load(listing.to_accept(db, channels, _FETCHED, me)),
            steps=[
                (s, step)
                for s in owned
                for step in s.verdicts[-1].steps
                if step.owner == me and not step.done
            ],
            running=[state for state in self.running(2 * _FETCHED) if state.spec.named_decider != me],
            recent=decisions.recent(db, channels, SHOWN),
        )

    def running(self, limit: int, starter: str | None = None) -> list[State]:
        return self._load(listing.running(self.snapshot.db, list(self.viewer.channels), limit, starter))

    def ended(self, limit: int) -> list[State]:
        return self._load(listing.ended(self.snapshot.db, list(self.viewer.channels), limit))

    def search(self, query: str, limit: int) -> list[DecisionRow]:
        return search.find(self.snapshot.db, query, limit, self.viewer.channels)

    def find(self, given: str) -> State:
        """Load a debate by the start of its id. One out of sight is refused as if it did not exist."""
        prefix = given.strip("`'\"“”‘’*_.,#<> ").lower()
        found = listing.starting_with(self.snapshot.db, list(self.viewer.channels), prefix) if prefix else []
        if len(found) > 1:
            raise Refusal(f"Several debates have an id that starts with `{prefix}`. Give more of it.")
        if not found:
            raise Refusal(f"I can't find a debate with the id `{prefix[:40]}`. `/moot list` shows the ids.")
        return self.snapshot.load(found[0])

    def _load(self, ids: Iterable[str]) -> list[State]:
        return [self.snapshot.load(run_id) for run_id in ids]
