"""PostgreSQL's full-text index. The migration defines its columns, and `search_query`.

The index cannot give the newest matches first, and each match costs a read of a wide row. So the newest
decisions are read as a sample. What is rare there is followed through the index, and what is common is not.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, text

from storage.search.index import WINDOW, Field, Holders, Match, Part, Phrase, Place

SAMPLE = 300
MOST_FOLLOWED = 4000
"""About how many matches one search reads through the index."""

_QUERIES = (
    "queries AS MATERIALIZED (SELECT n, search_query(words, is_prefix) AS query FROM "
    "unnest(CAST(:words AS text[]), CAST(:prefixes AS boolean[])) WITH ORDINALITY AS t(words, is_prefix, n))"
)


def tiers(db: Connection, phrases: list[Phrase], limit: int, field: Field) -> Iterator[Sequence[Match]]:
    wanted = " && ".join(f"search_query(:words{n}, {phrase.is_prefix})" for n, phrase in enumerate(phrases))
    where, given = field.scope.sql(db)
    given |= {f"words{n}": phrase.words for n, phrase in enumerate(phrases)}
    given |= {"sample": field.newest[:SAMPLE]}
    for column in ("search_heading", "search_text"):
        holds, rows = f"{column} @@ ({wanted})", f"SELECT number, standing, {column} FROM decisions AS d"
        # The 1 divides by the logarithm of the length, so that a match in a short text counts for more.
        score, order, window = f"-ts_rank({column}, {wanted}, 1)", "number", max(WINDOW, limit)
        # `OFFSET 0` keeps the planner, which takes a test of the words to be cheap, from merging the steps.
        found = f"({rows} WHERE number = ANY(:sample) OFFSET 0) AS d WHERE {holds}"
        if len(field.newest) > SAMPLE:
            share = db.scalar(text(f"SELECT count(*) FROM {found}"), given) / SAMPLE
            found = f"({rows} WHERE {holds} AND {where} OFFSET 0) AS d"
            if share * field.total > MOST_FOLLOWED:
                numbers = f"SELECT number AS n FROM decisions AS d WHERE {where} ORDER BY n DESC OFFSET 0"
                each = f"LATERAL ({rows} WHERE number = n OFFSET 0) AS d"
                found, order = f"({numbers}) AS numbers, {each} WHERE {holds}", "n"
                # Unscored, the newest win, and a few to spare make up for those that are superseded.
                score, window = "0", 3 * limit
        newest = f"SELECT * FROM {found} ORDER BY {order} DESC LIMIT {window}"
        yield db.execute(text(f"SELECT number, standing, {score} FROM ({newest}) AS newest"), given).all()


def holders(
    db: Connection, phrases: Sequence[Phrase], parts: Sequence[Part], field: Field, depth: int = 0
) -> Mapping[Place, Holders]:
    depth = depth or SAMPLE
    sample = field.newest[:depth]
    below = sample[-1] if len(field.newest) > depth else 0
    held = _held(db, phrases, parts, sample)
    found = {place: Holders(len(numbers) / len(sample), numbers, below) for place, numbers in held.items()}
    rare, room = list[Place](), float(MOST_FOLLOWED)
    for place in sorted(found, key=lambda place: found[place].share) if below else ():
        room -= found[place].share * field.total
        rare += [place] * (room >= 0)
    for part in parts:
        if wanted := [phrase for phrase, its in rare if its == part]:
            found |= _followed(db, wanted, part, field)
    return found


def among(db: Connection, wanted: Mapping[Place, list[int]]) -> Mapping[Place, Sequence[int]]:
    phrases, parts = [*{phrase for phrase, _ in wanted}], [*{part for _, part in wanted}]
    return _held(db, phrases, parts, [*set[int]().union(*wanted.values())])


def _held(
    db: Connection, phrases: Sequence[Phrase], parts: Sequence[Part], numbers: list[int]
) -> dict[Place, list[int]]:
    # Adding nothing unpacks a stored value once, where each test would do it again.
    columns = ", ".join(f"search_{part} || '' AS {part}" for part in parts)
    lists = ", ".join(f"array_agg(number) FILTER (WHERE d.{part} @@ query)" for part in parts)
    query = text(
        f"WITH {_QUERIES} SELECT n, {lists} FROM queries, "
        f"(SELECT number, {columns} FROM decisions WHERE number = ANY(:numbers) OFFSET 0) AS d GROUP BY n"
    )
    rows = db.execute(query, {**_given(phrases), "numbers": numbers})
    return {(phrases[n - 1], part): held[at] or [] for n, *held in rows for at, part in enumerate(parts)}


def _followed(db: Connection, phrases: Sequence[Phrase], part: Part, field: Field) -> dict[Place, Holders]:
    """The planner does not see these words, so it takes them to be rare, and uses the index."""
    where, given = field.scope.sql(db)
    query = text(
        f"WITH {_QUERIES} SELECT n, found.* FROM queries, LATERAL (SELECT count(*), array_agg(number) "
        f"FILTER (WHERE {where}) FROM decisions AS d WHERE search_{part} @@ query) AS found"
    )
    rows = db.execute(query, {**given, **_given(phrases)})
    return {(phrases[n - 1], part): Holders(count / field.total, held or []) for n, count, held in rows}


def _given(phrases: Sequence[Phrase]) -> dict[str, Any]:
    return {"words": [one.words for one in phrases], "prefixes": [one.is_prefix for one in phrases]}
