"""What a source becomes, and the limits that all sources share.

A reader gives a `Layout` of headings, paragraphs and tables, which is cut into a `Document` of passages.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.discussion.facts.rows import Rows

MAX_BYTES = 20_000_000
SECONDS = 20
WIDTH = 400
"""Characters in a passage."""

TOO_LARGE = "It is over 20 MB, which is the limit. Give the part that matters."
SIGN_IN = "It leads to a sign-in page. Attach a copy, or paste the part that matters."


class Unreadable(Exception):
    """A source cannot be read. The text is the reason and the fix, with none of the source's words."""


class Heading(NamedTuple):
    """What follows is cited as being under it. One with no text ends the headings of its level."""

    text: str
    level: int = 1
    place: str = ""


class Paragraph(NamedTuple):
    """Running text of any length."""

    text: str
    place: str = ""
    """Such as a page or a slide. The heading is added to it."""
    url: str | None = None
    keeps_lines: bool = False
    """Its line breaks and indents mean something, as in code or a log."""


@dataclass(eq=False, slots=True)
class Cell:
    """A table's cell. One that spans rows or columns stands, as the same object, in each place it covers."""

    text: str
    value: float | str | None = None
    """The number or ISO date that the file stores. Where it stores none, the text is parsed."""
    is_header: bool = False
    is_bold: bool = False


class Row(NamedTuple):
    """A table's cells by column, under the number by which the row is cited."""

    number: int
    cells: dict[int, Cell]
    follows_blank: bool = False


class Table(NamedTuple):
    """Cells as they are laid out. Titles, headers and further tables among them are found when it is cut."""

    rows: list[Row]
    place: str = ""
    name: str = ""
    """Without one it is numbered, and cited as "table 2"."""
    may_use_decimal_comma: bool = False
    may_go_on: bool = False
    """It starts a page where the table before it ended one."""


def rows_of(texts: Iterable[Iterable[str]]) -> list[Row]:
    """Make rows of plain texts, with no spans."""
    return [
        Row(number, {column: Cell(text) for column, text in enumerate(row) if text})
        for number, row in enumerate(texts, 1)
    ]


Block = Heading | Paragraph | Table


@dataclass
class Layout:
    """A file as its author sees it, in reading order. Its secrets are masked when it is cut."""

    blocks: list[Block] = field(default_factory=list)
    lacks: str = ""
    """What it has that could not be read, and what to do."""
    left_out: set[str] = field(default_factory=set)
    """The kinds of thing that were passed over, such as "hidden rows"."""


class Part(NamedTuple):
    """A passage of a source, such as a paragraph or a row."""

    text: str
    place: str = ""
    url: str | None = None
    rows: Rows | None = None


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
    url: str = ""
    """Where it was fetched from, which its relative links start from."""
