"""The events of a discussion. Every fact about a run is one of these.

Only an event's `type` is stored, not its class's name. The field `text` is stored apart from its event, so
that it can be erased.
"""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from bot.discussion.persona import Persona
from bot.discussion.record import Record
from bot.discussion.spec import Origin, Person, Place, Precedent, Spec
from bot.discussion.verdict import Verdict

VERSION = 1
"""Stored with each event. A change that old events would not survive raises it, and converts them."""

Final = Literal["completed", "no-op", "stalled", "exhausted", "failed", "cancelled"]


class Queued(Record):
    type: Literal["queued"] = "queued"
    spec: Spec
    origin: Origin = Origin()
    text: str = ""
    """Background for the panel."""
    options: tuple[str, ...] = ()
    """In a follow-up, the options that the earlier panel found."""


class Located(Record):
    """The channel was found fit for a debate."""

    type: Literal["located"] = "located"
    place: Place
    precedents: tuple[Precedent, ...] = ()
    zone: str | None = None
    """The decider's time zone."""
    text: str = ""
    """The channel's background."""
    roll: tuple[Person, ...] = ()
    """Who is expected at a standup."""
    away: tuple[str, ...] = ()


class Started(Record):
    type: Literal["started"] = "started"


class RoundStarted(Record):
    type: Literal["round_started"] = "round_started"
    round: int


class TurnStarted(Record):
    """Opens a call, which later events name by this event's sequence number."""

    type: Literal["turn_started"] = "turn_started"
    speaker: str
    extra: bool = False
    """Outside the pattern, to answer people."""
    answers: tuple[str, ...] = ()


class TurnCompleted(Record):
    type: Literal["turn_completed"] = "turn_completed"
    call: int
    text: str = ""
    ballot: str | None = None
    asks: bool = False
    """The text's last paragraph is a question for the team."""
    approves: bool | None = None
    """The critic's answer in a review."""
    handoff: str | None = None
    variables: dict[str, JsonValue] = {}  # noqa: RUF012
    """Those that it set."""
    toolless: bool = False
    """The speaker has tools, but its model cannot call functions."""


class TurnSkipped(Record):
    type: Literal["turn_skipped"] = "turn_skipped"
    call: int
    why: Literal["timeout", "error", "unusable", "hook", "cut", "passed", "stood_in"]
    """`unusable` is an error that asking again cannot mend. The last three are nobody's fault: the talk
    moved on, the speaker had nothing to say, or a person spoke in its place."""
    detail: str = ""


class PickStarted(Record):
    type: Literal["pick_started"] = "pick_started"


class Picked(Record):
    """With no speakers and not done, the pick failed, and whoever has waited longest speaks."""

    type: Literal["picked"] = "picked"
    call: int
    speakers: tuple[str, ...] = ()
    done: bool = False


class Summarised(Record):
    type: Literal["summarised"] = "summarised"
    call: int
    text: str = ""


class Message(Record):
    """A person or another bot spoke. The same key again is an edit."""

    type: Literal["message"] = "message"
    key: str
    author: Person
    text: str = ""
    to: Persona | None = None
    summons: bool = False
    """It mentions the bot."""
    wants_answer: bool = False
    proposal: str | None = None
    """The decision in a result from someone who may not decide."""
    update: bool = False
    """It is part of its author's answer to a standup."""

    @property
    def calls(self) -> bool:
        return self.summons or self.to is not None


class Excused(Record):
    type: Literal["excused"] = "excused"
    user: str
    away: bool


class Collected(Record):
    """A standup has stopped waiting for updates."""

    type: Literal["collected"] = "collected"


class MessageDeleted(Record):
    type: Literal["message_deleted"] = "message_deleted"
    key: str


class DecideNow(Record):
    type: Literal["decide_now"] = "decide_now"
    by: Person


class StopRequested(Record):
    type: Literal["stop_requested"] = "stop_requested"
    by: Person | None = None
    reason: str = ""


class TriageStarted(Record):
    type: Literal["triage_started"] = "triage_started"


class Triaged(Record):
    type: Literal["triaged"] = "triaged"
    call: int
    substantial: bool


class Closed(Record):
    """The thread's decision was made while this run was only listening."""

    type: Literal["closed"] = "closed"


class FloorOpened(Record):
    type: Literal["floor_opened"] = "floor_opened"


class WindowStarted(Record):
    """The invitation to people is in the thread, so their time runs."""

    type: Literal["window_started"] = "window_started"
    until: float
    ts: str | None = None
    """The invitation's."""


class Reminded(Record):
    type: Literal["reminded"] = "reminded"


class Extended(Record):
    type: Literal["extended"] = "extended"
    by: Person
    until: float


class FloorClosed(Record):
    type: Literal["floor_closed"] = "floor_closed"


class JudgeStarted(Record):
    type: Literal["judge_started"] = "judge_started"


class JudgeDismissed(Record):
    """What this call says will not be used."""

    type: Literal["judge_dismissed"] = "judge_dismissed"
    call: int


class Advised(Record):
    """The judge's view, where a named person decides."""

    type: Literal["advised"] = "advised"
    verdict: Verdict


class Ruled(Record):
    type: Literal["verdict"] = "verdict"
    verdict: Verdict
    by: Person | None = None
    adopts_advice: bool = False


class Ended(Record):
    type: Final
    error: str | None = None
    channel_lost: bool = False
    """The channel is archived, or the bot cannot get into it."""


# What a turn waits for: tools, and questions to people.


class ToolRequested(Record):
    """Pauses the turn. Later events name the use by this event's sequence number."""

    type: Literal["tool_requested"] = "tool_requested"
    call: int
    name: str
    read_only: bool
    text: str = ""
    """The arguments, as JSON."""


class ToolStarted(Record):
    type: Literal["tool_started"] = "tool_started"
    use: int


class ToolFinished(Record):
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
    """With no answer, the time ran out. That never approves anything."""

    type: Literal["answered"] = "answered"
    ask: int
    by: Person | None = None
    answer: str | None = None


# What may still happen to a run that has ended.


class Amended(Record):
    """An update that came after its standup had ended."""

    type: Literal["amended"] = "amended"
    key: str
    author: Person
    text: str = ""


class Reopened(Record):
    type: Literal["reopened"] = "reopened"
    by: Person


class Voted(Record):
    type: Literal["voted"] = "voted"
    by: Person
    option: str


class Accepted(Record):
    type: Literal["accepted"] = "accepted"
    by: Person


class Overridden(Record):
    type: Literal["overridden"] = "overridden"
    by: Person
    verdict: Verdict


class Superseded(Record):
    type: Literal["superseded"] = "superseded"
    by_run: str
    decision: str


class Assigned(Record):
    """Gives a next step its owner. A step one past the last is a new one."""

    type: Literal["assigned"] = "assigned"
    by: Person
    step: int
    owner: str | None
    step_text: str
    done: bool = False


class ReviewSet(Record):
    type: Literal["review_set"] = "review_set"
    by: Person
    date: str | None
    due: float | None


class ReviewAsked(Record):
    type: Literal["review_asked"] = "review_asked"


class Reaffirmed(Record):
    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person


Pause = (
    ToolRequested | ToolStarted | ToolFinished | ToolInterrupted | TurnResumed | Asked | AskOpened | Answered
)

SignOff = (
    Voted
    | Reopened
    | Accepted
    | Overridden
    | Superseded
    | Assigned
    | ReviewSet
    | ReviewAsked
    | Reaffirmed
    | Amended
)
"""The only events that may follow the final one."""

Event = (
    Queued
    | Located
    | Started
    | RoundStarted
    | TurnStarted
    | TurnCompleted
    | TurnSkipped
    | PickStarted
    | Picked
    | Summarised
    | Pause
    | Message
    | MessageDeleted
    | Excused
    | Collected
    | DecideNow
    | StopRequested
    | TriageStarted
    | Triaged
    | Closed
    | FloorOpened
    | WindowStarted
    | Reminded
    | Extended
    | FloorClosed
    | JudgeStarted
    | JudgeDismissed
    | Advised
    | Ruled
    | Ended
    | SignOff
)
TaggedEvent = Annotated[Event, Field(discriminator="type")]
