"""The work behind a verdict, as it is stored. `memo.py` lays it out."""

import re
from typing import Literal

from bot.discussion.stored import Kept, Prose, Stored

CITATION = re.compile(r" ?\[(F\d+(?:, F\d+)*)\]")
"""How the brief's Markdown points at facts."""

CellStatus = Literal["met", "unmet", "unknown"]


class Claim(Stored):
    """A statement, and the ids of the facts that it rests on."""

    text: Prose
    facts: tuple[Kept, ...] = ()


class Premise(Claim):
    """Something that has to stay true for a decision to hold."""

    doubted_by: Kept | None = None


class Cell(Stored):
    """How one option does by one criterion. One that cites no fact is unknown."""

    option: Prose
    criterion: Prose
    finding: Prose
    facts: tuple[Kept, ...] = ()
    status: CellStatus = "unknown"


class Unknown(Stored):
    """What the facts do not settle, and who could settle it."""

    question: Prose
    matters: Prose = ""
    who: Prose = ""
    ask: Kept | None = None
    """Their Slack id, if it is known."""


class Brief(Stored):
    """What the judge wrote besides its verdict. The texts are Markdown, with citations."""

    headline: Prose = ""
    answer: Prose = ""
    """The verdict's recommendation and reasons, with citations. With no body, the brief opens with it."""
    body: Prose = ""
    """The whole memo, in the judge's own order. Readers prefer that to a form that has been filled in."""
    comparison: tuple[Cell, ...] = ()
    risks: tuple[Claim, ...] = ()
    unknowns: tuple[Unknown, ...] = ()
    dissent: tuple[Prose, ...] = ()
    """As the judge put it. Where it gave none, the verdict has the ballots."""
    notes: tuple[Prose, ...] = ()
    """Warnings that code added, such as of figures that no fact gives."""
