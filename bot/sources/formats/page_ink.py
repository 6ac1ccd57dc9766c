"""Tells text that keeps its place on a page but cannot be seen: it has no size, no colour or no opacity."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from bot.sources.formats.page_styles import CLEAR, ZERO, Styles

_RELATIVE = re.compile(r"[\d.]++(?:em|ex|ch|%)|inherit|unset|smaller|larger")
_INHERITED = ("inherit", "unset", "currentcolor")
_CONTROLS = ("input", "select", "textarea", "button")


class Ink(NamedTuple):
    """What an element's own text is drawn with."""

    has_size: bool = True
    has_colour: bool = True
    is_painted: bool = False
    """A shadow, an outline or a background draws the letters, or a picture of them."""

    @property
    def is_seen(self) -> bool:
        return self.is_painted or (self.has_size and self.has_colour)


PLAIN = Ink()


def ink_of(node: LexborNode, style: dict[str, str], outer: Ink, styles: Styles) -> Ink:
    """A style sheet that is not fetched may set any element anew, and then nothing is inherited."""
    if not style and outer == PLAIN:
        return PLAIN
    ink = outer if styles.are_all_known and node.tag not in (*_CONTROLS, "table") else PLAIN
    size, colour = (
        style.get("font-size", "inherit"),
        style.get("text-fill-color") or style.get("color", "inherit"),
    )
    has_colour = ink.has_colour or node.tag == "a" or "color" in node.attrs
    ink = Ink(
        not ZERO.match(size) and (ink.has_size or not _RELATIVE.fullmatch(size)),
        has_colour if colour in _INHERITED else not CLEAR.match(colour),
    )
    is_painted = (
        any(style.get(one, "none") != "none" for one in ("text-shadow", "text-stroke", "animation"))
        or "url(" in style.get("background", "")
        or "gradient(" in style.get("background", "")
    )
    is_cut_out = "text" in style.get("background-clip", "")
    # An ordinary background says nothing of the text further in.
    return ink._replace(is_painted=outer.is_painted or is_cut_out or (is_painted and not ink.is_seen))


def is_faded_out(node: LexborNode, style: dict[str, str], styles: Styles) -> bool:
    """Many pages fade their sections in, and lay a clear control over a picture of it. Those are seen."""
    if (
        not ZERO.match(style.get("opacity", "1"))
        or node.tag in _CONTROLS
        or style.get("animation", "none") != "none"
    ):
        return False
    may_fade_in = (
        any(one in style for one in ("transition", "transform", "will-change"))
        or any(name.startswith("data-") or name == "class" for name in node.attributes)
        or node.css_first("h1, h2, h3, table") is not None
        or any(one.tag in ("p", "div", "section", "ul", "ol") for one in node.iter())
    )
    return not (may_fade_in and (styles.has_scripts or not styles.are_all_known))
