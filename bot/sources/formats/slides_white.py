"""Finds the text of a slide that is transparent, or white with only a white background behind it."""

from collections.abc import Callable, Iterator, Sequence
from xml.etree.ElementTree import Element

from bot.sources.formats.package import value_at, whole

_FILLS = ("solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_SHAPES = ("sp", "pic", "grpSp", "graphicFrame", "cxnSp", "AlternateContent", "contentPart")


def frame_of(shape: Element) -> list[int]:
    """Return a shape's left, top, width and height, as far as it has its own."""
    sides = (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))
    texts = (
        value_at(shape, f"*/xfrm/{tag}", side) or value_at(shape, f"xfrm/{tag}", side) for tag, side in sides
    )
    return [whole(text) for text in texts if text]


def unseen_runs(slide: Element, patterns: Callable[[], Sequence[Element]]) -> Iterator[Element]:
    """`patterns` gives the layout, master and theme. Only a colour that is set on the text itself counts."""
    for shape in slide.findall("cSld/spTree/sp"):
        is_bare = None
        for run in shape.findall("txBody/p/r[rPr]"):
            if any(
                run.find(f"rPr/{one}") is not None for one in ("ln/solidFill", "effectLst/*", "highlight")
            ):
                continue
            colour = run.find("rPr/solidFill/*")
            if value_at(colour, "alpha") in ("0", "0%"):
                yield run
            elif colour is not None and run.find("rPr/hlinkClick") is None:
                layout, master, theme = patterns()
                if _is_white(colour, (slide, layout, master), theme):
                    is_bare = (
                        _is_on_white(shape, (slide, layout, master), theme) if is_bare is None else is_bare
                    )
                    yield from [run] * is_bare


def _is_white(colour: Element | None, pages: Sequence[Element], theme: Element) -> bool:
    if colour is not None and colour.tag == "schemeClr" and not len(colour):
        maps = (
            one for page in pages for one in (*page.findall("*/overrideClrMapping"), *page.findall("clrMap"))
        )
        name = colour.get("val", "")
        name = next(maps, Element("")).get(name, name)
        colour = next(
            (one[0] for one in theme.findall("*/clrScheme/*") if one.tag == name and len(one)), None
        )
    if colour is None or len(colour):
        return False
    return colour.get("lastClr", colour.get("val", "")).upper() == "FFFFFF"


def _is_on_white(shape: Element, pages: Sequence[Element], theme: Element) -> bool:
    ground = next((one for page in pages for one in page.findall("cSld/bg/*")), Element(""))
    first = theme.find(".//bgFillStyleLst/*")
    is_plain = first is not None and first.tag == "solidFill" and first.find("*/*") is None
    colour = ground.find("*" if ground.get("idx") == "1001" and is_plain else "solidFill/*")
    # An empty placeholder of a pattern is not drawn, but it hands its fill down.
    painted = (
        one
        for page in pages
        for one in page.findall("cSld/spTree/*")
        if one.tag in _SHAPES and _is_painted(one)
    )
    is_placed = shape.find("*/nvPr/ph") is not None
    return _is_white(colour, pages, theme) and not any(
        _may_meet(shape, one) or (is_placed and one.find("*/nvPr/ph") is not None) for one in painted
    )


def _is_painted(shape: Element) -> bool:
    is_styled = shape.find("style") is not None and shape.find("spPr/noFill") is None
    return shape.tag != "sp" or is_styled or any(one.tag in _FILLS for one in shape.findall("spPr/*"))


def _may_meet(shape: Element, other: Element) -> bool:
    a, b = frame_of(shape), frame_of(other)
    if len(a) < 4 or len(b) < 4 or any(whole(value_at(one, "*/xfrm", "rot")) for one in (shape, other)):
        return True
    return all(a[way] <= b[way] + b[way + 2] and b[way] <= a[way] + a[way + 2] for way in (0, 1))
