"""Full-text search of the decision log."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from storage import decisions, terms
from storage.decisions import DecisionRow
from storage.scope import Scope
from storage.search import fts5, tsvector
from storage.search.index import Field, Index, Phrase
from storage.search.ranking import MIN_PREFIX, rank

SHORTLIST = 20
FEW = 3000
"""For a scope with up to so many decisions, listing those beats checking each match against it."""
MIN_LIKENESS = 0.4
MOST_WORDS, MOST_HOLDERS = 600, 150
"""So many words of some news are looked up, the longest first, each in up to so many decisions."""

_INDEXES: dict[str, Index] = {"sqlite": fts5, "postgresql": tsvector}


def find(
    db: Connection, query: str, limit: int, channels: Collection[str] | None = None
) -> list[DecisionRow]:
    """Search these channels' decisions, or with None all."""
    return find_in(db, query, limit, Scope(channels))


def find_in(db: Connection, query: str, limit: int, scope: Scope) -> list[DecisionRow]:
    """Find the decisions in `scope` that hold every word, then those that hold any."""
    wanted = terms.of_query(query)
    if not (wanted and (field := _field(db, scope))):
        return []
    exact, loose = list(map(_phrase, wanted)), [phrase for term in wanted for phrase in _loosely(term)]
    numbers = _with_every(db, exact, limit, field)
    if not numbers and loose != exact:
        numbers = _with_every(db, loose, limit, field)
    phrases = [*map(_phrase, terms.of_question(query))]
    if len(numbers) < limit and phrases:
        ranked = rank(db, _INDEXES[db.dialect.name], phrases, max(limit, SHORTLIST), field)
        numbers = [*dict.fromkeys((*numbers, *(one.number for one in ranked)))][:limit]
    return decisions.numbered(db, numbers)


def related(
    db: Connection, topic: str, limit: int, *, but_thread: str, channels: Collection[str] | None = None
) -> list[DecisionRow]:
    """Find people's standing decisions on a like topic, best first. With no `channels`, anywhere in Slack."""
    wanted = [*map(_phrase, terms.of_topic(topic))]
    if not (wanted and (field := _field(db, Scope(channels, standings=["decided"], in_slack=True)))):
        return []
    ranked = rank(db, _INDEXES[db.dialect.name], wanted, SHORTLIST, field, for_recall=True)
    shared = {one.number: one.in_heading for one in ranked}

    def likeness(row: DecisionRow) -> float:
        """The cosine of the two sets of terms."""
        theirs = len(terms.of_topic(f"{row.topic} {row.decision}"))
        return shared[row.number] / math.sqrt(len(wanted) * max(theirs, shared[row.number], 1))

    rows = decisions.numbered(db, [*shared])
    return [row for row in rows if row.thread != but_thread and likeness(row) >= MIN_LIKENESS][:limit]


def sharing_words(
    db: Connection, texts: Sequence[str], scope: Scope, limit: int, favoured: Collection[int] = ()
) -> list[int]:
    """List the decisions whose topic, reasons or premises share most rare words with any one of the texts."""
    wanted = [terms.of_topic(text, MOST_WORDS) for text in texts]
    words = sorted({word for one in wanted for word in one}, key=lambda word: (-len(word.encode()), word))
    if not (words and (field := _field(db, scope))):
        return []
    phrases = {word: _phrase(word) for word in words[:MOST_WORDS]}
    found = _INDEXES[db.dialect.name].holders(db, [*phrases.values()], ["text"], field, MOST_HOLDERS)
    # PostgreSQL gives every holder of a word that the newest decisions lack, even a common one.
    newest = {place: sorted(held.numbers)[-MOST_HOLDERS:] for place, held in found.items()}
    best: dict[int, float] = {}
    for one in wanted:
        scores: dict[int, float] = defaultdict(float)
        for word in (word for word in one if word in phrases):
            share = found[phrases[word], "text"].share
            rarity = math.log(1 + 1 / share) if share else 0
            for number in newest[phrases[word], "text"]:
                scores[number] += rarity
        best |= {number: score for number, score in scores.items() if score > best.get(number, 0)}
    return sorted(best, key=lambda n: (best[n] * (1 + (n in favoured)), n), reverse=True)[:limit]


def _field(db: Connection, scope: Scope) -> Field | None:
    newest = decisions.newest(db, scope, FEW + 1)
    return Field(scope, newest, len(newest) <= FEW, decisions.newest(db, Scope(), 1)[0]) if newest else None


def _with_every(db: Connection, phrases: list[Phrase], limit: int, field: Field) -> Sequence[int]:
    """What stands comes before what is superseded; then a match in the heading before one in the text."""
    ranks: dict[int, tuple[bool, int, float, int]] = {}
    for tier, matches in enumerate(_INDEXES[db.dialect.name].tiers(db, phrases, limit, field)):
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
