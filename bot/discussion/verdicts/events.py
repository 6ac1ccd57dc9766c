"""The judge's calls, the verdicts that it or a person gives, and what becomes of them."""

from typing import Literal

from bot.discussion.spec import Person
from bot.discussion.stored import Kept, Original, Prose, Reason, Stored
from bot.discussion.verdicts.verdict import Verdict


class ReadingStarted(Stored):
    """The judge was asked what the facts alone show."""

    type: Literal["reading_started"] = "reading_started"


class ReadingCompleted(Stored):
    """The judge gave its first reading. With no text the call failed, and the judge goes without."""

    type: Literal["reading_completed"] = "reading_completed"
    call: int
    text: Prose = ""


class JudgeStarted(Stored):
    """The judge was asked for its verdict."""

    type: Literal["judge_started"] = "judge_started"


class JudgeDismissed(Stored):
    """The judge's call was given up, and its answer will not be used."""

    type: Literal["judge_dismissed"] = "judge_dismissed"
    call: int
    was_slow: bool = False
    """It ran out of time with its brief."""


class Advised(Stored):
    """The judge's view, where a named person decides."""

    type: Literal["advised"] = "advised"
    verdict: Verdict


class Ruled(Stored):
    """A verdict was harvested, from the judge or from `by`."""

    type: Literal["verdict"] = "verdict"
    verdict: Verdict
    by: Person | None = None
    adopts_advice: bool = False
    at: float | None = None
    """When an imported decision was made."""


class Upheld(Stored):
    """A follow-up came to the decision that the run `run` has already, whose verdict stays as it is."""

    type: Literal["upheld"] = "upheld"
    run: Kept
    verdict: Verdict


class Recorded(Stored):
    """People gave a decision to put on record. It is ruled once its channel, if it has one, is found."""

    type: Literal["recorded"] = "recorded"
    verdict: Verdict
    by: Person | None
    """Nobody, for an imported record that is only proposed."""
    at: float | None = None
    supersedes: Kept | None = None


class Reopened(Stored):
    """Someone asked for another round."""

    type: Literal["reopened"] = "reopened"
    by: Person


class Voted(Stored):
    """A person backed an option, or several."""

    type: Literal["voted"] = "voted"
    by: Person
    option: Kept
    also: tuple[Kept, ...] = ()
    """Their further choices; in a ranking, from second to last."""
    voter: Kept | None = None
    """Where `by` is anonymous, whose earlier vote this replaces. Nothing shows it."""

    @property
    def key(self) -> str:
        return self.voter or self.by.id

    @property
    def choices(self) -> tuple[str, ...]:
        return (self.option, *self.also)


class Accepted(Stored):
    """A person made the judge's verdict the decision."""

    type: Literal["accepted"] = "accepted"
    by: Person


class Confirmed(Stored):
    """A person pressed Confirm under the proposal in the message `key`."""

    type: Literal["confirmed"] = "confirmed"
    by: Person
    key: Kept


class FactsEdited(Stored):
    """The words of these facts were edited after the run's verdict was given."""

    type: Literal["facts_edited"] = "facts_edited"
    numbers: tuple[int, ...]


class Overridden(Stored):
    """A person replaced the verdict with their own."""

    type: Literal["overridden"] = "overridden"
    by: Person
    verdict: Verdict


class Reworded(Stored):
    """A person edited the reason in their result."""

    type: Literal["reworded"] = "reworded"
    by: Person
    verdict: Verdict


class PlanKept(Stored):
    """The verdict took over the next steps and the review date of the like one that it replaced."""

    type: Literal["plan_kept"] = "plan_kept"
    steps: tuple[tuple[Prose, Kept | None, bool, Kept | None, float | None], ...]
    """The fields of each `ActionItem`."""
    date: Kept | None = None
    due: float | None = None


class Superseded(Stored):
    """A later run replaced this one's verdict. An imported record may not say which."""

    type: Literal["superseded"] = "superseded"
    by_run: Kept
    decision: Prose
    link: Kept | None = None
    """To that run's thread, if it is another."""


class Restored(Stored):
    """The decision that had replaced this one was removed, so this one stands again."""

    type: Literal["restored"] = "restored"
    by: Person | None


class Removed(Stored):
    """The run's verdicts were taken off the log. With nobody given, it was the operator."""

    type: Literal["removed"] = "removed"
    by: Person | None
    was_announced: bool = False
    """A webhook may have told of it."""


class Supersedes(Stored):
    """This decision replaced that of another debate or record."""

    type: Literal["supersedes"] = "supersedes"
    by: Person | None
    run: Kept
    link: Kept | None


class Reimported(Stored):
    """The file of an imported decision has changed."""

    type: Literal["reimported"] = "reimported"
    topic: Original
    recorded: Recorded
    is_superseded: bool
    unlinked: tuple[Kept, ...] = ()
    """The decisions that it no longer replaces."""


class Assigned(Stored):
    """Gives a next step its owner. A step one past the last is a new one."""

    type: Literal["assigned"] = "assigned"
    by: Person
    step: int
    owner: Kept | None
    step_text: Prose
    done: bool = False
    due: Kept | None = None
    remind_at: float | None = None


class StepReminded(Stored):
    """A next step fell due, and its owner was reminded."""

    type: Literal["step_reminded"] = "step_reminded"
    step: int


class ReviewSet(Stored):
    """A date was set, or cleared, on which to look at the decision again."""

    type: Literal["review_set"] = "review_set"
    by: Person
    date: Kept | None
    due: float | None


class ReviewAsked(Stored):
    """The review date came, and the thread was asked."""

    type: Literal["review_asked"] = "review_asked"


class Reaffirmed(Stored):
    """At its review, a person said whether the decision has held."""

    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person
    held: bool = True
    reason: Reason = ""


Judging = (
    ReadingStarted | ReadingCompleted | JudgeStarted | JudgeDismissed | Advised | Ruled | Upheld | Recorded
)
SignOff = (
    Reopened
    | Voted
    | Accepted
    | Confirmed
    | FactsEdited
    | Overridden
    | Reworded
    | PlanKept
    | Superseded
    | Restored
    | Removed
    | Supersedes
    | Reimported
    | Assigned
    | StepReminded
    | ReviewSet
    | ReviewAsked
    | Reaffirmed
)
VerdictEvent = Judging | SignOff
