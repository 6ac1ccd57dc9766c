"""PostgreSQL's full-text index. The migration defines its columns, and `search_query`."""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import Connection, text

from storage.search.index import PER_TERM, WINDOW, Match, Phrase

_IN_CHANNELS = "channel = ANY(:channels)"
_HAS_WORDS = "search_heading @@ search_query(:words, false)"
_AMONG = text(f"SELECT number FROM decisions WHERE number = ANY(:numbers) AND {_HAS_WORDS}")


def tiers(
    db: Connection, phrases: list[Phrase], limit: int, channels: Collection[str] | None
) -> Iterator[Sequence[Match]]:
    wanted = " && ".join(f"search_query(:words{n}, {phrase.is_prefix})" for n, phrase in enumerate(phrases))
    given = {f"words{n}": phrase.words for n, phrase in enumerate(phrases)}
    for column in ("search_heading", "search_text"):
        # The 1 divides by the logarithm of the length, so that a match in a short text counts for more.
        query = text(
            f"SELECT number, standing, -ts_rank({column}, {wanted}, 1) FROM decisions "
            f"WHERE {column} @@ ({wanted}) AND {'true' if channels is None else _IN_CHANNELS} "
            f"ORDER BY number DESC LIMIT {max(WINDOW, limit)}"
        )
        yield db.execute(query, {**given, "channels": list(channels or ())}).all()


def newest(db: Connection, phrase: Phrase, channels: Collection[str] | None) -> tuple[int, int, list[int]]:
    where = f"standing = 'decided' AND {'channel IS NOT NULL' if channels is None else _IN_CHANNELS}"
    query = text(
        f"SELECT count(*), min(number), array_agg(number) FILTER (WHERE {where}) FROM ("
        f"SELECT number, standing, channel FROM decisions WHERE {_HAS_WORDS} "
        f"ORDER BY number DESC LIMIT {PER_TERM}) AS found"
    )
    count, oldest, listed = db.execute(query, {"words": phrase.words, "channels": list(channels or ())}).one()
    return count, oldest, listed or []


def among(db: Connection, phrase: Phrase, numbers: list[int]) -> Sequence[int]:
    return db.scalars(_AMONG, {"words": phrase.words, "numbers": numbers}).all()
