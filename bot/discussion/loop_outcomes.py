"""The events of a loop whose fields may quote a thread. They are here so that erasure can read them."""

from typing import Annotated, Any, Literal

from bot.discussion.spec import Person
from bot.discussion.stored import Holds, Kept, Prose, Reason, Stored

Final = Literal["done", "no-op", "blocked", "failed", "exhausted", "stalled", "cancelled"]


class Objected(Stored):
    """One criterion of a gate raised blocking issues."""

    type: Literal["objected"] = "objected"
    node: Kept
    criterion: Kept
    issues: dict[str, Prose]
    by: Person | None = None


class Corrected(Stored):
    """A person overrode a question's result before it was acted on."""

    type: Literal["corrected"] = "corrected"
    node: Kept
    output: Annotated[dict[str, Any], Holds.DATA]
    by: Person | None


class Postponed(Stored):
    """A webhook failed, and is tried again at `until`."""

    type: Literal["postponed"] = "postponed"
    node: Kept
    reason: Reason
    until: float


class Finished(Stored):
    """A node produced its output."""

    type: Literal["finished"] = "finished"
    node: Kept
    output: Annotated[Any, Holds.DATA] = None
    by: Person | None = None
    """Who gave the result, unless it was the judge."""
    text: Prose = ""
    """What an agent said, which joins its output."""


class Ended(Stored):
    """The run reached a final state."""

    type: Final
    error: Prose | None = None


Outcome = Objected | Corrected | Postponed | Finished | Ended
