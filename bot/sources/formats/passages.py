"""Cuts a file's headings, paragraphs and tables into passages, each with its place and its secrets masked."""

import re
from collections import Counter
from collections.abc import Iterable

from bot.sources.document import WIDTH, Block, Document, Heading, Layout, Paragraph, Part
from bot.sources.formats.boxes import text_of
from bot.sources.formats.marks import visible
from bot.sources.formats.table import Tables, joined, under
from bot.sources.formats.text import prose
from bot.text.masking import mask
from bot.text.passages import pack

_SHORT = 60
_TAB_IN_FIGURES = re.compile(r"(?<=\d) ?\t\s*+(?=\d)")
_PAGE_NUMBER = re.compile(r"\W*+(?:\w++ )?\d++(?:\W++(?:\w++ )?\d++)?\W*+")


def cut(layout: Layout) -> Document:
    """Cite each passage by its own place and the heading that it is under."""
    parts: list[Part] = []
    headings: dict[int, str] = {}
    times = Counter(_title(block) for block in layout.blocks if isinstance(block, Heading))
    tables, count, heading = Tables(), 0, ""
    for block in layout.blocks:
        place = mask(visible(block.place))
        if isinstance(block, Heading):
            parts += prose(block.text, place)
            headings = {level: text for level, text in headings.items() if level < block.level}
            if title := _title(block):
                headings[block.level] = title
            # A "Price" that stands under each vendor is told apart by the heading above it.
            heading = under(*list(headings.values())[-2 if title and times[title] > 1 else -1 :])
        elif isinstance(block, Paragraph):
            parts += (_lines if block.keeps_lines else prose)(block.text, joined(place, heading), block.url)
        else:
            count += not block.name
            number = "" if block.name else f"table {count}"
            named = block._replace(place=joined(place, heading, number), name=mask(block.name) or number)
            parts += tables.parts(named)
    return Document(parts, " ".join(filter(None, (layout.lacks, _left_out(sorted(layout.left_out))))))


def join_short_lines(blocks: list[Block]) -> list[Block]:
    """Join a short line that is no sentence, such as a price on a card or an item of a list, to the next."""
    found: list[Block] = []
    is_open = False
    for block in map(_without_tabs, blocks):
        match found[-1:], block:
            case [Paragraph(text=before)], Paragraph(text=text) if (
                is_open and len(before) + len(text) < WIDTH
            ):
                found[-1] = Paragraph(f"{before}\n{text}", keeps_lines=True)
            case _:
                found.append(block)
        is_open = isinstance(block, Paragraph) and len(block.text) <= _SHORT and not block.text.endswith(".")
    return found


def _without_tabs(block: Block) -> Block:
    """Figures that a tab parts are two, where "10 500" would be one."""
    if not isinstance(block, Paragraph) or block.keeps_lines:
        return block
    return block._replace(text=_TAB_IN_FIGURES.sub(" | ", block.text).replace("\t", " "))


def margins(kind: str, versions: Iterable[list[Block]]) -> list[Block]:
    """Give each different page header or footer once, unless it is only a page's number."""
    texts = dict.fromkeys(" ".join(text_of(blocks).split()) for blocks in versions)
    return [Paragraph(text, f"page {kind}") for text in texts if not _PAGE_NUMBER.fullmatch(text)]


def _title(heading: Heading) -> str:
    return " ".join(mask(visible(heading.text)).partition(" (http")[0].split())


def _lines(text: str, place: str, url: str | None) -> list[Part]:
    return [
        Part(piece, place, url) for piece in pack(mask(visible(text)).strip("\n"), WIDTH) if piece.strip()
    ]


def _left_out(kinds: list[str]) -> str:
    listed = " and ".join(filter(None, (", ".join(kinds[:-1]), *kinds[-1:])))
    return f"Moot left out its {listed}." if kinds else ""
