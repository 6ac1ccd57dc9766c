"""The events of the watch. All but `NewsChecked` happen to the run that holds a decision."""

from typing import Literal

from bot.discussion.spec import Person
from bot.discussion.stored import Kept, Prose, Stored
from bot.discussion.verdicts.brief import Premise


class Pointer(Stored):
    """Where a premise's words are in a decision's reasons. They are never copied, so they go with those."""

    checksum: int
    """Of the sentence."""
    start: int
    end: int


class PremisesRead(Stored):
    """A model pointed at the premises in the reasons of a decision that had none."""

    type: Literal["premises_read"] = "premises_read"
    version: int
    """Tells whether the reasons have changed since."""
    found: tuple[Pointer, ...] = ()


class PremisesSet(Stored):
    """A person gave the decision's premises, which also has it watched again."""

    type: Literal["premises_set"] = "premises_set"
    by: Person
    premises: tuple[Premise, ...]


class Doubted(Stored):
    """News in the run `run` goes against a premise. With no text, the news has been withdrawn."""

    type: Literal["doubted"] = "doubted"
    premise: int
    """The checksum of its words."""
    run: Kept
    channel: Kept
    origin: Literal["own", "public", "private"]
    """The news is from the decision's own channel, or from another of either kind.

    A private channel is `private` even to its own decision, if a scoped token started that and can read it.
    """
    name: Kept
    link: Kept | None
    text: Prose = ""


class DoubtsRaised(Stored):
    """The direct message `post` was queued, to tell whoever decided of the doubts on these premises."""

    type: Literal["doubts_raised"] = "doubts_raised"
    premises: tuple[int, ...]
    post: Kept


class PremiseHeld(Stored):
    """A person answered a doubt: the decision still holds."""

    type: Literal["premise_held"] = "premise_held"
    by: Person
    premise: int


class Unwatched(Stored):
    """A person stopped the watch on the decision."""

    type: Literal["unwatched"] = "unwatched"
    by: Person


class NewsChecked(Stored):
    """The run's news with these checksums was checked against the likely decisions."""

    type: Literal["news_checked"] = "news_checked"
    checksums: tuple[int, ...]


PremiseEvent = PremisesRead | PremisesSet | Doubted | DoubtsRaised | PremiseHeld | Unwatched | NewsChecked
