"""The interface to a database's full-text index."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from sqlalchemy import Connection

WINDOW = 1000
"""Only so many of the newest matches are ranked: scoring is what makes a common word slow."""
PER_TERM = 2000
"""A term is followed into so many of the newest decisions. One that is in more says little."""

Part = Literal["heading", "text", "facts"]
"""The topic and decision; those and the verdict's other words; the fact sheet or an imported file."""


class Phrase(NamedTuple):
    """Words that must appear together, the last perhaps only as a prefix."""

    words: str
    is_prefix: bool = False


class Holders(NamedTuple):
    """The newest decisions that hold a phrase: how many, the oldest, and those of them that are wanted."""

    size: int
    oldest: int
    numbers: list[int]


Match = tuple[int, str, float]
"""A decision's number, its standing, and a score for which lower is better."""


class Index(Protocol):
    """The full-text queries that each kind of database provides."""

    def tiers(
        self, db: Connection, phrases: list[Phrase], limit: int, channels: Collection[str] | None
    ) -> Iterator[Sequence[Match]]:
        """Yield the decisions with every phrase in their heading, and then, if asked, in their text."""

    def newest(
        self, db: Connection, part: Part, phrase: Phrase, channels: Collection[str] | None, decided: bool
    ) -> Holders:
        """Find a phrase in one part. With `decided`, only people's decisions in Slack are wanted."""

    def among(self, db: Connection, part: Part, phrase: Phrase, numbers: list[int]) -> Sequence[int]:
        """Keep the decisions that hold the phrase in that part."""
