"""Finds which words of a document are quoted in other texts, whatever the spacing and markup."""

import re
from collections import defaultdict
from collections.abc import Iterable

RUN = 6
"""So many words in a row count as a quotation."""


def words(text: str) -> list[str]:
    """Return a text's words, in lower case."""
    return re.findall(r"[^\W_]+", text.lower())


def quoted(document: list[str], texts: Iterable[str]) -> set[int]:
    """Return the positions of the document's words that some text quotes.

    A quotation counts for one place only, the one that it matches furthest, since contracts repeat phrases.
    """
    starts, found = defaultdict(list), set()
    for at in range(len(document) - RUN + 1):
        starts[tuple(document[at : at + RUN])].append(at)
    for text in map(words, texts):
        at, here = 0, set()
        while at < len(text):
            places = starts.get(tuple(text[at : at + RUN]), ())
            matches = [range(start, start + _shared(document, start, text, at)) for start in places]
            best = max(matches, key=lambda match: (len(match), match.start not in here), default=range(0))
            here.update(best)
            at += len(best) or 1
        found |= here
    return found


def _shared(document: list[str], start: int, text: list[str], at: int) -> int:
    length, most = RUN, min(len(document) - start, len(text) - at)
    while length < most and document[start + length] == text[at + length]:
        length += 1
    return length
