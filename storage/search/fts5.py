"""SQLite's full-text index."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from sqlalchemy import Connection, text

from storage.search.index import WINDOW, Field, Holders, Match, Part, Phrase, Place

MAX_SCORED_TERMS = 3
"""BM25 reads every occurrence of every term. Texts that hold more terms than this are simply newest first."""
PER_TERM = 1000
"""A term is followed into so many of the newest decisions. One that is in more says little."""

_BRIEF = "CROSS JOIN decisions AS d INDEXED BY decisions_in_brief ON d.number = {}"
_NUMBERS = "(SELECT value FROM json_each(:numbers))"
_TABLES = {"heading": "search_headings", "text": "search_texts", "facts": "search_facts"}


def tiers(db: Connection, phrases: list[Phrase], limit: int, field: Field) -> Iterator[Sequence[Match]]:
    where, given = field.scope.sql(db)
    given |= {"match": " ".join(map(_quoted, phrases)), "first": 0, "last": field.newest[0]}
    if field.is_whole:
        # The plus keeps SQLite from seeking once for each number.
        where = f"+found.rowid IN {_NUMBERS}"
        given |= {"numbers": json.dumps(field.newest), "first": field.newest[-1]}
    # When all fit the window the order does not matter, and FTS5 reads faster forwards.
    order = "ASC" if len(field.newest) <= WINDOW else "DESC"
    scorings = {
        "search_headings": "bm25(search_headings)",
        "search_texts": "bm25(search_texts, 4, 1)" if len(phrases) <= MAX_SCORED_TERMS else "0",
    }
    for index, scoring in scorings.items():
        # Unscored, the newest win, and a few to spare make up for those that are superseded.
        window = 3 * limit if scoring == "0" and order == "DESC" else max(WINDOW, limit)
        query = text(
            f"SELECT d.number, d.standing, {scoring} FROM {index}(:match) AS found "
            f"{_BRIEF.format('found.rowid')} WHERE found.rowid BETWEEN :first AND :last AND {where} "
            f"ORDER BY found.rowid {order} LIMIT {window}"
        )
        yield db.execute(query, given).all()


def holders(
    db: Connection, phrases: Sequence[Phrase], parts: Sequence[Part], field: Field, depth: int = 0
) -> Mapping[Place, Holders]:
    depth = depth or PER_TERM
    last, found = field.newest[0], dict[Place, list[int]]()
    for phrase, part in product(phrases, parts):
        newest = f"SELECT rowid FROM {_TABLES[part]}(:match) WHERE rowid <= :last ORDER BY rowid DESC"
        query = text(f"SELECT json_group_array(rowid) FROM ({newest} LIMIT {depth})")
        found[phrase, part] = json.loads(db.scalar(query, {"match": _quoted(phrase), "last": last}))
    wanted = _in_field(db, set[int]().union(*found.values()), field)

    def of(numbers: list[int]) -> Holders:
        """Past the cap, a word is taken to be as common in the older decisions as in the newer."""
        oldest = min(numbers) if len(numbers) == depth else 1
        return Holders(len(numbers) / (last - oldest + 1), [*wanted.intersection(numbers)], oldest)

    return {place: of(numbers) for place, numbers in found.items()}


def among(db: Connection, wanted: Mapping[Place, list[int]]) -> Mapping[Place, Sequence[int]]:
    return {
        (phrase, part): db.scalars(
            text(f"SELECT rowid FROM {_TABLES[part]}(:match) WHERE rowid IN {_NUMBERS}"),
            {"match": _quoted(phrase), "numbers": json.dumps(numbers)},
        ).all()
        for (phrase, part), numbers in wanted.items()
    }


def _in_field(db: Connection, numbers: set[int], field: Field) -> set[int]:
    found = numbers.intersection(field.newest)
    if not field.is_whole:
        where, given = field.scope.sql(db)
        older = json.dumps(sorted(number for number in numbers if number < field.newest[-1]))
        query = (
            f"SELECT json_group_array(value) FROM json_each(:older) {_BRIEF.format('value')} WHERE {where}"
        )
        found.update(json.loads(db.scalar(text(query), {**given, "older": older})))
    return found


def _quoted(phrase: Phrase) -> str:
    """In quotes nothing is an operator, and a term holds no quote."""
    return f'"{phrase.words}"' + "*" * phrase.is_prefix
