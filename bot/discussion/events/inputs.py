"""What people and sources bring to a run."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import model_validator

from bot.discussion.persona import Persona
from bot.discussion.record import Record
from bot.discussion.sources import EXCERPTS, Content, ReadStatus
from bot.discussion.spec import Person
from bot.text.passages import WIDTH, Span, passages

Meaning = Literal["fact", "objection", "question", "update", "thanks", "chatter", "command", "unclear"]
"""What a message in a thread is. A `command` is known by its syntax. `unclear` could not be read."""


def quotable(text: str, *, is_message: bool) -> Sequence[Span]:
    """Return the passages of a text that become facts. A message of ordinary length is one."""
    return [(0, len(text))] if is_message and len(text) <= WIDTH else passages(text)


class Quoted(Record):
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


class Message(Quoted):
    """A person or another bot spoke. The same key again is an edit."""

    type: Literal["message"] = "message"
    key: str
    author: Person
    text: str = ""
    to: Persona | None = None
    summons: bool = False
    """It mentions the bot."""
    wants_answer: bool = False
    meaning: Meaning | Literal["unread"] | None = None
    """While it is unread, `wants_answer` and `update` say only what it may be. With None it is not read."""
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
    also_backs: tuple[str, ...] = ()
    """The others that they chose, where all count alike."""

    @property
    def backed(self) -> tuple[str, ...]:
        return (self.backs, *self.also_backs) if self.backs else ()

    @property
    def calls(self) -> bool:
        return self.summons or self.to is not None


class RepliesRead(Record):
    """A model's `call` said what each of these messages is, by key."""

    type: Literal["replies_read"] = "replies_read"
    meanings: dict[str, Meaning]
    addressees: dict[str, str] = {}  # noqa: RUF012
    """The ids of the panelists that some of them speak to."""
    call: int = 0


class MessageDeleted(Record):
    """A reply was deleted in Slack."""

    type: Literal["message_deleted"] = "message_deleted"
    key: str


class FactsChanged(Record):
    """A message of an earlier run, which this one has as a fact or has quoted, was edited or deleted."""

    type: Literal["facts_changed"] = "facts_changed"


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
    withheld: bool = False
    """There were too few to stay anonymous, so they stay sealed."""


class AnswerReadStarted(Record):
    """A model was asked what one person's direct message means, or what in their update is a blocker."""

    type: Literal["answer_read_started"] = "answer_read_started"
    kind: Literal["stance", "blockers"]
    user: str


class StanceRead(Record):
    """The reading of a direct message was called off. In format 0002, this held its outcome."""

    type: Literal["stance_read"] = "stance_read"
    call: int
    choices: tuple[str, ...] = ()


class Recounted(Record):
    """A private answer that is out was edited or deleted, and now backs other options."""

    type: Literal["recounted"] = "recounted"
    keys: tuple[str, ...]
    backs: tuple[str, ...]
    voter: str | None
    """Whose vote goes, unless they have voted in the thread since. Nothing shows it."""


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
