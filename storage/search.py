"""Full-text search of the decision log. Apart from the migration, all that needs SQLite's FTS5 is here."""

import json
import math
from collections import Counter
from collections.abc import Collection, Sequence
from heapq import nlargest

from sqlalchemy import Connection, text

from storage import decisions, terms
from storage.decisions import DecisionRow

WINDOW = 1000
"""Only so many of the newest matches are ranked: scoring is what makes a common word slow."""
MAX_SCORED_TERMS = 3
"""BM25 reads every occurrence of every term. Texts that hold more terms than this are simply newest first."""
FEW = 8000
"""For channels with up to so many decisions, listing those beats looking up each match's channel."""
PER_TERM = 2000
"""Recall follows a term into so many of the newest headings. One that is in more says little."""
SHORTLIST = 20
MIN_LIKENESS = 0.4
MIN_PREFIX = 4

# A plus keeps SQLite from seeking once for each value in a list.
_BRIEF = "CROSS JOIN decisions AS d INDEXED BY decisions_in_brief ON d.number = found.rowid"
_CHANNELS = "(SELECT value FROM json_each(:channels))"
_IN_CHANNELS = f"+d.channel IN {_CHANNELS}"
_OF_CHANNELS = f"SELECT number FROM decisions WHERE channel IN {_CHANNELS}"
_COUNT = text(f"SELECT count(*) FROM ({_OF_CHANNELS} LIMIT {FEW + 1})")
_NEWEST = f"SELECT rowid FROM search_headings(:match) ORDER BY rowid DESC LIMIT {PER_TERM}"
_HAS_TERM = text(
    "SELECT rowid FROM search_headings(:match) WHERE rowid IN (SELECT value FROM json_each(:numbers))"
)


def find(
    db: Connection, query: str, limit: int, channels: Collection[str] | None = None
) -> list[DecisionRow]:
    """Decisions that hold every word, best first. With no `channels`, the whole log is searched."""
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
    """People's standing decisions on a like topic, likest first. With no `channels`, from any in Slack."""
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
    where = f"d.standing = 'decided' AND {'d.channel IS NOT NULL' if channels is None else _IN_CHANNELS}"
    query = text(
        f"SELECT count(*), min(d.number), json_group_array(d.number) FILTER (WHERE {where}) "
        f"FROM ({_NEWEST}) AS found {_BRIEF}"
    )
    given = {"channels": json.dumps(list(channels or ()))}
    weights: dict[int, float] = {}
    shared: Counter[int] = Counter()
    cut_off: dict[str, int] = {}
    for phrase in map(_phrase, wanted):
        count, oldest, listed = db.execute(query, {**given, "match": phrase}).one()
        numbers, rarity = json.loads(listed), math.log(2 * PER_TERM / max(count, 1))
        shared.update(numbers)
        weights.update({number: weights.get(number, 0) + rarity for number in numbers})
        if count == PER_TERM:
            cut_off[phrase] = oldest
    best = [number for _, number in nlargest(SHORTLIST, zip(weights.values(), weights, strict=True))]
    for phrase, oldest in cut_off.items():
        older = json.dumps([number for number in best if number < oldest])
        shared.update(db.scalars(_HAS_TERM, {"match": phrase, "numbers": older}))
    return {number: shared[number] for number in best}


def _ranked(
    db: Connection, phrases: list[str], limit: int, channels: Collection[str] | None
) -> Sequence[int]:
    """What stands comes before what is superseded; then a match in the heading before one in the text."""
    given = {"match": " ".join(phrases), "channels": json.dumps(list(channels or ()))}
    where, order = "1", "DESC"
    if channels is not None:
        size = db.scalar(_COUNT, given)
        where = f"+found.rowid IN ({_OF_CHANNELS})" if size <= FEW else _IN_CHANNELS
        # When all fit the window the order does not matter, and FTS5 reads faster forwards.
        order = "ASC" if size <= WINDOW else "DESC"
    tiers = {
        "search_headings": "bm25(search_headings)",
        "search_texts": "bm25(search_texts, 4, 1)" if len(phrases) <= MAX_SCORED_TERMS else "0",
    }
    ranks: dict[int, tuple[bool, int, float, int]] = {}
    for tier, (index, scoring) in enumerate(tiers.items()):
        # Unscored, the newest win, and a few to spare make up for those that are superseded.
        window = 3 * limit if scoring == "0" and order == "DESC" else max(WINDOW, limit)
        query = text(
            f"SELECT d.number, d.standing, {scoring} FROM {index}(:match) AS found {_BRIEF} "
            f"WHERE {where} ORDER BY found.rowid {order} LIMIT {window}"
        )
        for number, standing, score in db.execute(query, given).all():
            ranks.setdefault(number, (standing == "superseded", tier, score, -number))
        if sum(not rank[0] for rank in ranks.values()) >= limit:
            break
    return sorted(ranks, key=ranks.__getitem__)[:limit]


def _phrase(term: str) -> str:
    """In quotes nothing is an operator, and a term holds no quote."""
    return f'"{terms.split(term) or term}"'


def _loosely(term: str) -> list[str]:
    """The start of a word, or dense characters in any order, since such a term may be several words."""
    if terms.is_dense(term) and len(term) > 2:
        return [_phrase(character) for character in term if character.isalnum()]
    return [_phrase(term) + "*" * (len(term) >= MIN_PREFIX)]
