"""SQLite's full-text index."""

import json
from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import Connection, text

from storage.search.index import PER_TERM, WINDOW, Holders, Match, Part, Phrase

MAX_SCORED_TERMS = 3
"""BM25 reads every occurrence of every term. Texts that hold more terms than this are simply newest first."""
FEW = 8000
"""For channels with up to so many decisions, listing those beats looking up each match's channel."""

# A plus keeps SQLite from seeking once for each value in a list.
_BRIEF = "CROSS JOIN decisions AS d INDEXED BY decisions_in_brief ON d.number = found.rowid"
_CHANNELS = "(SELECT value FROM json_each(:channels))"
_IN_CHANNELS = f"+d.channel IN {_CHANNELS}"
_OF_CHANNELS = f"SELECT number FROM decisions WHERE channel IN {_CHANNELS}"
_COUNT = text(f"SELECT count(*) FROM ({_OF_CHANNELS} LIMIT {FEW + 1})")
_TABLES = {"heading": "search_headings", "text": "search_texts", "facts": "search_facts"}


def tiers(
    db: Connection, phrases: list[Phrase], limit: int, channels: Collection[str] | None
) -> Iterator[Sequence[Match]]:
    given = {"match": " ".join(map(_quoted, phrases)), "channels": json.dumps(list(channels or ()))}
    where, order = "1", "DESC"
    if channels is not None:
        size = db.scalar(_COUNT, given)
        where = f"+found.rowid IN ({_OF_CHANNELS})" if size <= FEW else _IN_CHANNELS
        # When all fit the window the order does not matter, and FTS5 reads faster forwards.
        order = "ASC" if size <= WINDOW else "DESC"
    scorings = {
        "search_headings": "bm25(search_headings)",
        "search_texts": "bm25(search_texts, 4, 1)" if len(phrases) <= MAX_SCORED_TERMS else "0",
    }
    for index, scoring in scorings.items():
        # Unscored, the newest win, and a few to spare make up for those that are superseded.
        window = 3 * limit if scoring == "0" and order == "DESC" else max(WINDOW, limit)
        query = text(
            f"SELECT d.number, d.standing, {scoring} FROM {index}(:match) AS found {_BRIEF} "
            f"WHERE {where} ORDER BY found.rowid {order} LIMIT {window}"
        )
        yield db.execute(query, given).all()


def newest(
    db: Connection, part: Part, phrase: Phrase, channels: Collection[str] | None, decided: bool
) -> Holders:
    where = ["d.standing = 'decided' AND d.channel IS NOT NULL"] * decided + [_IN_CHANNELS] * (
        channels is not None
    )
    query = text(
        "SELECT count(*), min(found.rowid), json_group_array(found.rowid) "
        f"FILTER (WHERE {' AND '.join(where) or 1}) "
        f"FROM (SELECT rowid FROM {_TABLES[part]}(:match) ORDER BY rowid DESC LIMIT {PER_TERM}) AS found "
        + (_BRIEF if where else "")
    )
    given = {"match": _quoted(phrase), "channels": json.dumps(list(channels or ()))}
    count, oldest, listed = db.execute(query, given).one()
    return Holders(count, oldest, json.loads(listed))


def among(db: Connection, part: Part, phrase: Phrase, numbers: list[int]) -> Sequence[int]:
    query = (
        f"SELECT rowid FROM {_TABLES[part]}(:match) WHERE rowid IN (SELECT value FROM json_each(:numbers))"
    )
    return db.scalars(text(query), {"match": _quoted(phrase), "numbers": json.dumps(numbers)}).all()


def _quoted(phrase: Phrase) -> str:
    """In quotes nothing is an operator, and a term holds no quote."""
    return f'"{phrase.words}"' + "*" * phrase.is_prefix
