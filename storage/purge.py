"""Clears the database's files of rows that were erased. Until then a log or an index may still hold them."""

import asyncio
import secrets
from functools import partial

from sqlalchemy import Connection

from storage import preferences
from storage.database import Database

_REQUEST = "purge"


def request(db: Connection, now: float, *, indexed: bool) -> None:
    """Note, in the transaction that erases, that a purge is owed. So a crash cannot lose it."""
    earlier = preferences.get(db, "workspace", _REQUEST) or {}
    owed = {"id": secrets.token_hex(4), "since": earlier.get("since", now)}
    owed["indexed"] = indexed or earlier.get("indexed", False)
    preferences.put(db, "workspace", _REQUEST, owed, "", now)


def owed_since(db: Connection) -> float | None:
    """Return the time of the oldest erasure that is yet to be purged."""
    owed = preferences.get(db, "workspace", _REQUEST)
    return owed["since"] if owed else None


async def purge(db: Database) -> None:
    """Purge what is owed. If a reader is in the way, it stays owed."""

    def begin(writer: Connection) -> str | None:
        owed = preferences.get(writer, "workspace", _REQUEST)
        if owed and owed["indexed"]:
            db.backend.compact_search(writer)
        return owed["id"] if owed else None

    def finish(done: str, writer: Connection) -> None:
        if (preferences.get(writer, "workspace", _REQUEST) or {}).get("id") == done:
            preferences.remove(writer, "workspace", _REQUEST)

    if (begun := await db.write(begin)) is None:
        return
    if await asyncio.to_thread(db.backend.clear_files):
        await db.write(partial(finish, begun))
