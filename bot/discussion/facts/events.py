"""What people and sources bring to a run."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

from pydantic import model_validator

from bot.discussion.facts.sources import EXCERPTS, SHORT, Content, ReadStatus
from bot.discussion.persona import Persona
from bot.discussion.spec import Person, Precedent
from bot.discussion.stored import Kept, Original, Prose, Reason, Stored
from bot.text.passages import WIDTH, Span, passages

ForMoot = Literal["summary", "table", "log", "request"]
"""What a message asks of Moot itself. It is no fact, and the panel does not answer it."""
Meaning = Literal[
    "fact", "objection", "question", "update", "thanks", "chatter", "command", "unclear", ForMoot
]
"""What a message in a thread is. A `command` is known by its syntax. `unclear` could not be read."""


def quotable(text: str, *, is_message: bool) -> Sequence[Span]:
    """Return the passages of a text that become facts. A message of ordinary length is one."""
    return [(0, len(text))] if is_message and len(text) <= WIDTH else passages(text)


class Quoted(Stored):
    """An event whose text goes on the fact sheet."""

    text: Prose = ""
    passages: int = 0
    """How many numbers the text takes there. It is stored, so that erasing a text renumbers nothing."""

    @model_validator(mode="before")
    @classmethod
    def _count(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if "passages" in fields:
            return fields
        return {**fields, "passages": len(quotable(fields.get("text", ""), is_message="key" in fields))}


class Message(Quoted):
    """A person or another bot spoke. The same key again is an edit."""

    type: Literal["message"] = "message"
    key: Kept
    author: Person
    text: Original = ""
    to: Persona | None = None
    summons: bool = False
    """It mentions the bot."""
    wants_answer: bool = False
    meaning: Meaning | Literal["unread"] | None = None
    """While it is unread, `wants_answer` and `update` say only what it may be. With None it is not read."""
    proposal: Reason | None = None
    """The decision in a result from someone who may not decide."""
    update: bool = False
    """It is part of its author's answer to a standup."""
    is_wordless: bool = False
    """Its author wrote nothing, and `text` only names the sources that it brought."""
    is_quoted: bool = False
    """Someone picked it for a record, so it is a fact however short it is."""
    private: bool = False
    """It came through a collection, and is not in the thread."""
    prompt: Kept = ""
    """The standup's question that it answers."""
    backs: Kept | None = None
    """The option that its author chose."""
    also_backs: tuple[Kept, ...] = ()
    """The others that they chose, where all count alike."""

    @property
    def backed(self) -> tuple[str, ...]:
        return (self.backs, *self.also_backs) if self.backs else ()

    @property
    def calls(self) -> bool:
        return self.summons or self.to is not None

    @property
    def is_for_moot(self) -> bool:
        return self.meaning in get_args(ForMoot)


class RepliesRead(Stored):
    """A model's `call` said what each of these messages is, by key."""

    type: Literal["replies_read"] = "replies_read"
    meanings: dict[str, Meaning]
    addressees: dict[str, Kept] = {}  # noqa: RUF012
    """The ids of the panelists that some of them speak to."""
    call: int = 0


class MessageDeleted(Stored):
    """A reply was deleted in Slack."""

    type: Literal["message_deleted"] = "message_deleted"
    key: Kept


class FactsChanged(Stored):
    """A message of an earlier run, which this one has as a fact or has quoted, was edited or deleted."""

    type: Literal["facts_changed"] = "facts_changed"


class SourceAdded(Stored):
    """Someone pointed to a source. It opens a call, which later events name by this event's number."""

    type: Literal["source_added"] = "source_added"
    message: Kept | None = None
    """The key of the reply that did."""
    text: Original = ""
    """A `SourceRef`, as JSON."""


class SourceRead(Stored):
    """A source was read, or could not be."""

    type: Literal["source_read"] = "source_read"
    call: int
    status: ReadStatus
    why: Kept | None = None
    passages: int = 0
    text: Original = ""
    """Its excerpts, as JSON."""
    is_long: bool = False
    """Its passages are numbered, but are on the sheet only once they are picked."""


def source_read(call: int, content: Content) -> SourceRead:
    text = EXCERPTS.dump_json(content.excerpts, exclude_defaults=True).decode() if content.excerpts else ""
    return SourceRead(
        call=call,
        status=content.status,
        why=content.why,
        passages=len(content.excerpts),
        text=text,
        is_long=sum(len(one.text.encode()) for one in content.excerpts) > SHORT,
    )


class SiftStarted(Stored):
    """The judge's model was given these long sources to read."""

    type: Literal["sift_started"] = "sift_started"
    sources: tuple[int, ...]


class SiftedSource(Stored):
    """The passages of a long source that go on the sheet, by their numbers there."""

    id: int
    picked: tuple[int, ...]
    percent: int = 0
    """How much of it a model read. With none, they were picked by their words."""
    is_under_review: bool = False


class Sifted(Stored):
    """Long sources were read, by the `call` if there was one. Any that it leaves out is read again."""

    type: Literal["sifted"] = "sifted"
    call: int = 0
    sources: tuple[SiftedSource, ...] = ()


class LookedUp(Stored):
    """A panelist looked something up, in one of the steps before its turn `call`."""

    type: Literal["looked_up"] = "looked_up"
    call: int
    step: int
    where: Kept
    text: Prose = ""
    """What it looked for."""
    problem: Kept = ""
    picked: tuple[int, ...] = ()
    """The passages that it found, by their numbers on the sheet."""
    precedents: tuple[Precedent, ...] = ()


class Calculated(Stored):
    """Code worked out a formula for the turn or first reading `call`. The result is a fact."""

    type: Literal["calculated"] = "calculated"
    call: int
    uses: tuple[int, ...]
    """The numbers of the facts that it was worked out from."""
    text: Prose = ""
    """A `Calculation`."""


class Amended(Stored):
    """An update that came after its standup had ended."""

    type: Literal["amended"] = "amended"
    key: Kept
    author: Person
    text: Original = ""
    is_fact: bool = False
    """False once a later run in the thread has taken over the numbering of facts."""
    private: bool = False
    prompt: Kept = ""


class TriageStarted(Stored):
    """The judge was asked what these replies are."""

    type: Literal["triage_started"] = "triage_started"
    keys: tuple[Kept, ...] = ()


class Triaged(Stored):
    """In formats 0001 and 0002, the judge said whether all the replies together bring anything new."""

    type: Literal["triaged"] = "triaged"
    call: int
    substantial: bool
    only_asks: bool = False
    """They hold a question, and no new fact or objection."""


FactEvent = (
    Message
    | RepliesRead
    | MessageDeleted
    | FactsChanged
    | SourceAdded
    | SourceRead
    | SiftStarted
    | Sifted
    | LookedUp
    | Calculated
    | Amended
    | TriageStarted
    | Triaged
)
