"""What every reader gives: a source's text in parts, each with its place. And the limits that all share."""

from dataclasses import dataclass, field
from typing import NamedTuple

MAX_BYTES = 20_000_000
SECONDS = 20
WIDTH = 400
"""Characters in a passage."""

TOO_LARGE = "It is over 20 MB, which is the limit. Give the part that matters."
SIGN_IN = "It leads to a sign-in page. Attach a copy, or paste the part that matters."


class Unreadable(Exception):
    """A source cannot be read. The text is the reason and the fix, with none of the source's words."""


class Part(NamedTuple):
    """A stretch of a source, such as a page or a row."""

    text: str
    place: str = ""
    url: str | None = None


@dataclass
class Document:
    """A source's parts, in order."""

    parts: list[Part] = field(default_factory=list)
    lacks: str = ""
    """What it has that could not be read, and what to do."""


@dataclass(frozen=True)
class Download:
    """A source's bytes, with what is known of their format."""

    data: bytes
    name: str
    media_type: str = ""
