"""Who is away, the reading of answers, and the end of the wait. A collection has events of its own."""

from typing import Literal

from bot.discussion.asking import collection
from bot.discussion.stored import Kept, Stored


class Excused(Stored):
    """A participant is away from a standup, or back."""

    type: Literal["excused"] = "excused"
    user: Kept
    away: bool


class Collected(Stored):
    """The run has stopped waiting for updates or answers, and has those that came."""

    type: Literal["collected"] = "collected"
    withheld: bool = False
    """There were too few to stay anonymous, so they stay sealed."""


class AnswerReadStarted(Stored):
    """A model was asked what one person's direct message means, or what in their update is a blocker."""

    type: Literal["answer_read_started"] = "answer_read_started"
    kind: Literal["stance", "blockers"]
    user: Kept


class StanceRead(Stored):
    """The reading of a direct message was called off. In format 0002, this held its outcome."""

    type: Literal["stance_read"] = "stance_read"
    call: int
    choices: tuple[Kept, ...] = ()


class Recounted(Stored):
    """A private answer that is out was edited or deleted, and now backs other options."""

    type: Literal["recounted"] = "recounted"
    keys: tuple[Kept, ...]
    backs: tuple[Kept, ...]
    voter: Kept | None
    """Whose vote goes, unless they have voted in the thread since. Nothing shows it."""


class AnswersTakenBack(Stored):
    """Too few of the anonymous answers that were out are left, so none is shown any longer."""

    type: Literal["answers_taken_back"] = "answers_taken_back"


Late = AnswerReadStarted | StanceRead | Recounted | AnswersTakenBack | collection.Event
"""These may follow a run's end."""
AskingEvent = Excused | Collected | Late
