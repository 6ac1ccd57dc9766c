"""Finds the white text of a Word document that has only the white page behind it."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from bot.sources.formats.package import value_at
from bot.sources.formats.word_styles import Styles

_FLOATING = {"anchor", "pict", "framePr", "background"}
_EFFECTS = {"outline", "shadow", "emboss", "imprint", "textOutline", "textFill", "glow", "highlight"}
_WHITE = "FFFFFF"


def white_runs(document: Element, headers: Iterable[Element], styles: Styles) -> set[Element]:
    """Where a floating shape lands is not stored, so a file that has one keeps all its white text."""
    if not any(_is_white(one) for root in (document, styles.root) for one in root.iter("color")):
        return set()
    may_float = any(
        one.tag in _FLOATING and not (_is_white(one, "color") and len(one) == 0)
        for root in (document, *headers)
        for one in root.iter()
    )
    if may_float or _is_shaded(styles.root.findall("docDefaults//shd")):
        return set()
    shaded = {one.get("styleId", "") for one in styles.root if _is_shaded(one.iter("shd"))}
    return set(_runs(document, styles, shaded, ""))


def _runs(parent: Element, styles: Styles, shaded: set[str], style: str) -> Iterator[Element]:
    for element in parent:
        own = value_at(element, "*/pStyle") or value_at(element, "*/tblStyle")
        fills = (fill for one in element if one.tag.endswith(("Pr", "PrEx")) for fill in one.findall("shd"))
        if _is_shaded(fills) or not shaded.isdisjoint(styles.lineage(own)):
            continue
        if element.tag != "r":
            yield from _runs(element, styles, shaded, own if element.tag == "p" else style)
            continue
        look = styles.of_run(element.find("rPr"), style)
        is_plain = _EFFECTS.isdisjoint(look) and not ("shd" in look and _is_shaded([look["shd"]]))
        if is_plain and "color" in look and _is_white(look["color"]) and element.find("drawing") is None:
            yield element


def _is_white(colour: Element, name: str = "val") -> bool:
    return colour.get(name, "").upper() == _WHITE


def _is_shaded(fills: Iterable[Element]) -> bool:
    return any(
        one.get("val", "clear") not in ("clear", "nil")
        or one.get("fill", "auto").upper() not in ("AUTO", _WHITE)
        for one in fills
    )
