"""Clears the database's files of rows that were erased. Until then a log or an index may still hold them."""

import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection

from storage import preferences
from storage.database import Database
from storage.errors import ReaderInTheWay

_REQUEST = "purge"
_LONGEST_PAUSE = 0.15
"""A writer that has waited long looks every 0.1 s."""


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
    if (owed := await db.read(lambda db: preferences.get(db, "workspace", _REQUEST))) is None:
        return

    def settle(left: dict[str, Any] | None, writer: Connection) -> None:
        if (preferences.get(writer, "workspace", _REQUEST) or {}).get("id") != owed["id"]:
            return
        if left:
            preferences.put(writer, "workspace", _REQUEST, left, "", left["since"])
        else:
            preferences.remove(writer, "workspace", _REQUEST)

    if owed["indexed"]:
        await _in_turn_with_writers(db.backend.compact_search())
        await db.write(partial(settle, owed | {"indexed": False}))
    with suppress(ReaderInTheWay):
        await _in_turn_with_writers(db.backend.clear_files())
        await db.write(partial(settle, None))


async def _in_turn_with_writers(steps: Iterator[None]) -> None:
    """SQLite has no queue for its lock. A writer that waits looks again within as long as it has waited."""
    while True:
        began = time.monotonic()
        if await asyncio.to_thread(next, steps, True):
            return
        await asyncio.sleep(min(time.monotonic() - began, _LONGEST_PAUSE))
