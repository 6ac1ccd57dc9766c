"""The panel's rounds and turns, and who speaks next."""

from typing import Literal

from pydantic import JsonValue

from bot.discussion.record import Record


class Quote(Record):
    """A passage that a speaker shares: of the result of the tool call `use`, or else of its briefing."""

    use: int = 0
    start: int
    end: int


class RoundStarted(Record):
    """A round of turns began."""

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
    """A panelist spoke."""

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
    quotes: tuple[Quote, ...] = ()
    model: str | None = None
    repeats: bool = False
    """It says what an earlier turn said, so it is not posted. Its ballot counts."""


class TurnSkipped(Record):
    """A turn ended with nothing to post."""

    type: Literal["turn_skipped"] = "turn_skipped"
    call: int
    why: Literal["timeout", "error", "unusable", "hook", "cut", "passed", "stood_in"]
    """`unusable` is an error that asking again cannot mend. The last three are nobody's fault: the talk
    moved on, the speaker had nothing to say, or a person spoke in its place."""
    detail: str = ""


class PickStarted(Record):
    """The manager, or a function, was asked who speaks next."""

    type: Literal["pick_started"] = "pick_started"


class Picked(Record):
    """The next speakers were chosen.

    With no speakers and not done, the pick failed, and whoever has waited longest speaks.
    """

    type: Literal["picked"] = "picked"
    call: int
    speakers: tuple[str, ...] = ()
    done: bool = False


class Summarised(Record):
    """The judge summed up a chat."""

    type: Literal["summarised"] = "summarised"
    call: int
    text: str = ""
