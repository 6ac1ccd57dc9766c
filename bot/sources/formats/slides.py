"""Reads a PowerPoint deck: each slide under its title, and then its speaker's notes."""

from collections.abc import Iterable, Iterator
from functools import cache

from bot.sources.document import Block, Heading, Layout
from bot.sources.formats.drawings import Drawings
from bot.sources.formats.marks import COMMENTS
from bot.sources.formats.package import Package, first_target, target_of
from bot.sources.formats.table import joined

HIDDEN_SLIDES = "hidden slides"


def read_slides(package: Package, name: str) -> Layout:
    """Number slides as PowerPoint does, which counts the hidden ones too."""
    relations, layout, pattern = package.relations(name), Layout(), cache(package.xml)
    for number, entry in enumerate(package.xml(name).findall("sldIdLst/sldId"), 1):
        slide = package.xml(part := target_of(relations, entry))
        if slide.get("show") in ("0", "false"):
            layout.left_out.add(HIDDEN_SLIDES)
            continue
        own = package.relations(part)
        drawings = Drawings(package, part, layout.left_out, pattern(first_target(own, "slideLayout")))
        shapes, notes = list(drawings.shapes(slide.findall("cSld/spTree/*"))), list[Block]()
        if page := first_target(own, "notesSlide"):
            bodies = package.xml(page).findall(".//ph[@type='body']/../../..")
            notes += Drawings(package, page, layout.left_out).shapes(bodies)
        layout.left_out.update([COMMENTS] * bool(first_target(own, "comments")))
        layout.blocks += slide_blocks(number, shapes, notes)
    return layout


def slide_blocks(number: int, shapes: Iterable[Block], notes: Iterable[Block]) -> Iterator[Block]:
    """Put a slide's title first, and give everything its place."""
    yield Heading("")
    for block in sorted(shapes, key=lambda block: not isinstance(block, Heading)):
        yield block._replace(place=joined(f"slide {number}", block.place))
    yield from (block._replace(place=f"notes of slide {number}") for block in notes)
