"""Finds and removes the places where one text was copied into another, in any language."""

import re
from collections.abc import Iterable
from copy import copy

RUN = 24
"""So many characters in a row are a copy, and not a coincidence."""
SHORTEST = 8
"""A text shorter than RUN counts where it is copied whole, unless it is shorter than this."""
FIGURE = 3
"""A figure of so many digits tells something by itself, but for a year or 100. So does any price or share."""
REMOVED = "[removed]"

_WORD = re.compile(r"\w{3,}|[\u2e80-\ud7ff]{2}")
_IN_FIGURE = re.compile(r"(?<=\d)[,.'’](?=\d)")
_FIGURE = re.compile(
    r"[$€£¥₹]?(?<![A-Za-z0-9_])(?P<number>\d{1,3}(?:[,.'’]\d{3})+(?:[.,]\d\d?)?(?!\d)|\d+(?:\.\d+)?)"
)
_SIGN = re.compile(r"[$€£¥₹]|\d[\d.,]* ?[$€£¥₹%]")
_COMMON = re.compile(r"(?:19|20)\d\d|100")
_CENTS = re.compile(r"[.,](\d\d?)$")
_WORD_END = re.compile(r"[A-Za-z0-9]{0,20}")


class Copies:
    """The words of `text` that none of the `others` has too."""

    def __init__(self, text: str, others: Iterable[str]) -> None:
        self._text, self._others = text.strip(), list(others)
        self._plain_text = _plain(self._text)
        self._width = min(RUN, max(len(self._text), SHORTEST))
        self._runs = set(self._windows(self._text))
        for other in self._others:
            self._runs.difference_update(self._windows(other))
        self._figures = set[str]()

    def with_figures(self, facts: Iterable[str] = (), totals: Iterable[str] = ()) -> "Copies":
        """Return one that also removes the telling figures that neither the others nor `facts` have.

        `totals` were worked out from the text, and give its figures away.
        """
        figures = {_value(found) for found in _FIGURE.finditer(self._text) if _is_telling(found)}
        figures |= {_value(found) for total in totals for found in _FIGURE.finditer(total)}
        wider = copy(self)
        if figures:
            wider._others = [*self._others, *facts]
            wider._figures = _missing(figures, "\n".join(wider._others))
        return wider

    def is_part(self, text: str) -> bool:
        """Tell whether a text, however short, was taken from this one alone."""
        return text in self._text and not any(text in other for other in self._others)

    def has_word_of(self, query: str) -> bool:
        """Tell whether a word or figure of a few is in this text alone, however it is grouped or cased."""
        words = [word for word in _WORD.findall(_plain(query)) if word in self._plain_text]
        others = [*map(_plain, self._others)] if words else []
        return any(all(word not in other for other in others) for word in words)

    def remove_from(self, text: str) -> str:
        """Return the text with a mark in place of each copy, widened to whole words."""
        spans: list[list[int]] = []
        for start, window in enumerate(self._windows(text)):
            if window in self._runs:
                if not spans or start > spans[-1][1]:
                    spans.append([start, start])
                spans[-1][1] = start + self._width
        pieces, position = [], 0
        for start, end in spans:
            before = _rest_of_word(text[max(start - 20, 0) : start][::-1]) * text[start].isalnum()
            pieces += [text[position : max(position, start - before)], REMOVED]
            position = end + _rest_of_word(text[end : end + 20]) * text[end - 1].isalnum()
        left = "".join([*pieces, text[position:]])
        return _FIGURE.sub(self._without_figure, left) if self._figures else left

    def _without_figure(self, found: re.Match[str]) -> str:
        return REMOVED if _value(found) in self._figures and _is_telling(found) else found[0]

    def _windows(self, text: str) -> Iterable[str]:
        return (text[start : start + self._width] for start in range(len(text) - self._width + 1))


def _plain(text: str) -> str:
    return _IN_FIGURE.sub("", text).casefold()


def _value(figure: re.Match[str]) -> str:
    """Spell a figure in one way, however it is grouped."""
    whole, cents, *_ = *_CENTS.split(figure["number"]), ""
    return f"{_plain(whole)}.{cents.rstrip('0')}".removesuffix(".")


def _is_telling(figure: re.Match[str]) -> bool:
    is_long = len(_plain(_value(figure))) >= FIGURE and not _COMMON.fullmatch(figure[0])
    return is_long or bool(_SIGN.match(figure.string, figure.start()))


def _missing(figures: set[str], text: str) -> set[str]:
    """In a table, a long figure may run into the next. A short one is part of many by chance."""
    left, plain = figures - {*map(_value, _FIGURE.finditer(text))}, _plain(text)
    return {one for one in left if len(_plain(one)) <= FIGURE or _plain(one) not in plain}


def _rest_of_word(text: str) -> int:
    found = _WORD_END.match(text)
    return found.end() if found else 0
