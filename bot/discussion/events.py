"""The events of a discussion. Every fact about a run is one of these.

Only an event's `type` is stored, not its class's name. The field `text` is stored apart from its event, so
that it can be erased.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, model_validator

from bot.discussion import blocker, collection
from bot.discussion.persona import Persona
from bot.discussion.record import Record
from bot.discussion.sources import EXCERPTS, Content, ReadStatus
from bot.discussion.spec import Origin, Person, Place, Precedent, Spec
from bot.discussion.verdict import Verdict
from bot.text.passages import WIDTH, Span, passages

VERSION = 1
"""Stored with each event. A change that old events would not survive raises it, and converts them."""

Final = Literal["completed", "no-op", "stalled", "exhausted", "failed", "cancelled"]


def quotable(text: str, *, is_message: bool) -> Sequence[Span]:
    """Return the passages of a text that become facts. A message of ordinary length is one."""
    return [(0, len(text))] if is_message and len(text) <= WIDTH else passages(text)


class _Quoted(Record):
    """An event whose text goes on the fact sheet."""

    text: str = ""
    passages: int = 0
    """How many numbers the text takes there. It is stored, so that erasing a text renumbers nothing."""

    @model_validator(mode="before")
    @classmethod
    def _count(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if "passages" in fields:
            return fields
        return {**fields, "passages": len(quotable(fields.get("text", ""), is_message="key" in fields))}


class Quote(Record):
    """A passage that a speaker shares: of the result of the tool call `use`, or else of its briefing."""

    use: int = 0
    start: int
    end: int


class Queued(_Quoted):
    """The run was stored. Always its first event."""

    type: Literal["queued"] = "queued"
    spec: Spec
    origin: Origin = Origin()
    text: str = ""
    """Background for the panel."""
    options: tuple[str, ...] = ()
    """In a follow-up, the options that the earlier panel found."""
    ballots: dict[str, str] = {}  # noqa: RUF012
    """In a follow-up, what each panelist last backed."""
    first_fact: int = 0
    """The number of its first fact. With 0, as in a chat, it has no fact sheet."""


class Located(_Quoted):
    """The channel was found fit for a debate."""

    type: Literal["located"] = "located"
    place: Place
    precedents: tuple[Precedent, ...] = ()
    zone: str | None = None
    """The decider's time zone."""
    text: str = ""
    """The channel's background."""
    roll: tuple[Person, ...] = ()
    """Who is expected at a standup, or is asked."""
    away: tuple[str, ...] = ()


class Started(Record):
    """The run began, and gets its card."""

    type: Literal["started"] = "started"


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


class Message(_Quoted):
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
    is_wordless: bool = False
    """Its author wrote nothing, and `text` only names the sources that it brought."""
    is_quoted: bool = False
    """Someone picked it for a record, so it is a fact however short it is."""
    private: bool = False
    """It came through a collection, and is not in the thread."""
    prompt: str = ""
    """The standup's question that it answers."""
    backs: str | None = None
    """The option that its author chose."""

    @property
    def calls(self) -> bool:
        return self.summons or self.to is not None


class SourceAdded(Record):
    """Someone pointed to a source. It opens a call, which later events name by this event's number."""

    type: Literal["source_added"] = "source_added"
    message: str | None = None
    """The key of the reply that did."""
    text: str = ""
    """A `SourceRef`, as JSON."""


class SourceRead(Record):
    """A source was read, or could not be."""

    type: Literal["source_read"] = "source_read"
    call: int
    status: ReadStatus
    why: str | None = None
    passages: int = 0
    text: str = ""
    """Its excerpts, as JSON."""


def source_read(call: int, content: Content) -> SourceRead:
    text = EXCERPTS.dump_json(content.excerpts, exclude_defaults=True).decode() if content.excerpts else ""
    return SourceRead(
        call=call, status=content.status, why=content.why, passages=len(content.excerpts), text=text
    )


class Excused(Record):
    """A participant is away from a standup, or back."""

    type: Literal["excused"] = "excused"
    user: str
    away: bool


class Collected(Record):
    """The run has stopped waiting for updates or answers, and has those that came."""

    type: Literal["collected"] = "collected"


class AnswerReadStarted(Record):
    """A model was asked what one person's answer chooses, or what in their update is a blocker."""

    type: Literal["answer_read_started"] = "answer_read_started"
    kind: Literal["stance", "blockers"]
    user: str


class StanceRead(Record):
    """The model said which option a typed answer backs, if any."""

    type: Literal["stance_read"] = "stance_read"
    call: int
    choices: tuple[str, ...] = ()


class MessageDeleted(Record):
    """A reply was deleted in Slack."""

    type: Literal["message_deleted"] = "message_deleted"
    key: str


class FactsChanged(Record):
    """A message of an earlier run, which this one has as a fact or has quoted, was edited or deleted."""

    type: Literal["facts_changed"] = "facts_changed"


class DecideNow(Record):
    """Someone asked for the verdict without more talk."""

    type: Literal["decide_now"] = "decide_now"
    by: Person


class StopRequested(Record):
    """Someone asked to cancel the run."""

    type: Literal["stop_requested"] = "stop_requested"
    by: Person | None = None
    reason: str = ""


class TriageStarted(Record):
    """The judge was asked whether replies after a verdict earn an answer."""

    type: Literal["triage_started"] = "triage_started"


class Triaged(Record):
    """The judge said whether the replies bring anything new."""

    type: Literal["triaged"] = "triaged"
    call: int
    substantial: bool
    only_asks: bool = False
    """They hold a question, and no new fact or objection."""


class Closed(Record):
    """The thread's decision was made while this run was only listening."""

    type: Literal["closed"] = "closed"


class FloorOpened(Record):
    """The panel stopped to wait for people."""

    type: Literal["floor_opened"] = "floor_opened"


class WindowStarted(Record):
    """The invitation to people is in the thread, so their time runs."""

    type: Literal["window_started"] = "window_started"
    until: float
    ts: str | None = None
    """The invitation's."""


class Reminded(Record):
    """Only in format 0001, where it stood for what `PeopleAsked` now does."""

    type: Literal["reminded"] = "reminded"


class Extended(Record):
    """Someone gave people more time."""

    type: Literal["extended"] = "extended"
    by: Person
    until: float


class FloorClosed(Record):
    """The wait for people ended."""

    type: Literal["floor_closed"] = "floor_closed"


class ReadingStarted(Record):
    """The judge was asked what the facts alone show."""

    type: Literal["reading_started"] = "reading_started"


class ReadingCompleted(Record):
    """The judge gave its first reading. With no text the call failed, and the judge goes without."""

    type: Literal["reading_completed"] = "reading_completed"
    call: int
    text: str = ""


class JudgeStarted(Record):
    """The judge was asked for its verdict."""

    type: Literal["judge_started"] = "judge_started"


class JudgeDismissed(Record):
    """The judge's call was given up, and its answer will not be used."""

    type: Literal["judge_dismissed"] = "judge_dismissed"
    call: int


class OutageBegan(Record):
    """A model stopped answering. The calls that are open are made again until it is back."""

    type: Literal["outage_began"] = "outage_began"
    detail: str


class OutageEnded(Record):
    """The model answered again, or the run no longer waits for it."""

    type: Literal["outage_ended"] = "outage_ended"


class Advised(Record):
    """The judge's view, where a named person decides."""

    type: Literal["advised"] = "advised"
    verdict: Verdict


class Ruled(Record):
    """A verdict was harvested, from the judge or from `by`."""

    type: Literal["verdict"] = "verdict"
    verdict: Verdict
    by: Person | None = None
    adopts_advice: bool = False
    at: float | None = None
    """When an imported decision was made."""


class Recorded(Record):
    """People gave a decision to put on record. It is ruled once its channel, if it has one, is found."""

    type: Literal["recorded"] = "recorded"
    verdict: Verdict
    by: Person | None
    """Nobody, for an imported record that is only proposed."""
    at: float | None = None
    supersedes: str | None = None


class Ended(Record):
    """The run ended. Its `type` is the final status."""

    type: Final
    error: str | None = None
    channel_lost: bool = False
    """The channel is archived, or the bot cannot get into it."""


# What a turn waits for: tools, and questions to people.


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


# What may still happen to a run that has ended.


class Amended(Record):
    """An update that came after its standup had ended."""

    type: Literal["amended"] = "amended"
    key: str
    author: Person
    text: str = ""
    is_fact: bool = False
    """False once a later run in the thread has taken over the numbering of facts."""
    private: bool = False
    prompt: str = ""


class Reopened(Record):
    """Someone asked for another round."""

    type: Literal["reopened"] = "reopened"
    by: Person


class Voted(Record):
    """A person backed an option, or several."""

    type: Literal["voted"] = "voted"
    by: Person
    option: str
    also: tuple[str, ...] = ()
    """Their further choices; in a ranking, from second to last."""
    voter: str | None = None
    """Where `by` is anonymous, whose earlier vote this replaces. Nothing shows it."""

    @property
    def key(self) -> str:
        return self.voter or self.by.id

    @property
    def choices(self) -> tuple[str, ...]:
        return (self.option, *self.also)


class Accepted(Record):
    """A person made the judge's verdict the decision."""

    type: Literal["accepted"] = "accepted"
    by: Person


class Overridden(Record):
    """A person replaced the verdict with their own."""

    type: Literal["overridden"] = "overridden"
    by: Person
    verdict: Verdict


class Reworded(Record):
    """A person edited the reason in their result."""

    type: Literal["reworded"] = "reworded"
    by: Person
    verdict: Verdict


class PlanKept(Record):
    """The verdict took over the next steps and the review date of the like one that it replaced."""

    type: Literal["plan_kept"] = "plan_kept"
    steps: tuple[tuple[str, str | None, bool, str | None, float | None], ...]
    """The fields of each `ActionItem`."""
    date: str | None = None
    due: float | None = None


class Superseded(Record):
    """A later run replaced this one's verdict. An imported record may not say which."""

    type: Literal["superseded"] = "superseded"
    by_run: str
    decision: str
    link: str | None = None
    """To that run's thread, if it is another."""


class Supersedes(Record):
    """This decision replaced one from another thread."""

    type: Literal["supersedes"] = "supersedes"
    by: Person | None
    run: str
    link: str | None


class Reimported(Record):
    """The file of an imported decision has changed."""

    type: Literal["reimported"] = "reimported"
    topic: str
    recorded: Recorded
    is_superseded: bool


class Assigned(Record):
    """Gives a next step its owner. A step one past the last is a new one."""

    type: Literal["assigned"] = "assigned"
    by: Person
    step: int
    owner: str | None
    step_text: str
    done: bool = False
    due: str | None = None
    remind_at: float | None = None


class StepReminded(Record):
    """A next step fell due, and its owner was reminded."""

    type: Literal["step_reminded"] = "step_reminded"
    step: int


class ReviewSet(Record):
    """A date was set, or cleared, on which to look at the decision again."""

    type: Literal["review_set"] = "review_set"
    by: Person
    date: str | None
    due: float | None


class ReviewAsked(Record):
    """The review date came, and the thread was asked."""

    type: Literal["review_asked"] = "review_asked"


class Reaffirmed(Record):
    """At its review, a person said whether the decision has held."""

    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person
    held: bool = True
    reason: str = ""


Pause = (
    ToolRequested | ToolStarted | ToolFinished | ToolInterrupted | TurnResumed | Asked | AskOpened | Answered
)

SignOff = (
    Voted
    | Reopened
    | Accepted
    | Overridden
    | Reworded
    | PlanKept
    | Superseded
    | Supersedes
    | Reimported
    | StepReminded
    | Assigned
    | ReviewSet
    | ReviewAsked
    | Reaffirmed
    | Amended
    | AnswerReadStarted
    | collection.Event
    | blocker.Event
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
    | FactsChanged
    | SourceAdded
    | SourceRead
    | Excused
    | Collected
    | StanceRead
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
    | ReadingStarted
    | ReadingCompleted
    | JudgeStarted
    | JudgeDismissed
    | OutageBegan
    | OutageEnded
    | Advised
    | Recorded
    | Ruled
    | Ended
    | SignOff
)
TaggedEvent = Annotated[Event, Field(discriminator="type")]
