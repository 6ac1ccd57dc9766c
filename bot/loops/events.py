"""The events of a loop's run. As in a discussion, `text` is stored apart so that it can be erased."""

from typing import Annotated, Any, Literal

from pydantic import Field

from bot.discussion.spec import Person
from bot.discussion.stored import Stored
from bot.loops.definition.loop import Final, Loop, Value

VERSION = 1

Matter = Literal["gate", "budget", "webhook"]
Answer = Literal["approve", "reject", "revise", "arrived"]


class Queued(Stored):
    """The run was requested. This is always its first event."""

    type: Literal["queued"] = "queued"
    loop: Loop
    """Bound to its inputs."""
    version: int
    inputs: dict[str, Value]
    start: str
    starter: str | None = None
    channel: str | None = None
    """Where its starter typed the command."""
    depth: int = 0


class Started(Stored):
    """The run left the queue."""

    type: Literal["started"] = "started"


class Located(Stored):
    """A question's channel was found, and the root of its thread if it names a message."""

    type: Literal["located"] = "located"
    node: str
    channel: str
    name: str
    thread_ts: str | None = None


class Delegated(Stored):
    """A child run was started to do this step."""

    type: Literal["delegated"] = "delegated"
    node: str
    run: str


class Passed(Stored):
    """One criterion of a gate was met."""

    type: Literal["passed"] = "passed"
    node: str
    criterion: str
    by: Person | None = None
    text: str = ""
    """A judge's evidence."""


class Objected(Stored):
    """One criterion of a gate raised blocking issues."""

    type: Literal["objected"] = "objected"
    node: str
    criterion: str
    issues: dict[str, str]
    by: Person | None = None


class Revised(Stored):
    """The gate `node` has the question `ask` asked again."""

    type: Literal["revised"] = "revised"
    node: str
    ask: str


class Corrected(Stored):
    """A person overrode a question's result before it was acted on."""

    type: Literal["corrected"] = "corrected"
    node: str
    output: dict[str, Any]
    by: Person | None


class Asked(Stored):
    """People were asked to approve a gate, more budget, or another try of a webhook."""

    type: Literal["asked"] = "asked"
    node: str
    matter: Matter
    criterion: str = ""
    text: str = ""
    choices: tuple[Answer, ...]
    approvers: tuple[str, ...] = ()
    window: float


class Opened(Stored):
    """The question to people is in the thread, so its time runs."""

    type: Literal["opened"] = "opened"
    until: float


class Answered(Stored):
    """A person pressed one of the approval's buttons."""

    type: Literal["answered"] = "answered"
    by: Person
    answer: Answer


class Granted(Stored):
    """The budget starts again from here."""

    type: Literal["granted"] = "granted"
    tokens: int


class Sending(Stored):
    """Stored before a webhook's request leaves, so that a crash leaves a trace."""

    type: Literal["sending"] = "sending"
    node: str


class Postponed(Stored):
    """A webhook failed, and is tried again at `until`."""

    type: Literal["postponed"] = "postponed"
    node: str
    reason: str
    until: float


class Finished(Stored):
    """A node produced its output."""

    type: Literal["finished"] = "finished"
    node: str
    output: Any = None
    by: Person | None = None
    """Who gave the result, unless it was the judge."""
    text: str = ""
    """What an agent said, which joins its output."""


class Ended(Stored):
    """The run reached a final state."""

    type: Final
    error: str | None = None


Event = (
    Queued
    | Started
    | Located
    | Delegated
    | Passed
    | Objected
    | Revised
    | Corrected
    | Asked
    | Opened
    | Answered
    | Granted
    | Sending
    | Postponed
    | Finished
    | Ended
)
TaggedEvent = Annotated[Event, Field(discriminator="type")]
