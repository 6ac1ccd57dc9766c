"""Splits a text into passages that can be quoted one by one."""

import re
from collections.abc import Iterator
from functools import lru_cache

from bot.text.sentences import sentences

Span = tuple[int, int]

WIDTH = 400
MOST = 200
"""In a text so long that it would have more, passages grow wider."""
_FEW = 40

# A line that starts in lower case carries on the one before, as in text that an editor wrapped.
_LINE = re.compile(r"\S(?:[^\n]|\n(?= *+[a-z]))*+")


@lru_cache(maxsize=16)  # Every call of a debate splits the same background.
def passages(text: str, *, by_sentence: bool = False) -> tuple[Span, ...]:
    """Return where each passage starts and ends: a line, or `by_sentence` a sentence.

    A long line is parted between sentences. In a long text, neighbours are joined.
    """
    width = max(WIDTH, len(text) // MOST)
    pieces = [(line.start(), span) for line in _LINE.finditer(text) for span in _pieces(line, width)]
    is_long = len(pieces) > _FEW and not (by_sentence and len(pieces) <= MOST)
    spans: list[Span] = []
    last_line = -1
    for line, (start, end) in pieces:
        joins = is_long or (line == last_line and not by_sentence)
        if joins and spans and end - spans[-1][0] <= width:
            start = spans.pop()[0]
        spans.append((start, end))
        last_line = line
    return tuple(spans)


def pack(text: str, width: int) -> Iterator[str]:
    """Part a text into pieces of at most `width` characters, between sentences where it can."""
    if len(text) <= width:
        yield from filter(None, [text])
        return
    first = last = 0
    for start, end in (span for line in _LINE.finditer(text) for span in _pieces(line, width)):
        if end - first > width:
            yield from filter(None, [text[first:last]])
            first = start
        last = end
    yield text[first:last]


def _pieces(line: re.Match[str], width: int) -> Iterator[Span]:
    """The line's sentences, with any that is wider than `width` parted between words."""
    found, at = sentences(line[0]), line.start()
    for sentence in (*found, line[0][sum(map(len, found)) :]):
        for piece in re.finditer(
            rf"\S(?:.{{0,{width - 2}}}\S(?!\S)|\S{{0,{width - 1}}})", sentence, re.DOTALL
        ):
            yield at + piece.start(), at + piece.end()
        at += len(sentence)
