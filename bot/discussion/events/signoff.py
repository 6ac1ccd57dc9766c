"""What may still happen to a run that has ended."""

from typing import Literal

from bot.discussion.record import Record
from bot.discussion.spec import Person
from bot.discussion.verdict import Verdict


class Amended(Record):
    """An update that came after its standup had ended."""

    type: Literal["amended"] = "amended"
    key: str
    author: Person
    text: str = ""


class Reopened(Record):
    type: Literal["reopened"] = "reopened"
    by: Person


class Voted(Record):
    type: Literal["voted"] = "voted"
    by: Person
    option: str


class Accepted(Record):
    type: Literal["accepted"] = "accepted"
    by: Person


class Overridden(Record):
    type: Literal["overridden"] = "overridden"
    by: Person
    verdict: Verdict


class Superseded(Record):
    type: Literal["superseded"] = "superseded"
    by_run: str
    decision: str


class Assigned(Record):
    """Gives a next step its owner. A step one past the last is a new one."""

    type: Literal["assigned"] = "assigned"
    by: Person
    step: int
    owner: str | None
    step_text: str
    done: bool = False


class ReviewSet(Record):
    type: Literal["review_set"] = "review_set"
    by: Person
    date: str | None
    due: float | None


class ReviewAsked(Record):
    type: Literal["review_asked"] = "review_asked"


class Reaffirmed(Record):
    type: Literal["reaffirmed"] = "reaffirmed"
    by: Person
