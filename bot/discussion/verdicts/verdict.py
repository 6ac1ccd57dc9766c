"""A harvested result."""

from typing import Any, Literal

from bot.discussion.spec import Precedent
from bot.discussion.stored import Stored


class Verdict(Stored):
    """A decision and its reasons, as the judge, a person or another bot gave it."""

    decision: str
    source: Literal["judge", "person", "bot"]
    decided_by: str
    """The judge's persona id, or a Slack id."""
    recommendation: str = ""
    summary: str = ""
    reasoning: str = ""
    rests_on: tuple[str, ...] = ()
    """The ids of the facts that settle it."""
    would_change: str = ""
    conditions: tuple[str, ...] = ()
    """For `conditional`, its conditions; for `no_consensus`, what would settle it."""
    caveats: tuple[str, ...] = ()
    dissent: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    owners: tuple[str | None, ...] = ()
    """In a standup, a Slack id for each action."""
    blockers: tuple[str, ...] = ()
    """In a standup of format 0001, what the judge quoted from the updates."""
    agreed: str = ""
    split: str = ""
    """What those who were asked agree on, and what they split over."""
    minority: str | None = None
    """The id of the fact that is their minority's best reason."""
    question: str = ""
    question_for: str | None = None
    status: str = ""
    document: str = ""
    """For an imported record, its status as written, and its whole text."""
    tally: dict[str, int] = {}  # noqa: RUF012
    missing: tuple[str, ...] = ()
    relies_on: Precedent | None = None
    contradicts: Precedent | None = None
    payload: dict[str, Any] | None = None
    """For a loop's question, the result as the loop reads it. Without one, the judge's view is no result."""

    @property
    def against_tally(self) -> bool:
        """Some other option had more ballots than the one decided on."""
        return self.tally.get(self.decision, 0) < max(self.tally.values(), default=0)


class ThreadDraft(Stored):
    """What a model takes a thread to have decided, for a person to correct. It is never stored."""

    topic: str = ""
    decision: str = ""
    reasons: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    """Like `reasons`, the ids of passages."""
    steps: tuple[str, ...] = ()
