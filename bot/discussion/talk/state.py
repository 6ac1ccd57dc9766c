"""What a run's state holds of its talk: calls, turns, replies and questions."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from bot.discussion.events import (
    QuestionKind,
)
from bot.discussion.persona import Persona
from bot.discussion.run import Call, Run
from bot.discussion.spec import Person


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
class Question:
    """A question to people in the middle of the talk, such as whether a tool may run."""

    id: int
    kind: QuestionKind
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
class SkippedTurn:
    """A turn that gave nothing to post, and why."""

    call: Call
    why: str
    detail: str


@dataclass
class TalkState(Run):
    """The panel's talk."""

    round: int = 0
    cued: set[tuple[int, str]] = field(default_factory=set)
    turns: list[Turn] = field(default_factory=list)
    skips: list[SkippedTurn] = field(default_factory=list)
    ballots: dict[str, str] = field(default_factory=dict)
    earlier_ballots: dict[str, str] = field(default_factory=dict)
    """Those of the run that this one follows up."""
    extra_turns: int = 0
    spoken: list[str] = field(default_factory=list)
    """Who was given a turn by the pattern, in order."""
    last_spoken: int = 0
    """The last such call."""
    plan: SpeakerPlan | None = None
    finished: bool = False
    """Whoever picks the speakers has ended the talk."""
    variables: dict[str, JsonValue] = field(default_factory=dict)
    summary: str | None = None
    paused: dict[int, Call] = field(default_factory=dict)
    """Turns that wait for a tool or a person."""
    tool_calls: dict[int, ToolCall] = field(default_factory=dict)
    questions: dict[int, Question] = field(default_factory=dict)

    @property
    def open_questions(self) -> list[Question]:
        return [] if self.end else [question for question in self.questions.values() if not question.closed]

    @property
    def busy(self) -> bool:
        return bool(self.calls or self.paused or self.open_questions)

    @property
    def quorum(self) -> int:
        """How many panelists must be heard."""
        return 0 if self.spec.rules.chat else 2

    @property
    def quiet(self) -> bool:
        """Its turns are not posted. That is usual in a standup, whose people are notified of each post."""
        return self.spec.quiet or bool(self.spec.standup and not self.spec.standup.show_debate)

    @property
    def have_spoken(self) -> set[str]:
        return {turn.call.speaker.id for turn in self.turns if self.on_panel(turn.call.speaker)}

    @property
    def usable_panelists(self) -> list[Persona]:
        """The panelists whose model can be asked at all."""
        broken = {skip.call.speaker.id for skip in self.skips if skip.why == "unusable"}
        return [persona for persona in self.spec.panelists if persona.id not in broken]

    def tool_calls_in(self, call: int) -> list[ToolCall]:
        return [use for use in self.tool_calls.values() if use.call == call]

    def on_panel(self, persona: Persona) -> bool:
        return any(persona.id == panelist.id for panelist in self.spec.panelists)
