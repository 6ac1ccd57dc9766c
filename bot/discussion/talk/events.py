"""The panel's rounds and turns, and who speaks next."""

from typing import Annotated, Literal

from pydantic import JsonValue

from bot.discussion.spec import Person
from bot.discussion.stored import Holds, Kept, Original, Prose, Stored


class Quote(Stored):
    """A passage that a speaker shares: of the result of the tool call `use`, or else of its briefing."""

    use: int = 0
    start: int
    end: int


class RoundStarted(Stored):
    """A round of turns began."""

    type: Literal["round_started"] = "round_started"
    round: int


class TurnStarted(Stored):
    """Opens a call, which later events name by this event's sequence number."""

    type: Literal["turn_started"] = "turn_started"
    speaker: Kept
    extra: bool = False
    """Outside the pattern, to answer people."""
    answers: tuple[Kept, ...] = ()


class TurnCompleted(Stored):
    """A panelist spoke."""

    type: Literal["turn_completed"] = "turn_completed"
    call: int
    text: Prose = ""
    ballot: Kept | None = None
    asks: bool = False
    """The text's last paragraph is a question for the team."""
    approves: bool | None = None
    """The critic's answer in a review."""
    handoff: Kept | None = None
    variables: Annotated[dict[str, JsonValue], Holds.DATA] = {}  # noqa: RUF012
    """Those that it set."""
    toolless: bool = False
    """The speaker has tools, but its model cannot call functions."""
    quotes: tuple[Quote, ...] = ()
    model: Kept | None = None
    repeats: bool = False
    """It says what an earlier turn said, so it is not posted. Its ballot counts."""


class TurnSkipped(Stored):
    """A turn ended with nothing to post."""

    type: Literal["turn_skipped"] = "turn_skipped"
    call: int
    why: Literal["timeout", "error", "unusable", "hook", "cut", "passed", "stood_in"]
    """`unusable` is an error that asking again cannot mend. The last three are nobody's fault: the talk
    moved on, the speaker had nothing to say, or a person spoke in its place."""
    detail: Prose = ""


class PickStarted(Stored):
    """The manager, or a function, was asked who speaks next."""

    type: Literal["pick_started"] = "pick_started"


class Picked(Stored):
    """The next speakers were chosen.

    With no speakers and not done, the pick failed, and whoever has waited longest speaks.
    """

    type: Literal["picked"] = "picked"
    call: int
    speakers: tuple[Kept, ...] = ()
    done: bool = False


class Summarised(Stored):
    """The judge summed up a chat."""

    type: Literal["summarised"] = "summarised"
    call: int
    text: Prose = ""


class ToolRequested(Stored):
    """A speaker asked for a tool.

    Pauses the turn. Later events name the use by this event's sequence number.
    """

    type: Literal["tool_requested"] = "tool_requested"
    call: int
    name: Kept
    read_only: bool
    text: Prose = ""
    """The arguments, as JSON."""


class ToolStarted(Stored):
    """A tool began to run."""

    type: Literal["tool_started"] = "tool_started"
    use: int


class ToolFinished(Stored):
    """A tool returned or failed."""

    type: Literal["tool_finished"] = "tool_finished"
    call: int
    outcome: Literal["done", "failed"]
    text: Original = ""
    child: Kept | None = None
    """The run that it started."""


class ToolInterrupted(Stored):
    """The process died while a tool that changes things was running. It may or may not have worked."""

    type: Literal["tool_interrupted"] = "tool_interrupted"
    call: int


class TurnResumed(Stored):
    """A paused turn went back to its model."""

    type: Literal["turn_resumed"] = "turn_resumed"
    call: int


QuestionKind = Literal["pick", "approval", "input", "handoff", "last_word"]


class QuestionPut(Stored):
    """A question to people, which later events name by this event's sequence number."""

    type: Literal["asked"] = "asked"
    kind: QuestionKind
    speaker: Kept | None = None
    choices: tuple[Kept, ...] = ()
    call: int = 0
    """The turn that waits for it."""
    use: int = 0


class QuestionOpened(Stored):
    """The question is in the thread, so its time runs."""

    type: Literal["ask_opened"] = "ask_opened"
    ask: int
    until: float


class Answered(Stored):
    """A question to people was closed. With no answer, the time ran out. That never approves anything."""

    type: Literal["answered"] = "answered"
    ask: int
    by: Person | None = None
    answer: Kept | None = None


Pause = (
    ToolRequested
    | ToolStarted
    | ToolFinished
    | ToolInterrupted
    | TurnResumed
    | QuestionPut
    | QuestionOpened
    | Answered
)


TalkEvent = (
    RoundStarted | TurnStarted | TurnCompleted | TurnSkipped | PickStarted | Picked | Summarised | Pause
)
