"""The course of a run, from its start to its end."""

from typing import Literal

from pydantic import JsonValue

from bot.discussion.persona import Persona
from bot.discussion.record import Record
from bot.discussion.spec import Origin, Person, Place, Precedent, Spec
from bot.discussion.verdict import Verdict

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
