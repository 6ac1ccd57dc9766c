"""Ranks decisions by any of a question's words: more and rarer words first, and those in a heading most.

The index says which decisions hold each word. The best of those are then read, and scored by BM25.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from storage.search.index import PER_TERM, Holders, Index, Part, Phrase
from storage.tables import decisions

PARTS: tuple[Part, ...] = ("heading", "text", "facts")
MIN_PREFIX = 4
READ, READ_FACTS = 40, 20_000
"""So many decisions are read, and of each one's facts so many characters."""
K1, B = 1.2, 0.75


@dataclass(frozen=True)
class Ranked:
    """A decision's number, and how many of the words its heading holds."""

    number: int
    in_heading: int


@dataclass(frozen=True)
class _Term:
    phrase: Phrase
    rarity: float
    found: Mapping[Part, Holders]
    in_heading: set[int]
    anywhere: set[int]


def rank(
    db: Connection,
    index: Index,
    phrases: Sequence[Phrase],
    limit: int,
    channels: Collection[str] | None,
    *,
    for_recall: bool = False,
) -> list[Ranked]:
    """Return the best `limit`. Recall wants only people's decisions, with a word in the heading."""
    total = db.scalar(select(func.max(decisions.c.number))) or 0
    terms = [_look_up(db, index, phrase, total, channels, for_recall) for phrase in phrases]
    rough: dict[int, float] = {}
    for term in terms:
        for numbers in (term.anywhere, term.in_heading):
            rough.update({number: rough.get(number, 0) + term.rarity for number in numbers})
    wanted = set[int]().union(*(term.in_heading for term in terms)) if for_recall else rough
    best = sorted(wanted, key=lambda number: (rough[number], number), reverse=True)[: max(limit, READ)]
    for term in terms:
        # A common word was followed only into the newest decisions.
        for part, found in term.found.items():
            if found.size == PER_TERM and (older := [n for n in best[:READ] if n < found.oldest]):
                term.anywhere.update(held := index.among(db, part, term.phrase, older))
                term.in_heading.update(held if part == "heading" else ())
    scores = _bm25(db, terms, best[:READ])
    best[:READ] = sorted(scores, key=lambda number: (scores[number], number), reverse=True)
    in_heading = Counter(number for term in terms for number in term.in_heading.intersection(best))
    return [Ranked(number, in_heading[number]) for number in best[:limit]]


def _look_up(
    db: Connection,
    index: Index,
    phrase: Phrase,
    total: int,
    channels: Collection[str] | None,
    for_recall: bool,
) -> _Term:
    found = {part: index.newest(db, part, phrase, channels, for_recall) for part in PARTS}
    is_unknown = not any(one.size for one in found.values())
    if is_unknown and not (for_recall or phrase.is_prefix) and len(phrase.words) >= MIN_PREFIX:
        return _look_up(db, index, phrase._replace(is_prefix=True), total, channels, for_recall)
    # Past the cap, a word is taken to be as common in the older decisions as in the newer.
    spread = max(
        one.size * (total / (total - one.oldest + 1) if one.size == PER_TERM else 1) for one in found.values()
    )
    rarity = math.log(1 + (max(total - spread, 0) + 0.5) / (spread + 0.5))
    anywhere = {number for one in found.values() for number in one.numbers}
    return _Term(phrase, rarity, found, set(found["heading"].numbers), anywhere)


def _bm25(db: Connection, terms: Sequence[_Term], numbers: Sequence[int]) -> dict[int, float]:
    """Only the index knows a word's stem, so its repeats are counted by how it starts."""
    c = decisions.c
    query = select(c.number, c.topic, c.decision, c.why, c.body, func.substr(c.facts, 1, READ_FACTS))
    texts = {
        n: " ".join(filter(None, parts)).lower()
        for n, *parts in db.execute(query.where(c.number.in_(numbers)))
    }
    usual = sum(map(len, texts.values())) / max(len(texts), 1)

    def score(number: int, term: _Term) -> float:
        words, text = term.phrase.words, texts[number]
        times = max(text.count(words[: max(len(words) - 3, MIN_PREFIX)]), 1)
        weight = times * (K1 + 1) / (times + K1 * (1 - B + B * len(text) / usual))
        return term.rarity * (weight + (number in term.in_heading))

    return {n: sum(score(n, term) for term in terms if n in term.anywhere) for n in texts}
