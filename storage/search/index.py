"""What search needs of a database's full-text index."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Protocol

from sqlalchemy import Connection

WINDOW = 1000
"""Only so many of the newest matches are ranked: scoring is what makes a common word slow."""
PER_TERM = 2000
"""Recall follows a term into so many of the newest headings. One that is in more says little."""


class Phrase(NamedTuple):
    words: str
    is_prefix: bool = False


Match = tuple[int, str, float]
"""A decision's number, its standing, and a score for which lower is better."""


class Index(Protocol):
    def tiers(
        self, db: Connection, phrases: list[Phrase], limit: int, channels: Collection[str] | None
    ) -> Iterator[Sequence[Match]]:
        """Decisions with every phrase in their heading, and then, if asked, anywhere."""

    def newest(
        self, db: Connection, phrase: Phrase, channels: Collection[str] | None
    ) -> tuple[int, int, list[int]]:
        """Of the newest headings with the phrase: how many, the oldest, and those decided in the channels."""

    def among(self, db: Connection, phrase: Phrase, numbers: list[int]) -> Sequence[int]:
        """Those whose heading holds the phrase."""
