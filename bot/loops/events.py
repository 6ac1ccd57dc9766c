"""The events of a loop's run. As in a discussion, `text` is stored apart so that it can be erased."""

from typing import Annotated, Literal

from pydantic import Field

from bot.discussion.loop_outcomes import Corrected as Corrected
from bot.discussion.loop_outcomes import Ended as Ended
from bot.discussion.loop_outcomes import Finished as Finished
from bot.discussion.loop_outcomes import Objected as Objected
from bot.discussion.loop_outcomes import Outcome
from bot.discussion.loop_outcomes import Postponed as Postponed
from bot.discussion.spec import Person
from bot.discussion.stored import Holds, Kept, Prose, Stored
from bot.loops.definition.loop import Loop, Value

VERSION = 1

Matter = Literal["gate", "budget", "webhook"]
Answer = Literal["approve", "reject", "revise", "arrived"]


class Queued(Stored):
    """The run was requested. This is always its first event."""

    type: Literal["queued"] = "queued"
    loop: Annotated[Loop, Holds.KEPT]
    """Bound to its inputs."""
    version: int
    inputs: Annotated[dict[str, Value], Holds.BRIEFING]
    start: Kept
    starter: Kept | None = None
    channel: Kept | None = None
    """Where its starter typed the command."""
    depth: int = 0


class Started(Stored):
    """The run left the queue."""

    type: Literal["started"] = "started"


class Located(Stored):
    """A question's channel was found, and the root of its thread if it names a message."""

    type: Literal["located"] = "located"
    node: Kept
    channel: Kept
    name: Kept
    thread_ts: Kept | None = None


class Delegated(Stored):
    """A child run was started to do this step."""

    type: Literal["delegated"] = "delegated"
    node: Kept
    run: Kept


class Passed(Stored):
    """One criterion of a gate was met."""

    type: Literal["passed"] = "passed"
    node: Kept
    criterion: Kept
    by: Person | None = None
    text: Prose = ""
    """A judge's evidence."""


class Revised(Stored):
    """The gate `node` has the question `ask` asked again."""

    type: Literal["revised"] = "revised"
    node: Kept
    ask: Kept


class Asked(Stored):
    """People were asked to approve a gate, more budget, or another try of a webhook."""

    type: Literal["asked"] = "asked"
    node: Kept
    matter: Matter
    criterion: Kept = ""
    text: Prose = ""
    choices: tuple[Answer, ...]
    approvers: tuple[Kept, ...] = ()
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
    node: Kept


Approval = Asked | Opened | Answered | Granted
Event = Queued | Started | Located | Delegated | Passed | Revised | Sending | Approval | Outcome
TaggedEvent = Annotated[Event, Field(discriminator="type")]
