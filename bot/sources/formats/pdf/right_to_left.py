"""Puts glyphs that are drawn from the left into the order in which Hebrew or Arabic is written."""

import re
import unicodedata
from collections.abc import Sequence

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# Each glyph gets a letter for its class in Unicode's bidirectional algorithm, and patterns match those.
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "9", "AN": "9", "CS": ",", "ES": "-", "ET": "%", "WS": " "}
_LATIN = r"L(?:[^RA]*[L9])?%?"
_IN_HEBREW = re.compile(rf"{_LATIN}|(?:(?<![^ ])-)?%*9(?:[,-]?9)*%*")
_IN_ARABIC = re.compile(rf"{_LATIN}|(?:(?<![^ ])-)?9(?:,?9)*%*")
_WITHIN_LATIN = re.compile("[RA](?:[^L]*[RA])?")
# Programs differ in whether a bracket stands for its shape or its meaning, so its place in the word decides.
_BRACKET = re.compile(r"(?<!\S)([)\]»])(?=\w)|(?<=\S)([(\[«])(?=[^\w\s]*(?!\S))")
_MIRRORED = str.maketrans("()[]«»", ")(][»«")


def in_reading_order(glyphs: Sequence[str], *, is_right_to_left: bool) -> str:
    """Return a line's text. Figures and Latin words in it run from the left, whichever way the line does."""
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(glyph[0]), "o") for glyph in glyphs)
    ordered = [*glyphs]
    for start, end in [(0, len(glyphs))] if is_right_to_left else _spans(_WITHIN_LATIN, classes):
        part, kinds = ordered[start:end], classes[start:end]
        for first, last in _spans(_IN_ARABIC if "A" in kinds else _IN_HEBREW, kinds):
            part[first:last] = part[first:last][::-1]
        ordered[start:end] = part[::-1]
    return _BRACKET.sub(lambda found: found[0].translate(_MIRRORED), "".join(ordered))


def runs_right_to_left(text: str) -> bool:
    """Tell whether most of a text's letters do."""
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def _spans(pattern: re.Pattern[str], classes: str) -> list[tuple[int, int]]:
    return [found.span() for found in pattern.finditer(classes)]
