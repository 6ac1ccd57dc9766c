"""Reads a PowerPoint deck: each slide under its title, and then its speaker's notes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from bot.sources.document import WIDTH, Block, Heading, Layout, Paragraph
from bot.sources.formats.boxes import text_of
from bot.sources.formats.drawings import Drawings
from bot.sources.formats.marks import COMMENTS, HIDDEN_TEXT
from bot.sources.formats.package import Package, first_target, target_of, whole
from bot.sources.formats.slides_white import frame_of, unseen_runs
from bot.sources.formats.table import joined

HIDDEN_SLIDES = "hidden slides"


class Shape(NamedTuple):
    """Something on a slide."""

    blocks: list[Block]
    frame: Sequence[float]
    """Its left, top, width and height, if it has all of those of its own."""


def read_slides(package: Package, name: str) -> Layout:
    """Number slides as PowerPoint does, which counts the hidden ones too."""
    relations, layout, pattern = package.relations(name), Layout(), cache(package.xml)
    deck = package.xml(name)
    size = [whole(one.get(side)) for one in deck.findall("sldSz") for side in ("cx", "cy")]
    for number, entry in enumerate(deck.findall("sldIdLst/sldId"), 1):
        slide = package.xml(part := target_of(relations, entry))
        if slide.get("show") in ("0", "false"):
            layout.left_out.add(HIDDEN_SLIDES)
            continue
        own = package.relations(part)
        for run in unseen_runs(
            slide, cache(partial(_patterns, package, first_target(own, "slideLayout"), pattern))
        ):
            layout.left_out.update([HIDDEN_TEXT] * bool(run.findtext("t", "").strip()))
            run[:] = [one for one in run if one.tag != "t" or (one.text or "").isspace()]
        drawings = Drawings(package, part, layout.left_out, pattern(first_target(own, "slideLayout")))
        drawn = [Shape([*drawings.shapes([one])], frame_of(one)) for one in slide.findall("cSld/spTree/*")]
        shapes, notes = arranged(drawn, size, layout.left_out), list[Block]()
        if page := first_target(own, "notesSlide"):
            bodies = package.xml(page).findall(".//ph[@type='body']/../../..")
            notes += Drawings(package, page, layout.left_out).shapes(bodies)
        layout.left_out.update([COMMENTS] * bool(first_target(own, "comments")))
        layout.blocks += slide_blocks(number, shapes, notes)
    return layout


def _patterns(package: Package, layout: str, xml: Callable[[str], Element]) -> list[Element]:
    master = first_target(package.relations(layout), "slideMaster")
    return [xml(layout), xml(master), xml(first_target(package.relations(master), "theme"))]


def arranged(shapes: list[Shape], size: Sequence[float], left_out: set[str]) -> list[Block]:
    """Leave out what is parked beside the slide, and quote text boxes that form a grid as its rows.

    Shapes are stored in the order of their making, which may put a price after the wrong name.
    """
    shown = [one for one in shapes if one.blocks and not _is_outside(one.frame, size)]
    left_out.update([HIDDEN_TEXT] * any(one.blocks and _is_outside(one.frame, size) for one in shapes))
    for grid in _grids([one for one in shown if len(one.frame) == 4 and _is_text(one)]):
        text = "\n".join(" | ".join(text_of(one.blocks).replace("\n", "; ") for one in row) for row in grid)
        if len(grid) > 1 and len(text) <= WIDTH:
            boxes = [one for row in grid for one in row]
            shown[min(map(shown.index, boxes))] = Shape([Paragraph(text, keeps_lines=True)], ())
            shown = [one for one in shown if one not in boxes]
    return [block for one in shown for block in one.blocks]


def _is_outside(frame: Sequence[float], size: Sequence[float]) -> bool:
    is_known = len(frame) == 4 and len(size) == 2
    return is_known and any(frame[way] > size[way] or frame[way] + frame[way + 2] < 0 for way in (0, 1))


def _is_text(shape: Shape) -> bool:
    return all(isinstance(block, Paragraph) for block in shape.blocks)


def _grids(boxes: list[Shape]) -> list[list[list[Shape]]]:
    """Find the runs of rows whose boxes stand side by side, and each under one of the row above."""
    rows: list[list[Shape]] = []
    for box in sorted(boxes, key=lambda one: one.frame[1]):
        if not rows or box.frame[1] - rows[-1][0].frame[1] > min(box.frame[3], rows[-1][0].frame[3]) / 2:
            rows.append([])
        rows[-1].append(box)
    grids: list[list[list[Shape]]] = []
    for above, row in pairwise([[], *(sorted(row, key=lambda one: one.frame[0]) for row in rows)]):
        pairs = ((one.frame, other.frame) for one, other in zip(above, row, strict=True))
        if not (
            len(above) == len(row) > 1 and all(a[0] < b[0] + b[2] and b[0] < a[0] + a[2] for a, b in pairs)
        ):
            grids.append([])
        grids[-1].append(row)
    return grids


def slide_blocks(number: int, shapes: Iterable[Block], notes: Iterable[Block]) -> Iterator[Block]:
    """Put a slide's title first, and give everything its place."""
    yield Heading("")
    for block in sorted(shapes, key=lambda block: not isinstance(block, Heading)):
        yield block._replace(place=joined(f"slide {number}", block.place))
    yield from (block._replace(place=f"notes of slide {number}") for block in notes)
