"""A run's state. `fold` builds it from events, but for `usage`, `thread_ts` and `readable`."""

from dataclasses import dataclass
from typing import Literal

from bot.discussion.asking.collection import Collection
from bot.discussion.asking.state import AskingState
from bot.discussion.blockers.state import BlockerState
from bot.discussion.facts.state import FactState, Reply
from bot.discussion.premises.state import PremiseState
from bot.discussion.run import Call
from bot.discussion.spec import Person
from bot.discussion.talk.state import TalkState, Turn
from bot.discussion.verdicts.state import VerdictState

Phase = Literal["queued", "collecting", "talking", "floor", "judging", "advised", "ended"]


WAITING_PHASES = ("collecting", "floor", "advised")
"""Those in which the run waits for people."""


@dataclass(frozen=True)
class World:
    """The facts from outside a run that its next step depends on."""

    now: float
    caught_up: bool = True
    """False while the thread may hold messages that the log lacks."""
    day_cap: str | None = None
    """Says which daily cap has been reached, if any."""


@dataclass
class State(TalkState, FactState, AskingState, BlockerState, VerdictState, PremiseState):
    """Everything known about one run. It is never stored, so its fields may change freely."""

    def copy(self) -> "State":
        return State(
            **{name: value.copy() if type(value) in _MUTABLE else value for name, value in vars(self).items()}
        )

    @property
    def phase(self) -> Phase:
        if self.end:
            return "ended"
        if not self.started:
            return "queued"
        if self.collecting:
            return "collecting"
        if self.advice:
            return "advised"
        return "floor" if self.floor == "open" else "judging" if self.judging else "talking"

    @property
    def status(self) -> str:
        if self.end:
            return self.end.type
        if not self.started:
            return "queued"
        return "waiting" if self.waiting else "running"

    @property
    def waiting(self) -> bool:
        awaited = self.phase in WAITING_PHASES or self.open_questions
        return bool((awaited or not self.spec.panelists) and not self.end)

    @property
    def ended_with_digest(self) -> bool:
        """It is a standup with nothing to decide, and has done all that it was for."""
        return self.spec.kind == "digest" and self.status == "completed"

    @property
    def people(self) -> dict[str, Person]:
        """Those who are known by name, by id."""
        known = (*self.participants, *(reply.message.author for reply in self.replies.values()))
        return {person.id: person for person in known if person.kind == "person"}

    @property
    def listed(self) -> bool:
        """Overheard talk, a command that was refused in private and a removed record are not debates."""
        if self.spec.task or (self.removed and self.spec.is_record):
            return False
        return self.started or not (self.origin.overheard or (self.end and self.origin.starter))

    @property
    def failed_before_posting(self) -> bool:
        """It ended before anything worth a thread happened, so only its starter is told."""
        if self.end is None or self.origin.starter is None or self.origin.card or self.spec.task:
            return False
        unusable = self.end.type == "failed" and any(skip.why == "unusable" for skip in self.skips)
        return not self.started or (unusable and not self.turns and not self.input_count)

    @property
    def reading(self) -> str | None:
        """The judge's reading of the facts as they are now, if it has made one."""
        return next((one.text for one in self.readings if one.began > self.sheet_changed), None)

    @property
    def may_pass_on_question(self) -> bool:
        """Someone may be asked the verdict's question. Not if anonymous: it could tell who said what."""
        is_open = self.verdicts and not (self.verdicts[-1].by or self.verdicts[-1].superseded)
        return bool(is_open and self.spec.kind == "debate" and not self.spec.anonymous)

    def question_in(self, collection: Collection) -> str:
        """Return the verdict's question that a collection puts."""
        return self.verdicts[int(collection.opened.ref or 0)].verdict.question

    def asked_of(self, verdict: int) -> str | None:
        """Return who has answered that verdict's question, or is being asked it."""
        for one in self.collections.values():
            is_its_own = one.traits.follows_verdict and int(one.opened.ref or 0) == verdict
            if is_its_own and (one.answered or (one.is_open and not one.excused)):
                return one.opened.invitees[0].user
        return None

    def talk(self) -> list[Turn | Reply]:
        said: list[Turn | Reply] = [*self.turns, *self.replies.values()]
        return sorted(said, key=lambda entry: entry.seq)

    def seen_by(self, call: Call) -> list[Turn | Reply]:
        """Turns that ended after the call began are left out, so a resumed round is as blind as any."""
        return [entry for entry in self.talk() if isinstance(entry, Reply) or entry.seq < call.id]


_MUTABLE = frozenset({list, dict, set})
