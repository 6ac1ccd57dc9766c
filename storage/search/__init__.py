"""Full-text search of the decision log."""

import math
from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from storage import decisions, terms
from storage.decisions import DecisionRow
from storage.search import fts5, tsvector
from storage.search.index import Index, Phrase
from storage.search.ranking import MIN_PREFIX, rank

SHORTLIST = 20
MIN_LIKENESS = 0.4

_INDEXES: dict[str, Index] = {"sqlite": fts5, "postgresql": tsvector}


def find(
    db: Connection, query: str, limit: int, channels: Collection[str] | None = None
) -> list[DecisionRow]:
    """Find decisions that hold every word, then those that hold any. With no `channels`, anywhere."""
    wanted = terms.of_query(query)
    if not wanted or (channels is not None and not channels):
        return []
    exact, loose = list(map(_phrase, wanted)), [phrase for term in wanted for phrase in _loosely(term)]
    numbers = _with_every(db, exact, limit, channels)
    if not numbers and loose != exact:
        numbers = _with_every(db, loose, limit, channels)
    if len(numbers) < limit:
        phrases = [*map(_phrase, terms.of_question(query))]
        ranked = rank(db, _INDEXES[db.dialect.name], phrases, max(limit, SHORTLIST), channels)
        numbers = [*dict.fromkeys((*numbers, *(one.number for one in ranked)))][:limit]
    return decisions.numbered(db, numbers)


def related(
    db: Connection, topic: str, limit: int, *, but_thread: str, channels: Collection[str] | None = None
) -> list[DecisionRow]:
    """Find people's standing decisions on a like topic, best first. With no `channels`, anywhere in Slack."""
    wanted = [*map(_phrase, terms.of_topic(topic))]
    ranked = rank(db, _INDEXES[db.dialect.name], wanted, SHORTLIST, channels, for_recall=True)
    shared = {one.number: one.in_heading for one in ranked}

    def likeness(row: DecisionRow) -> float:
        """The cosine of the two sets of terms."""
        theirs = len(terms.of_topic(f"{row.topic} {row.decision}"))
        return shared[row.number] / math.sqrt(len(wanted) * max(theirs, shared[row.number], 1))

    rows = decisions.numbered(db, [*shared])
    return [row for row in rows if row.thread != but_thread and likeness(row) >= MIN_LIKENESS][:limit]


def _with_every(
    db: Connection, phrases: list[Phrase], limit: int, channels: Collection[str] | None
) -> Sequence[int]:
    """What stands comes before what is superseded; then a match in the heading before one in the text."""
    ranks: dict[int, tuple[bool, int, float, int]] = {}
    for tier, matches in enumerate(_INDEXES[db.dialect.name].tiers(db, phrases, limit, channels)):
        for number, standing, score in matches:
            ranks.setdefault(number, (standing == "superseded", tier, score, -number))
        if sum(not place[0] for place in ranks.values()) >= limit:
            break
    return sorted(ranks, key=ranks.__getitem__)[:limit]


def _phrase(term: str) -> Phrase:
    return Phrase(terms.split(term) or term)


def _loosely(term: str) -> list[Phrase]:
    """The start of a word, or dense characters in any order, since such a term may be several words."""
    if terms.is_dense(term) and len(term) > 2:
        return [_phrase(character) for character in term if character.isalnum()]
    return [_phrase(term)._replace(is_prefix=len(term) >= MIN_PREFIX)]
