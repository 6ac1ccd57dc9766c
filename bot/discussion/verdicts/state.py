"""What a run's state holds of its verdicts: who gave each, its next steps, and its history."""

from dataclasses import dataclass, field

from bot.discussion.events import (
    Reaffirmed,
    Recorded,
    Removed,
    Upheld,
    Voted,
)
from bot.discussion.run import Call, Run
from bot.discussion.spec import Person
from bot.discussion.verdicts.verdict import Verdict


@dataclass(frozen=True, slots=True)
class ActionItem:
    """A verdict's next step, and who owns it."""

    text: str
    owner: str | None = None
    done: bool = False
    due: str | None = None
    remind_at: float | None = field(default=None, compare=False)
    """Until its one reminder has gone."""


@dataclass(frozen=True, slots=True)
class Ruling:
    """A verdict, and what has become of it."""

    verdict: Verdict
    at: float
    by: Person | None = None
    """Who made or accepted it; nobody while it is only recommended."""
    accepted: bool = False
    advisory: bool = False
    superseded: bool = False
    steps: tuple[ActionItem, ...] = ()


@dataclass(frozen=True, slots=True)
class Reading:
    """The judge's first reading of the facts alone, and the events at which it began and ended."""

    began: int
    seq: int
    text: str


@dataclass
class VerdictState(Run):
    """The votes, the verdicts, and what became of them."""

    readings: list[Reading] = field(default_factory=list)
    votes: dict[str, Voted] = field(default_factory=dict)
    recorded: Recorded | None = None
    judge_restarts: int = 0
    judge_began: int = 0
    judge_was_slow: bool = False
    """It ran out of time once, and is now asked for its verdict alone."""
    same_as: dict[str, str] = field(default_factory=dict)
    """For each label that turned out to be another name for an option, that option."""
    plans: set[str] = field(default_factory=set)
    """The options that the judge added."""
    early_votes: set[str] = field(default_factory=set)
    """The keys of the votes that were cast before anyone could see its last plan."""
    advised: int = 0
    """When the judge began the advice that stands."""
    verdicts: list[Ruling] = field(default_factory=list)
    upheld: Upheld | None = None
    """In a follow-up that left the verdict before it as it was."""
    confirmed: dict[str, Person] = field(default_factory=dict)
    """Who confirmed each proposal, by its message's key."""
    edited_facts: set[int] = field(default_factory=set)
    """The numbers of those whose words have changed since the verdict."""
    review_date: str | None = None
    review_due: float | None = None
    review_open: bool = False
    review: tuple[Reaffirmed, float] | None = None
    """The last answer to whether the decision held, and its time."""
    supersedes: dict[str, str | None] = field(default_factory=dict)
    """The other decisions that it replaced, each with its link."""
    superseded_by: str | None = None
    successor_link: str | None = None
    shelved_review: tuple[str | None, float | None] = (None, None)
    """The review's date and time when the decision was superseded, in case it comes to stand again."""
    removed: Removed | None = None

    @property
    def is_imported(self) -> bool:
        return bool(self.recorded and self.recorded.verdict.document)

    @property
    def due_steps(self) -> dict[int, float]:
        """When the owner of each open next step is to be reminded."""
        ruling = self.current_verdict
        steps = enumerate(ruling.steps if ruling and not ruling.superseded else ())
        return {
            index: step.remind_at for index, step in steps if step.remind_at and step.owner and not step.done
        }

    @property
    def current_verdict(self) -> Ruling | None:
        return self.verdicts[-1] if self.verdicts and not self.verdicts[-1].advisory else None

    @property
    def advice(self) -> Ruling | None:
        return self.verdicts[-1] if self.verdicts and self.verdicts[-1].advisory else None

    @property
    def judging(self) -> Call | None:
        return next((call for call in self.calls.values() if call.kind == "judge"), None)
