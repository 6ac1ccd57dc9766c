"""The judge's calls, and the verdicts that it or a person gives."""

from typing import Literal

from bot.discussion.record import Record
from bot.discussion.spec import Person
from bot.discussion.verdict import Verdict


class TriageStarted(Record):
    """The judge was asked what these replies are."""

    type: Literal["triage_started"] = "triage_started"
    keys: tuple[str, ...] = ()


class Triaged(Record):
    """In formats 0001 and 0002, the judge said whether all the replies together bring anything new."""

    type: Literal["triaged"] = "triaged"
    call: int
    substantial: bool
    only_asks: bool = False
    """They hold a question, and no new fact or objection."""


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


class Upheld(Record):
    """A follow-up came to the decision that the run `run` has already, whose verdict stays as it is."""

    type: Literal["upheld"] = "upheld"
    run: str
    verdict: Verdict


class Recorded(Record):
    """People gave a decision to put on record. It is ruled once its channel, if it has one, is found."""

    type: Literal["recorded"] = "recorded"
    verdict: Verdict
    by: Person | None
    """Nobody, for an imported record that is only proposed."""
    at: float | None = None
    supersedes: str | None = None
