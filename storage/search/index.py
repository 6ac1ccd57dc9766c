"""The interface to a database's full-text index."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Protocol

from sqlalchemy import Connection

WINDOW = 1000
"""Only so many of the newest matches are ranked: scoring is what makes a common word slow."""
PER_TERM = 2000
"""Recall follows a term into so many of the newest headings. One that is in more says little."""


class Phrase(NamedTuple):
    """Words that must appear together, the last perhaps only as a prefix."""

    words: str
    is_prefix: bool = False


Match = tuple[int, str, float]
"""A decision's number, its standing, and a score for which lower is better."""


class Index(Protocol):
    """The full-text queries that each kind of database provides."""

    def tiers(
        self, db: Connection, phrases: list[Phrase], limit: int, channels: Collection[str] | None
    ) -> Iterator[Sequence[Match]]:
        """Yield the decisions with every phrase in their heading, and then, if asked, anywhere."""

    def newest(
        self, db: Connection, phrase: Phrase, channels: Collection[str] | None
    ) -> tuple[int, int, list[int]]:
        """Of the newest headings with the phrase, return how many, the oldest, and those in the channels."""

    def among(self, db: Connection, phrase: Phrase, numbers: list[int]) -> Sequence[int]:
        """Keep the decisions whose heading holds the phrase."""
