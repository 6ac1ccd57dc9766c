"""A harvested result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from bot.discussion.spec import NO_CONSENSUS, Precedent
from bot.discussion.stored import Holds, Kept, Original, Prose, Reason, Stored
from bot.discussion.verdicts.brief import Brief, Premise
from bot.text.limit import Sentences


@dataclass(frozen=True)
class Section:
    """Puts a field of the verdict in its JSON, search, the exports, the terminal and the dashboard.

    The field is a text, or a tuple of texts or of objects that have a `text`.
    """

    heading: str
    without_consensus: str = ""
    """Its heading then, if that is another."""
    is_searched: bool = True


class Verdict(Stored):
    """A decision and its reasons, as the judge, a person or another bot gave it.

    The judge writes the fields that are marked `Sentences`. The built-in model is held to those limits.
    """

    decision: Kept
    source: Literal["judge", "person", "bot"]
    decided_by: Kept
    """The judge's persona id, or a Slack id."""
    recommendation: Annotated[Prose, Sentences(240)] = ""
    summary: Annotated[Prose, Sentences(240)] = ""
    reasoning: Annotated[Reason, Sentences(500)] = ""
    rests_on: tuple[Kept, ...] = ()
    """The ids of the facts that settle it."""
    would_change: Annotated[Prose, Section("What would change it", is_searched=False), Sentences(240)] = ""
    conditions: Annotated[
        tuple[Prose, ...], Section("Conditions", "What would settle it"), Sentences(200, items=3)
    ] = ()
    caveats: Annotated[tuple[Prose, ...], Section("Caveats"), Sentences(200, items=2)] = ()
    dissent: Annotated[tuple[Prose, ...], Sentences(200, items=3)] = ()
    actions: Annotated[tuple[Prose, ...], Sentences(200, items=3)] = ()
    owners: tuple[Kept | None, ...] = ()
    """In a standup, a Slack id for each action."""
    agreed: Prose = ""
    split: Prose = ""
    """What those who were asked agree on, and what they split over."""
    minority: Kept | None = None
    """The id of the fact that is their minority's best reason."""
    premises: Annotated[tuple[Premise, ...], Section("Holds as long as")] = ()
    question: Annotated[Prose, Section("Open question", is_searched=False)] = ""
    """The one unknown that could change the decision."""
    question_who: Prose = ""
    question_for: Kept | None = None
    """Who would know: their name or role, and their Slack id."""
    question_waits: bool = False
    """They are asked only after a click."""
    brief: Brief | None = None
    is_plan: bool = False
    """The decision was not among the options until the judge named it."""
    same_as: dict[str, Kept] = {}  # noqa: RUF012
    """For each label that the judge found to be another name for an option, that option."""
    status: Kept = ""
    document: Original = ""
    """For an imported record, its status as written, and its whole text."""
    tally: dict[str, int] = {}  # noqa: RUF012
    missing: tuple[Kept, ...] = ()
    relies_on: Precedent | None = None
    contradicts: Precedent | None = None
    payload: Annotated[dict[str, Any], Holds.DATA] | None = None
    """For a loop's question, the result as the loop reads it. Without one, the judge's view is no result."""

    @property
    def is_unseen(self) -> bool:
        """Nobody had the chance to back it, by this name or another."""
        return self.is_plan and self.decision not in self.same_as.values()

    @property
    def against_tally(self) -> bool:
        """Some other option had more ballots than the one decided on."""
        return not self.is_unseen and self.tally.get(self.decision, 0) < max(self.tally.values(), default=0)


SECTIONS = {
    name: mark
    for name, field in Verdict.model_fields.items()
    for mark in field.metadata
    if isinstance(mark, Section)
}


def section_texts(name: str, verdict: Mapping[str, Any]) -> list[str]:
    """Return the texts in one section of a verdict's JSON."""
    items = [verdict[name]] if isinstance(verdict[name], str) else verdict[name]
    return [item if isinstance(item, str) else item["text"] for item in items if item]


def paragraphs(verdict: Mapping[str, Any]) -> dict[str, str]:
    """Return the sections of a verdict's JSON that are one text each, by heading."""
    return {_heading(name, verdict): verdict[name] for name in SECTIONS if isinstance(verdict[name], str)}


def lists(verdict: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return its other sections, by heading."""
    names = (name for name in SECTIONS if not isinstance(verdict[name], str))
    return {_heading(name, verdict): section_texts(name, verdict) for name in names}


def _heading(name: str, verdict: Mapping[str, Any]) -> str:
    section = SECTIONS[name]
    return (verdict["decision"] == NO_CONSENSUS and section.without_consensus) or section.heading


class ThreadDraft(Stored):
    """What a model takes a thread to have decided, for a person to correct. It is never stored."""

    topic: str = ""
    decision: str = ""
    reasons: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    """Like `reasons`, the ids of passages."""
    steps: tuple[str, ...] = ()
