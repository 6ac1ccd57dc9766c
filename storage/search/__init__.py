"""Full-text search of the decision log."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from heapq import nlargest

from sqlalchemy import Connection

from storage import decisions, terms
from storage.decisions import DecisionRow
from storage.search import fts5, tsvector
from storage.search.index import PER_TERM, Index, Phrase

SHORTLIST = 20
MIN_LIKENESS = 0.4
MIN_PREFIX = 4

_INDEXES: dict[str, Index] = {"sqlite": fts5, "postgresql": tsvector}


def find(
    db: Connection, query: str, limit: int, channels: Collection[str] | None = None
) -> list[DecisionRow]:
    """Find decisions that hold every word, best first. With no `channels`, the whole log is searched."""
    wanted = terms.of_query(query)
    if not wanted or (channels is not None and not channels):
        return []
    exact, loose = list(map(_phrase, wanted)), [phrase for term in wanted for phrase in _loosely(term)]
    numbers = _ranked(db, exact, limit, channels)
    if not numbers and loose != exact:
        numbers = _ranked(db, loose, limit, channels)
    return decisions.numbered(db, numbers)


def related(
    db: Connection, topic: str, limit: int, *, but_thread: str, channels: Collection[str] | None = None
) -> list[DecisionRow]:
    """Find people's standing decisions on a like topic, best first. With no `channels`, anywhere in Slack."""
    wanted = terms.of_topic(topic)
    shared = _shortlist(db, wanted, channels)

    def likeness(row: DecisionRow) -> float:
        """The cosine of the two sets of terms."""
        theirs = len(terms.of_topic(f"{row.topic} {row.decision}"))
        return shared[row.number] / math.sqrt(len(wanted) * max(theirs, shared[row.number], 1))

    scored = [(likeness(row), row) for row in decisions.numbered(db, [*shared]) if row.thread != but_thread]
    scored.sort(key=lambda pair: -pair[0])
    return [row for score, row in scored if score >= MIN_LIKENESS][:limit]


def _shortlist(db: Connection, wanted: list[str], channels: Collection[str] | None) -> dict[int, int]:
    """The decisions whose headings share the rarest terms, and how many terms each shares."""
    index = _INDEXES[db.dialect.name]
    weights: dict[int, float] = {}
    shared: Counter[int] = Counter()
    cut_off: dict[Phrase, int] = {}
    for phrase in map(_phrase, wanted):
        count, oldest, numbers = index.newest(db, phrase, channels)
        rarity = math.log(2 * PER_TERM / max(count, 1))
        shared.update(numbers)
        weights.update({number: weights.get(number, 0) + rarity for number in numbers})
        if count == PER_TERM:
            cut_off[phrase] = oldest
    best = [number for _, number in nlargest(SHORTLIST, zip(weights.values(), weights, strict=True))]
    for phrase, oldest in cut_off.items():
        shared.update(index.among(db, phrase, [number for number in best if number < oldest]))
    return {number: shared[number] for number in best}


def _ranked(
    db: Connection, phrases: list[Phrase], limit: int, channels: Collection[str] | None
) -> Sequence[int]:
    """What stands comes before what is superseded; then a match in the heading before one in the text."""
    ranks: dict[int, tuple[bool, int, float, int]] = {}
    for tier, matches in enumerate(_INDEXES[db.dialect.name].tiers(db, phrases, limit, channels)):
        for number, standing, score in matches:
            ranks.setdefault(number, (standing == "superseded", tier, score, -number))
        if sum(not rank[0] for rank in ranks.values()) >= limit:
            break
    return sorted(ranks, key=ranks.__getitem__)[:limit]


def _phrase(term: str) -> Phrase:
    return Phrase(terms.split(term) or term)


def _loosely(term: str) -> list[Phrase]:
    """The start of a word, or dense characters in any order, since such a term may be several words."""
    if terms.is_dense(term) and len(term) > 2:
        return [_phrase(character) for character in term if character.isalnum()]
    return [_phrase(term)._replace(is_prefix=len(term) >= MIN_PREFIX)]
