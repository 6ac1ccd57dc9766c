"""The part of a run's state that belongs to no feature."""

from dataclasses import dataclass, field
from typing import Literal

from bot.discussion.events import (
    Ended,
    StopRequested,
)
from bot.discussion.persona import Persona
from bot.discussion.spec import NO_CONSENSUS, Origin, Person, Place, Spec
from bot.discussion.usage import Usage
from bot.discussion.verdicts.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Call:
    """A call to a model or a tool, or the reading of a source, that was started and has not ended."""

    id: int
    kind: Literal[
        "turn", "reading", "judge", "triage", "pick", "tool", "source", "sift", "stance", "blockers"
    ]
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
    sources: tuple[int, ...] = ()
    """Those that it sifts."""


@dataclass(frozen=True, slots=True)
class ModelOutage:
    """Since when a model has not answered, and what went wrong."""

    since: float
    detail: str


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    """A line of the record: who did what, and when."""

    action: str
    at: float
    by: Person | None = None
    detail: str | None = None
    replaced: Verdict | None = None


@dataclass
class Run:
    """What every run has. Each feature adds its own part to this."""

    id: str
    spec: Spec
    origin: Origin
    created_at: float
    seq: int = 0
    usage: Usage = field(default_factory=Usage)
    """From the ledger, since a call may be billed after its run has ended."""
    thread_ts: str | None = None
    """From the outbox, since a run may end before its root is posted."""
    place: Place | None = None
    zone: str | None = None
    started: bool = False
    reading_failed_at: float = 0
    options: list[str] = field(default_factory=list)
    calls: dict[int, Call] = field(default_factory=dict)
    outage: ModelOutage | None = None
    decide_now: bool = False
    is_cut_short: bool = False
    """The talk ended early, to leave the judge its share of the cap."""
    stop: StopRequested | None = None
    floor: Literal["unopened", "open", "closed"] = "unopened"
    window: tuple[float, float] | None = None
    since: str | None = None
    """The ts up to which messages are only evidence."""
    end: Ended | None = None
    ended_at: float | None = None
    history: list[HistoryEntry] = field(default_factory=list)

    @property
    def thread(self) -> str:
        return self.origin.thread or self.id

    @property
    def card(self) -> str:
        return self.origin.card or self.id

    @property
    def link(self) -> str | None:
        """To its thread, once that is in Slack."""
        return self.place.link(self.thread_ts) if self.place and self.thread_ts else None

    @property
    def decisions(self) -> list[str]:
        """What a result may say."""
        return self.options if NO_CONSENSUS in self.options else [*self.options, NO_CONSENSUS]

    @property
    def thinking(self) -> list[Call]:
        """The calls that a persona is at work on."""
        return [
            call
            for call in self.calls.values()
            if call.kind not in ("source", "sift", "blockers", "triage", "stance")
        ]
