"""A collection: named people are asked something in private, and their answers are waited for.

This has its events and their fold. `collecting.py` says when each is due. What a person writes stays in the
collection, which no prompt, report or post in a channel reads, until `collecting.release` hands it on.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, assert_never

from bot.discussion.record import Record
from bot.discussion.spec import Person

Purpose = Literal["opinion", "update", "question", "decision", "approval"]
"""For `--ask`, a standup, the judge's one question, a named decider, and a loop's approval."""
Excuse = Literal["pass", "away"]


class Invitee(Record):
    """One of those who are asked, and when."""

    user: str
    ask_at: float | None
    """None where the thread has asked already, so that only the reminder is sent."""
    remind_at: float
    until: float | None = None
    """Their own deadline, if it comes before everyone's."""


class CollectionOpened(Record):
    """Later events name the collection by this event's sequence number."""

    type: Literal["collection_opened"] = "collection_opened"
    purpose: Purpose
    invitees: tuple[Invitee, ...]
    until: float
    text: str = ""
    """What is to be approved."""
    buttons: dict[str, str] = {}  # noqa: RUF012
    """The approval's labels, by action."""
    ref: str = ""
    """The value of those buttons, or the number of the verdict that has the question."""


class PeopleAsked(Record):
    """Their time has come, so they are sent the request, or with `again` its reminder."""

    type: Literal["people_asked"] = "people_asked"
    collection: int
    users: tuple[str, ...]
    again: bool = False


class AnswerWritten(Record):
    """A direct message, or one field of the form. The same key again is an edit."""

    type: Literal["answer_written"] = "answer_written"
    collection: int
    key: str
    author: Person
    text: str = ""
    prompt: str = ""
    """The question above the form's field. Empty for a message."""


class AnswerRemoved(Record):
    """A part of an answer was deleted or replaced."""

    type: Literal["answer_removed"] = "answer_removed"
    collection: int
    user: str
    key: str


class ChoiceMade(Record):
    """Someone sent the form, with the options that they back."""

    type: Literal["choice_made"] = "choice_made"
    collection: int
    author: Person
    choices: tuple[str, ...]


class Declined(Record):
    """Someone will give no answer."""

    type: Literal["declined"] = "declined"
    collection: int
    user: str
    excuse: Excuse


class CollectionClosed(Record):
    """Nobody is waited for any longer."""

    type: Literal["collection_closed"] = "collection_closed"
    collection: int
    text: str = ""
    """What became of an approval."""


Change = PeopleAsked | AnswerWritten | AnswerRemoved | ChoiceMade | Declined | CollectionClosed
Event = CollectionOpened | Change


@dataclass(frozen=True, slots=True)
class Collection:
    """Who has been asked, and what each has answered so far."""

    id: int
    opened: CollectionOpened
    until: float
    asked: frozenset[str] = frozenset()
    reminded: frozenset[str] = frozenset()
    asked_late: frozenset[str] = frozenset()
    """Whoever is asked past the time for their reminder, as after an outage, gets none."""
    parts: Mapping[str, AnswerWritten] = field(default_factory=dict)
    """By key."""
    choices: Mapping[str, ChoiceMade] = field(default_factory=dict)
    excuses: Mapping[str, Excuse] = field(default_factory=dict)
    typed_at: float = 0
    """When the last message came."""
    closed_at: float | None = None
    outcome: str = ""

    @property
    def purpose(self) -> Purpose:
        return self.opened.purpose

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def takes_words(self) -> bool:
        return self.purpose in ("opinion", "update", "question")

    @property
    def authors(self) -> list[Person]:
        """Those who have answered, by name."""
        chose = (made.author for made in self.choices.values() if made.choices)
        found = {person.id: person for person in (*chose, *(part.author for part in self.parts.values()))}
        return sorted(found.values(), key=lambda person: person.name.casefold())

    @property
    def answered(self) -> set[str]:
        return {person.id for person in self.authors}

    def invitee(self, user: str) -> Invitee | None:
        return next((one for one in self.opened.invitees if one.user == user), None)

    def written_by(self, user: str) -> list[AnswerWritten]:
        """Return a person's words: the form's fields in order, then messages as they were sent."""
        own = (part for part in self.parts.values() if part.author.id == user and part.text)
        return sorted(own, key=lambda part: (not part.prompt, part.key))


def changed(collection: Collection, event: Change, at: float) -> Collection:
    """Return the collection after an event."""
    match event:
        case PeopleAsked(again=True):
            return replace(collection, reminded=collection.reminded | {*event.users})
        case PeopleAsked():
            late = {
                one.user
                for one in collection.opened.invitees
                if one.user in event.users and one.remind_at <= at
            }
            return replace(
                collection, asked=collection.asked | {*event.users}, asked_late=collection.asked_late | late
            )
        case AnswerWritten():
            return replace(
                collection,
                parts={**collection.parts, event.key: event},
                typed_at=collection.typed_at if event.prompt else at,
            )
        case AnswerRemoved():
            return replace(collection, parts={k: v for k, v in collection.parts.items() if k != event.key})
        case ChoiceMade():
            return replace(collection, choices={**collection.choices, event.author.id: event})
        case Declined():
            return replace(
                collection,
                excuses={**collection.excuses, event.user: event.excuse},
                choices={user: made for user, made in collection.choices.items() if user != event.user},
            )
        case CollectionClosed():
            return replace(collection, closed_at=at, outcome=event.text)
        case _:
            assert_never(event)
