"""Named locks, which show that a process is alive. The system, or PostgreSQL, frees one when it dies."""

import asyncio
from functools import partial

from storage.backend import SERVER
from storage.database import Database


class Locks:
    """The locks that this process holds, and a view of those that others hold."""

    def __init__(self, db: Database) -> None:
        self._db, self._backend = db, db.backend
        self._held: set[str] = set()
        self._dropped = asyncio.Event()
        db.on_drop(self._drop)

    def holds(self, name: str) -> bool:
        return name in self._held

    async def take(self, name: str) -> bool:
        def note(taken: bool) -> None:
            if taken:
                self._held.add(name)

        if not self.holds(name):
            await self._db.write(partial(self._backend.take, lock=name), note)
        return self.holds(name)

    async def release(self, name: str) -> None:
        if self.holds(name):
            await self._db.write(
                partial(self._backend.release, lock=name), lambda _: self._held.discard(name)
            )

    async def is_held(self, name: str) -> bool:
        return self.holds(name) or await self._db.read(partial(self._backend.is_held, lock=name))

    async def is_gone(self, name: str) -> bool:
        """Say whether the lock's holder has died, rather than being in the middle of reconnecting."""
        if await self.is_held(name):
            return False
        await asyncio.sleep(self._backend.lapse)
        return not await self.is_held(name)

    async def until_lost(self, name: str) -> None:
        while self.holds(name):
            self._dropped.clear()
            await self._dropped.wait()

    def _drop(self) -> None:
        self._held.discard(SERVER)
        self._dropped.set()
