"""PostgreSQL's full-text index. The migration defines its columns, and `search_query`."""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import Connection, text

from storage.search.index import PER_TERM, WINDOW, Holders, Match, Part, Phrase

_IN_CHANNELS = "channel = ANY(:channels)"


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


def newest(
    db: Connection, part: Part, phrase: Phrase, channels: Collection[str] | None, decided: bool
) -> Holders:
    where = ["standing = 'decided' AND channel IS NOT NULL"] * decided + [_IN_CHANNELS] * (
        channels is not None
    )
    query = text(
        f"SELECT count(*), min(number), array_agg(number) FILTER (WHERE {' AND '.join(where) or 'true'}) "
        f"FROM (SELECT number, standing, channel FROM decisions WHERE {_holds(part, phrase)} "
        f"ORDER BY number DESC LIMIT {PER_TERM}) AS found"
    )
    count, oldest, listed = db.execute(query, {"words": phrase.words, "channels": list(channels or ())}).one()
    return Holders(count, oldest, listed or [])


def among(db: Connection, part: Part, phrase: Phrase, numbers: list[int]) -> Sequence[int]:
    query = text(f"SELECT number FROM decisions WHERE number = ANY(:numbers) AND {_holds(part, phrase)}")
    return db.scalars(query, {"words": phrase.words, "numbers": numbers}).all()


def _holds(part: Part, phrase: Phrase) -> str:
    return f"search_{part} @@ search_query(:words, {phrase.is_prefix})"
