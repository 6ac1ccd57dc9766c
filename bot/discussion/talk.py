"""What a run's state holds of its talk: calls, turns, replies and questions."""

from dataclasses import dataclass
from typing import Literal

from bot.discussion.events import AskKind, Message, Quote
from bot.discussion.persona import Persona
from bot.discussion.spec import Person


@dataclass(frozen=True, slots=True)
class Call:
    """A call to a model or a tool, or the reading of a source, that was started and has not ended."""

    id: int
    kind: Literal["turn", "reading", "judge", "triage", "pick", "tool", "source", "stance", "blockers"]
    speaker: Persona
    round: int = 0
    extra: bool = False
    answers: tuple[str, ...] = ()
    """The keys of the replies that it answers or reads."""
    input_count: int = 0
    """`State.input_count` when it began."""
    use: int = 0
    user: str = ""
    """Whose answer it reads."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """One call of a tool, within a turn."""

    id: int
    call: int
    speaker: Persona
    name: str
    arguments: str
    read_only: bool
    status: Literal["wanted", "approve", "denied", "running", "done", "failed"] = "wanted"
    result: str = ""
    child: str | None = None
    again: bool = False
    """It was cut off once, and may have worked."""

    @property
    def is_over(self) -> bool:
        return self.status in ("denied", "done", "failed")


@dataclass(frozen=True, slots=True)
class Ask:
    """A question to people in the middle of the talk, such as whether a tool may run."""

    id: int
    kind: AskKind
    speaker: Persona | None
    choices: tuple[str, ...]
    call: int
    use: int
    again: bool
    until: float | None = None
    closed: bool = False
    answer: str | None = None
    by: Person | None = None

    @property
    def takes_words(self) -> bool:
        return self.kind not in ("pick", "approval")


@dataclass(frozen=True, slots=True)
class SpeakerPlan:
    """The speakers that a manager or a person picked to go next."""

    speakers: tuple[str, ...]
    after: int
    """How many turns had been given out when it was made."""
    input_count: int


@dataclass(frozen=True, slots=True)
class Turn:
    """One contribution of a persona, and its ballot."""

    seq: int
    call: Call
    text: str
    ballot: str | None
    before: str | None
    """The speaker's ballot until this turn."""
    asks: bool
    approves: bool | None = None
    handoff: str | None = None
    toolless: bool = False
    model: str | None = None
    repeats: bool = False

    @property
    def changes_mind(self) -> bool:
        return self.approves is False or (
            None not in (self.before, self.ballot) and self.before != self.ballot
        )

    @property
    def question(self) -> str:
        return self.text.rpartition("\n\n")[2] if self.asks else ""


@dataclass(frozen=True, slots=True)
class SharedQuote:
    """A passage that a turn put on the fact sheet."""

    number: int
    seq: int
    """The turn's."""
    speaker: Persona
    quote: Quote


@dataclass(frozen=True, slots=True)
class Reading:
    """The judge's first reading of the facts alone, and the events at which it began and ended."""

    began: int
    seq: int
    text: str


@dataclass(frozen=True, slots=True)
class SkippedTurn:
    """A turn that gave nothing to post, and why."""

    call: Call
    why: str
    detail: str


@dataclass(frozen=True, slots=True)
class Reply:
    """A message from a person or another bot, as it now reads."""

    seq: int
    at: float
    round: int
    message: Message
    was_put_to_panel: bool = False
    """An edit then asks for no second answer."""

    @property
    def sent(self) -> float:
        """After a gap, earlier than when it was heard."""
        ts = self.message.key.rpartition("/")[2]
        return min(float(ts), self.at) if "." in ts and ts.replace(".", "", 1).isdecimal() else self.at


@dataclass(frozen=True, slots=True)
class ModelOutage:
    """Since when a model has not answered, and what went wrong."""

    since: float
    detail: str
