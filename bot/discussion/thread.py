"""The runs that share a thread."""

from dataclasses import dataclass

from bot.discussion.run import HistoryEntry
from bot.discussion.spec import Spec
from bot.discussion.state import State


@dataclass(frozen=True)
class Thread:
    """The runs of one Slack thread, of which at most the last is live."""

    runs: list[State]
    """Oldest first: the listed ones, and the very last whatever it is."""

    def first_on_card(self, run: State) -> State:
        """Return the run that a follow-up goes back to, which has the updates or answers."""
        return next((first for first in self.runs if first.id == run.card), run)

    def listed_on_card(self, run: State) -> list[State]:
        """Return the runs of one debate. A thread may hold several, each with follow-ups of its own."""
        return [other for other in self.listed if other.card == run.card] or [run]

    def about(self, run: State) -> "Thread":
        """Return the runs on the same question as `run`. Each question has a decision of its own."""
        questions: list[list[State]] = []
        for later in self.runs:
            joined = [one for one in questions if any(_goes_on(earlier, later) for earlier in one)]
            questions = [one for one in questions if not any(one is other for other in joined)]
            questions.append([*(earlier for one in joined for earlier in one), later])
        own = next((one for one in questions if any(other.card == run.card for other in one)), [])
        ids = {other.id for other in own}
        return Thread([other for other in self.runs if other.id in ids] or [run])

    @property
    def live(self) -> State | None:
        return None if self.runs[-1].end else self.runs[-1]

    @property
    def busy(self) -> bool:
        """Its live run is more than overheard talk, so no other may begin."""
        return bool(self.live and (self.live.listed or self.live.spec.task))

    @property
    def listed(self) -> list[State]:
        return [run for run in self.runs if run.listed]

    @property
    def latest(self) -> State | None:
        return self.listed[-1] if self.listed else None

    @property
    def decided(self) -> State | None:
        """The run that holds a person's decision, if one stands."""
        return next((run for run in self.standing if run.current_verdict and run.current_verdict.by), None)

    @property
    def decisions(self) -> list[HistoryEntry]:
        """Each time that a person decided, accepted or overrode, oldest first."""
        acts = (act for run in self.runs for act in run.history)
        return sorted(
            (a for a in acts if a.action in ("decided", "accepted", "overridden")), key=lambda a: a.at
        )

    @property
    def standing(self) -> list[State]:
        """Runs whose verdict or advice has not been replaced."""
        return [run for run in self.runs if run.verdicts and not run.verdicts[-1].superseded]

    @property
    def current(self) -> State | None:
        """A recommendation does not displace a person's decision until someone accepts it."""
        return self.decided or next((run for run in reversed(self.standing) if run.current_verdict), None)


def takes_up(earlier: State, spec: Spec) -> bool:
    """Tell whether a new run with this spec is on the question of `earlier`.

    A record never is, since its question may be only the thread's first message.
    """
    return not spec.is_record and bool(spec.topic == earlier.spec.topic or spec.loop or earlier.spec.loop)


def _goes_on(earlier: State, later: State) -> bool:
    if earlier.card == later.card or earlier.superseded_by == later.id:
        return True
    return not later.origin.card and takes_up(earlier, later.spec)
