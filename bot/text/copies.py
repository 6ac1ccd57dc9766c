"""Finds and removes the places where one text was copied into another, in any language."""

import re
from collections.abc import Iterable
from copy import copy

from bot.text.telling_figures import TellingFigures

RUN = 24
"""So many characters in a row are a copy, and not a coincidence."""
SHORTEST = 8
"""A text shorter than RUN counts where it is copied whole, unless it is shorter than this."""
REMOVED = "[removed]"

_WORD = re.compile(r"\w{3,}|[\u2e80-\ud7ff]{2}")
_IN_FIGURE = re.compile(r"(?<=\d)[,.'’](?=\d)")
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
        self._figures: TellingFigures | None = None

    def with_figures(self, facts: Iterable[str] = (), totals: Iterable[str] = ()) -> "Copies":
        """Return one that also removes the telling figures that neither the others nor `facts` have.

        `totals` were worked out from the text, and give its figures away.
        """
        wider, others = copy(self), [*self._others, *facts]
        if figures := TellingFigures(self._text, totals, others):
            wider._others, wider._figures = others, figures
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
        return self._figures.replace(left, REMOVED) if self._figures else left

    def _windows(self, text: str) -> Iterable[str]:
        return (text[start : start + self._width] for start in range(len(text) - self._width + 1))


def _plain(text: str) -> str:
    return _IN_FIGURE.sub("", text).casefold()


def _rest_of_word(text: str) -> int:
    found = _WORD_END.match(text)
    return found.end() if found else 0
