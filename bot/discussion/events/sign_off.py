"""What becomes of a verdict. These may follow the run's end."""

from typing import Literal

from bot.discussion.events.judging import Recorded
from bot.discussion.record import Record
from bot.discussion.spec import Person
from bot.discussion.verdict import Verdict


class Reopened(Record):
    """Someone asked for another round."""

    type: Literal["reopened"] = "reopened"
    by: Person


class Voted(Record):
    """A person backed an option, or several."""

    type: Literal["voted"] = "voted"
    by: Person
    option: str
    also: tuple[str, ...] = ()
    """Their further choices; in a ranking, from second to last."""
    voter: str | None = None
    """Where `by` is anonymous, whose earlier vote this replaces. Nothing shows it."""

    @property
    def key(self) -> str:
        return self.voter or self.by.id

    @property
    def choices(self) -> tuple[str, ...]:
        return (self.option, *self.also)


class Accepted(Record):
    """A person made the judge's verdict the decision."""

    type: Literal["accepted"] = "accepted"
    by: Person


class Confirmed(Record):
    """A person pressed Confirm under the proposal in the message `key`."""

    type: Literal["confirmed"] = "confirmed"
    by: Person
    key: str


class FactsEdited(Record):
    """The words of these facts were edited after the run's verdict was given."""

    type: Literal["facts_edited"] = "facts_edited"
    numbers: tuple[int, ...]


class Overridden(Record):
    """A person replaced the verdict with their own."""

    type: Literal["overridden"] = "overridden"
    by: Person
    verdict: Verdict


class Reworded(Record):
    """A person edited the reason in their result."""

    type: Literal["reworded"] = "reworded"
    by: Person
    verdict: Verdict


class PlanKept(Record):
    """The verdict took over the next steps and the review date of the like one that it replaced."""

    type: Literal["plan_kept"] = "plan_kept"
    steps: tuple[tuple[str, str | None, bool, str | None, float | None], ...]
    """The fields of each `ActionItem`."""
    date: str | None = None
    due: float | None = None


class Superseded(Record):
    """A later run replaced this one's verdict. An imported record may not say which."""

    type: Literal["superseded"] = "superseded"
    by_run: str
    decision: str
    link: str | None = None
    """To that run's thread, if it is another."""


class Restored(Record):
    """The decision that had replaced this one was removed, so this one stands again."""

    type: Literal["restored"] = "restored"
    by: Person | None


class Removed(Record):
    """The run's verdicts were taken off the log. With nobody given, it was the operator."""

    type: Literal["removed"] = "removed"
    by: Person | None
    was_announced: bool = False
    """A webhook may have told of it."""


class Supersedes(Record):
    """This decision replaced that of another debate or record."""

    type: Literal["supersedes"] = "supersedes"
    by: Person | None
    run: str
    link: str | None


class Reimported(Record):
    """The file of an imported decision has changed."""

    type: Literal["reimported"] = "reimported"
    topic: str
    recorded: Recorded
    is_superseded: bool


class Assigned(Record):
    """Gives a next step its owner. A step one past the last is a new one."""

    type: Literal["assigned"] = "assigned"
    by: Person
    step: int
    owner: str | None
    step_text: str
    done: bool = False
    due: str | None = None
    remind_at: float | None = None


class StepReminded(Record):
    """A next step fell due, and its owner was reminded."""

    type: Literal["step_reminded"] = "step_reminded"
    step: int


class ReviewSet(Record):
    """A date was set, or cleared, on which to look at the decision again."""

    type: Literal["review_set"] = "review_set"
    by: Person
    date: str | None
    due: float | None


class ReviewAsked(Record):
    """The review date came, and the thread was asked."""

    type: Literal["review_asked"] = "review_asked"


class Reaffirmed(Record):
    """At its review, a person said whether the decision has held."""

    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person
    held: bool = True
    reason: str = ""
