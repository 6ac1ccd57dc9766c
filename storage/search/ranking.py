"""Ranks decisions by any of a question's words: more and rarer words first, and those in a heading most.

The index says which decisions hold each word. The best of those are then read, and scored by BM25.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from storage.search.index import Field, Holders, Index, Part, Phrase
from storage.tables import decisions
from storage.terms import MAX_TERMS

PARTS: tuple[Part, ...] = ("heading", "text", "facts")
MIN_PREFIX = 4
READ, READ_FACTS = 40, 20_000
"""So many decisions are read, and of each one's facts so many characters."""
MOST_CHECKED = MAX_TERMS
"""Words that are looked for again in those, the rarest first. A word counts once for each part."""
TELLING = math.log(2)
"""The rarity of a word that half of the log holds. Of commoner ones, only the rarest may be checked."""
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
    field: Field,
    *,
    for_recall: bool = False,
) -> list[Ranked]:
    """Return the best `limit`. Recall looks only at headings, and only for whole words."""
    parts = PARTS[:1] if for_recall else PARTS
    terms = _look_up(db, index, phrases, parts, field)
    if not for_recall and (starts := [*filter(_may_be_a_start, terms)]):
        loose = [term.phrase._replace(is_prefix=True) for term in starts]
        terms = [term for term in terms if not _may_be_a_start(term)] + _look_up(
            db, index, loose, parts, field
        )
    rough: dict[int, float] = {}
    for term in terms:
        for numbers in (term.anywhere, term.in_heading):
            rough.update({number: rough.get(number, 0) + term.rarity for number in numbers})
    best = sorted(rough, key=lambda number: (rough[number], number), reverse=True)[: max(limit, READ)]
    # A common word was followed only into the newest decisions, of which a narrow scope may have none.
    read = [*dict.fromkeys((*best, *field.newest[: READ // 2]))][:READ]
    common = [term for term in terms if any(one.unchecked_below for one in term.found.values() if one.share)]
    least = min(TELLING, max((term.rarity for term in common), default=0))
    telling = [term for term in terms if for_recall or term.rarity >= least]
    places = {(term.phrase, part): found for term in telling for part, found in term.found.items()}
    unchecked = {
        place: older
        for place in sorted(places, key=lambda place: places[place].share)
        if (older := [number for number in read if number < places[place].unchecked_below])
    }
    held = index.among(db, dict([*unchecked.items()][:MOST_CHECKED])) if unchecked else {}
    for term in terms:
        term.anywhere.update(*(held.get((term.phrase, part), ()) for part in parts))
        term.in_heading.update(held.get((term.phrase, "heading"), ()))
    scores = _bm25(db, terms, [n for n in read if any(n in term.anywhere for term in terms)])
    best[:READ] = sorted(scores, key=lambda number: (scores[number], number), reverse=True)
    in_heading = Counter(number for term in terms for number in term.in_heading.intersection(best))
    return [Ranked(number, in_heading[number]) for number in best[:limit]]


def _look_up(
    db: Connection, index: Index, phrases: Sequence[Phrase], parts: Sequence[Part], field: Field
) -> list[_Term]:
    holders, terms = index.holders(db, phrases, parts, field), []
    for phrase in phrases:
        found = {part: holders[phrase, part] for part in parts}
        spread = field.total * max(one.share for one in found.values())
        rarity = math.log(1 + (max(field.total - spread, 0) + 0.5) / (spread + 0.5))
        anywhere = {number for one in found.values() for number in one.numbers}
        terms.append(_Term(phrase, rarity, found, set(found["heading"].numbers), anywhere))
    return terms


def _may_be_a_start(term: _Term) -> bool:
    is_known = any(one.share for one in term.found.values())
    return not is_known and len(term.phrase.words) >= MIN_PREFIX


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
