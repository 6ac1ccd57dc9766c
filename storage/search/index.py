"""The interface to a database's full-text index."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from sqlalchemy import Connection

from storage.scope import Scope

WINDOW = 1000
"""Only so many of the newest matches are ranked: scoring is what makes a common word slow."""

Part = Literal["heading", "text", "facts"]
"""The topic and decision; those and the verdict's other words; the fact sheet or an imported file."""


class Phrase(NamedTuple):
    """Words that must appear together, the last perhaps only as a prefix."""

    words: str
    is_prefix: bool = False


class Field(NamedTuple):
    """The decisions that a search is among."""

    scope: Scope
    newest: list[int]
    """The numbers of the newest, of which there is at least one."""
    is_whole: bool
    """`newest` has them all."""
    total: int
    """About how many the whole log holds."""


class Holders(NamedTuple):
    """The decisions of a field that hold a phrase. A common one is followed only into the newest."""

    share: float
    """About what part of the log holds it."""
    numbers: Sequence[int]
    unchecked_below: int = 0


Match = tuple[int, str, float]
"""A decision's number, its standing, and a score for which lower is better."""
Place = tuple[Phrase, Part]


class Index(Protocol):
    """The full-text queries that each kind of database provides."""

    def tiers(
        self, db: Connection, phrases: list[Phrase], limit: int, field: Field
    ) -> Iterator[Sequence[Match]]:
        """Yield the decisions with every phrase in their heading, and then, if asked, in their text."""

    def holders(
        self, db: Connection, phrases: Sequence[Phrase], parts: Sequence[Part], field: Field, depth: int = 0
    ) -> Mapping[Place, Holders]:
        """Find each phrase in each part. `depth` replaces the usual limit on following a common one."""

    def among(self, db: Connection, wanted: Mapping[Place, list[int]]) -> Mapping[Place, Sequence[int]]:
        """For each phrase and part, keep those of its decisions that hold it there."""
