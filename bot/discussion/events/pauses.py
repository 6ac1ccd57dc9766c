"""What a turn waits for: tools, and questions to people."""

from typing import Literal

from bot.discussion.record import Record
from bot.discussion.spec import Person


class ToolRequested(Record):
    """A speaker asked for a tool.

    Pauses the turn. Later events name the use by this event's sequence number.
    """

    type: Literal["tool_requested"] = "tool_requested"
    call: int
    name: str
    read_only: bool
    text: str = ""
    """The arguments, as JSON."""


class ToolStarted(Record):
    """A tool began to run."""

    type: Literal["tool_started"] = "tool_started"
    use: int


class ToolFinished(Record):
    """A tool returned or failed."""

    type: Literal["tool_finished"] = "tool_finished"
    call: int
    outcome: Literal["done", "failed"]
    text: str = ""
    child: str | None = None
    """The run that it started."""


class ToolInterrupted(Record):
    """The process died while a tool that changes things was running. It may or may not have worked."""

    type: Literal["tool_interrupted"] = "tool_interrupted"
    call: int


class TurnResumed(Record):
    """A paused turn went back to its model."""

    type: Literal["turn_resumed"] = "turn_resumed"
    call: int


AskKind = Literal["pick", "approval", "input", "handoff", "last_word"]


class Asked(Record):
    """A question to people, which later events name by this event's sequence number."""

    type: Literal["asked"] = "asked"
    kind: AskKind
    speaker: str | None = None
    choices: tuple[str, ...] = ()
    call: int = 0
    """The turn that waits for it."""
    use: int = 0


class AskOpened(Record):
    """The question is in the thread, so its time runs."""

    type: Literal["ask_opened"] = "ask_opened"
    ask: int
    until: float


class Answered(Record):
    """A question to people was closed. With no answer, the time ran out. That never approves anything."""

    type: Literal["answered"] = "answered"
    ask: int
    by: Person | None = None
    answer: str | None = None
