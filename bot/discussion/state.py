"""A run's state. `fold` builds it from events; only `usage` and `thread_ts` come from elsewhere."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from pydantic import JsonValue

from bot.discussion.blocker import BlockerCarried, UpdateRead
from bot.discussion.collection import Collection
from bot.discussion.events import Ended, Reaffirmed, Recorded, Removed, StopRequested, Upheld, Voted
from bot.discussion.outcome import HistoryEntry, VerdictRecord
from bot.discussion.persona import Persona
from bot.discussion.sources import Source
from bot.discussion.spec import NO_CONSENSUS, Origin, Person, Place, Precedent, Spec
from bot.discussion.talk import (
    Ask,
    Call,
    ModelOutage,
    Reading,
    Reply,
    SharedQuote,
    SkippedTurn,
    SpeakerPlan,
    ToolCall,
    Turn,
)
from bot.discussion.usage import Usage

Phase = Literal["queued", "collecting", "talking", "floor", "judging", "advised", "ended"]


WAITING_PHASES = ("collecting", "floor", "advised")
"""Those in which the run waits for people."""


@dataclass(frozen=True)
class World:
    """The facts from outside a run that its next step depends on."""

    now: float
    caught_up: bool = True
    """False while the thread may hold messages that the log lacks."""
    day_cap: str | None = None
    """Says which daily cap has been reached, if any."""


@dataclass(slots=True)
class State:
    """Everything known about one run. It is never stored, so its fields may change freely."""

    id: str
    spec: Spec
    origin: Origin
    created_at: float
    seq: int = 0
    usage: Usage = field(default_factory=Usage)
    """From the ledger, since a call may be billed after its run has ended."""
    thread_ts: str | None = None
    """From the outbox, since a run may end before its root is posted."""

    # What was known before anyone spoke.
    context: str = ""
    background: str = ""
    precedents: tuple[Precedent, ...] = ()
    place: Place | None = None
    zone: str | None = None
    started: bool = False

    # The fact sheet, which `facts.py` reads.
    next_fact: int = 0
    """0 in a run that has no sheet."""
    fact_numbers: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """A number for each passage of the `context`, `background` and `precedents`, and of a reply by key."""
    quotes: list[SharedQuote] = field(default_factory=list)
    sources: dict[int, Source] = field(default_factory=dict)
    """One that has been erased is not among them."""
    sheet_changed: int = 0
    """The last event that added, changed or removed a fact."""
    retracted: int = 0
    """The last event by which words were edited or deleted. What a call began before it is not kept."""
    readings: list[Reading] = field(default_factory=list)

    # People who are asked, by a standup or by `--ask`.
    participants: tuple[Person, ...] = ()
    away: set[str] = field(default_factory=set)
    collected: int = 0
    """The sequence number at which the run stopped waiting for them."""
    is_released: bool = False
    """Their private answers have been handed on. A run that ends before that keeps them sealed."""
    collections: dict[int, Collection] = field(default_factory=dict)

    # A standup's blockers, which `updates.py` reads.
    update_readings: dict[str, UpdateRead] = field(default_factory=dict)
    reading_failed_at: float = 0
    carried: dict[str, BlockerCarried] = field(default_factory=dict)
    cleared: set[str] = field(default_factory=set)

    # The panel's talk.
    round: int = 0
    options: list[str] = field(default_factory=list)
    calls: dict[int, Call] = field(default_factory=dict)
    asked: set[tuple[int, str]] = field(default_factory=set)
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
    outage: ModelOutage | None = None

    # Tools, and questions to people.
    paused: dict[int, Call] = field(default_factory=dict)
    """Turns that wait for a tool or a person."""
    tool_calls: dict[int, ToolCall] = field(default_factory=dict)
    asks: dict[int, Ask] = field(default_factory=dict)

    # What people said and did.
    replies: dict[str, Reply] = field(default_factory=dict)
    unanswered: dict[str, None] = field(default_factory=dict)
    votes: dict[str, Voted] = field(default_factory=dict)
    input_count: int = 0
    """Counts what people said, changed and voted, to tell whether a call has seen it all."""
    decide_now: bool = False
    stop: StopRequested | None = None

    # Talk after a verdict.
    closed: bool = False
    summoned: bool = False
    """Someone mentioned the bot or pressed Reopen, which always earns a round."""
    addressed: bool = False
    """Someone named a persona, which earns its answer."""
    substantial: bool = False
    only_asked: bool = False
    last_news: int = 0
    """The last event that calls a verdict into doubt: a new fact or objection, a summons, a moved ballot."""

    # Waiting for people.
    floor: Literal["unopened", "open", "closed"] = "unopened"
    window: tuple[float, float] | None = None
    since: str | None = None
    """The ts up to which messages are only evidence."""

    # The verdict.
    recorded: Recorded | None = None
    judge_restarts: int = 0
    judge_began: int = 0
    advised: int = 0
    """When the judge began the advice that stands."""
    verdicts: list[VerdictRecord] = field(default_factory=list)
    upheld: Upheld | None = None
    """In a follow-up that left the verdict before it as it was."""
    end: Ended | None = None
    ended_at: float | None = None

    # What became of it.
    history: list[HistoryEntry] = field(default_factory=list)
    confirmed: dict[str, Person] = field(default_factory=dict)
    """Who confirmed each proposal, by its message's key."""
    edited_facts: set[int] = field(default_factory=set)
    """The numbers of those whose words have changed since the verdict."""
    review_date: str | None = None
    review_due: float | None = None
    review_open: bool = False
    review: tuple[Reaffirmed, float] | None = None
    """The last answer to whether the decision held, and its time."""
    supersedes: dict[str, str | None] = field(default_factory=dict)
    """The other decisions that it replaced, each with its link."""
    superseded_by: str | None = None
    successor_link: str | None = None
    shelved_review: tuple[str | None, float | None] = (None, None)
    """The review's date and time when the decision was superseded, in case it comes to stand again."""
    removed: Removed | None = None

    def copy(self) -> "State":
        return State(*[value.copy() if type(value) in _MUTABLE else value for value in _VALUES(self)])

    @property
    def phase(self) -> Phase:
        if self.end:
            return "ended"
        if not self.started:
            return "queued"
        if self.collecting:
            return "collecting"
        if self.advice:
            return "advised"
        return "floor" if self.floor == "open" else "judging" if self.judging else "talking"

    @property
    def status(self) -> str:
        if self.end:
            return self.end.type
        if not self.started:
            return "queued"
        return "waiting" if self.waiting else "running"

    @property
    def waiting(self) -> bool:
        awaited = self.phase in WAITING_PHASES or self.open_asks
        return bool((awaited or not self.spec.panelists) and not self.end)

    @property
    def open_asks(self) -> list[Ask]:
        return [] if self.end else [ask for ask in self.asks.values() if not ask.closed]

    @property
    def busy(self) -> bool:
        return bool(self.calls or self.paused or self.open_asks)

    @property
    def quorum(self) -> int:
        """How many panelists must be heard."""
        return 0 if self.spec.rules.chat else 2

    @property
    def collects(self) -> bool:
        """It is a standup that asks for updates, and not a follow-up of one."""
        return bool(self.spec.standup and self.spec.standup.collect and not self.origin.card)

    @property
    def collecting(self) -> bool:
        return (self.collects or self.asks_people) and not (self.collected or self.end)

    @property
    def collects_in_private(self) -> bool:
        return bool(self.collects and self.spec.standup and self.spec.standup.dm)

    @property
    def asks_people(self) -> bool:
        """It has `--ask`, and is not a follow-up of such a debate."""
        return bool(self.spec.ask and not self.origin.card)

    @property
    def gathering(self) -> Collection | None:
        """The collection of the participants' updates or opinions."""
        return next((c for c in self.collections.values() if c.purpose in ("opinion", "update")), None)

    @property
    def open_collections(self) -> list[Collection]:
        return [collection for collection in self.collections.values() if collection.is_open]

    @property
    def ended_with_digest(self) -> bool:
        """It is a standup with nothing to decide, and has done all that it was for."""
        return self.spec.kind == "digest" and self.status == "completed"

    @property
    def is_imported(self) -> bool:
        return bool(self.recorded and self.recorded.verdict.document)

    @property
    def due_steps(self) -> dict[int, float]:
        """When the owner of each open next step is to be reminded."""
        ruling = self.current_verdict
        steps = enumerate(ruling.steps if ruling and not ruling.superseded else ())
        return {
            index: step.remind_at for index, step in steps if step.remind_at and step.owner and not step.done
        }

    @property
    def participant_ids(self) -> set[str]:
        return {person.id for person in self.participants}

    @property
    def quiet(self) -> bool:
        """Its turns are not posted. That is usual in a standup, whose people are notified of each post."""
        return self.spec.quiet or bool(self.spec.standup and not self.spec.standup.show_debate)

    @property
    def people(self) -> dict[str, Person]:
        """Those who are known by name, by id."""
        known = (*self.participants, *(reply.message.author for reply in self.replies.values()))
        return {person.id: person for person in known if person.kind == "person"}

    @property
    def listed(self) -> bool:
        """Overheard talk, a command that was refused in private and a removed record are not debates."""
        if self.spec.task or (self.removed and self.spec.is_record):
            return False
        return self.started or not (self.origin.overheard or (self.end and self.origin.starter))

    @property
    def failed_before_posting(self) -> bool:
        """It ended before anything worth a thread happened, so only its starter is told."""
        if self.end is None or self.origin.starter is None or self.origin.card or self.spec.task:
            return False
        unusable = self.end.type == "failed" and any(skip.why == "unusable" for skip in self.skips)
        return not self.started or (unusable and not self.turns and not self.input_count)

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
    def current_verdict(self) -> VerdictRecord | None:
        return self.verdicts[-1] if self.verdicts and not self.verdicts[-1].advisory else None

    @property
    def advice(self) -> VerdictRecord | None:
        return self.verdicts[-1] if self.verdicts and self.verdicts[-1].advisory else None

    @property
    def have_spoken(self) -> set[str]:
        return {turn.call.speaker.id for turn in self.turns if self.on_panel(turn.call.speaker)}

    @property
    def usable_panelists(self) -> list[Persona]:
        """The panelists whose model can be asked at all."""
        broken = {skip.call.speaker.id for skip in self.skips if skip.why == "unusable"}
        return [persona for persona in self.spec.panelists if persona.id not in broken]

    @property
    def reading(self) -> str | None:
        """The judge's reading of the facts as they are now, if it has made one."""
        return next((one.text for one in self.readings if one.began > self.sheet_changed), None)

    @property
    def thinking(self) -> list[Call]:
        """The calls that a persona is at work on."""
        return [
            call
            for call in self.calls.values()
            if call.kind not in ("source", "blockers", "triage", "stance")
        ]

    @property
    def awaits_source(self) -> bool:
        return any(call.kind == "source" for call in self.calls.values())

    @property
    def judging(self) -> Call | None:
        return next((call for call in self.calls.values() if call.kind == "judge"), None)

    def tool_calls_in(self, call: int) -> list[ToolCall]:
        return [use for use in self.tool_calls.values() if use.call == call]

    def on_panel(self, persona: Persona) -> bool:
        return any(persona.id == panelist.id for panelist in self.spec.panelists)

    def talk(self) -> list[Turn | Reply]:
        said: list[Turn | Reply] = [*self.turns, *self.replies.values()]
        return sorted(said, key=lambda entry: entry.seq)

    def seen_by(self, call: Call) -> list[Turn | Reply]:
        """Turns that ended after the call began are left out, so a resumed round is as blind as any."""
        return [entry for entry in self.talk() if isinstance(entry, Reply) or entry.seq < call.id]


_VALUES = attrgetter(*State.__slots__)


_MUTABLE = frozenset({list, dict, set})
