"""Tracks whether Slack's events arrive. Slack replays none, so after a gap the threads are read."""

import asyncio
import logging
import time
from functools import partial

from bot.engine.host import SlackLink
from bot.engine.runtime import Runtime
from bot.eventlog.transaction import Transaction
from bot.text.durations import DAY
from storage import preferences, runs
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

CATCH_UP_DAYS = 7
"""After a gap, threads whose last run ended within this are read too."""
STALLED_DAYS = 90
CHECK_SECONDS = 1
TICK_SECONDS = 0.5


class SlackConnection:
    """Stores each gap in the events.

    Until a gap is stored the runtime is not connected, so no judge starts and no deadline falls.
    """

    def __init__(self, runtime: Runtime, link: SlackLink) -> None:
        self._runtime, self._link, self._log = runtime, link, runtime.log
        self._is_listening = False
        self.gaps = 0
        """How many there have been since this process began, counting the one before it."""
        self._unstored = asyncio.Event()
        runtime.log.db.on_drop(self.note)

    @property
    def hears(self) -> bool:
        """Slack's events are arriving, though the last gap may be yet to be stored."""
        return self._is_listening and not self._link.was_paused

    def connected(self) -> None:
        self._is_listening = True
        self.note()

    def disconnected(self) -> None:
        self._is_listening = self._link.connected = False
        self._unstored.set()

    def note(self) -> None:
        """While nobody is listening there is no need: connecting is a gap too."""
        if self._is_listening:
            self.gaps += 1
            self._link.connected = False
            self._unstored.set()

    async def store(self) -> None:
        """Until cancelled."""
        while await self._unstored.wait():
            self._unstored.clear()
            try:
                await self._runtime.locks.take(self._runtime.id)
                await self._log.write(self._mark)
            except Unavailable as error:
                logger.warning("%s", error)
                self._unstored.set()
                await self._runtime.clock.sleep(1)
            if not self._unstored.is_set():
                self._link.connected = self._is_listening
                self._runtime.wake_all()

    async def watch_pauses(self) -> None:
        """Until cancelled. A process that was stopped or suspended has a gap, though its socket is open."""
        while True:
            if self._link.was_paused:
                logger.info("This server was held up for %d s.", time.time() - self._link.awake_at)
                self.note()
            self._link.awake_at = time.time()
            await asyncio.sleep(TICK_SECONDS)

    async def others(self) -> list[str]:
        """The other servers that take Slack's events, as far as is known."""
        servers = await self._log.db.read(lambda db: preferences.every(db, "server"))
        return [server for server in servers if server != self._runtime.id]

    async def is_outdone(self) -> bool:
        """Another server hears Slack, and this one does not."""
        others = [] if self._is_listening else await self.others()
        return any([await self._runtime.locks.is_held(server) for server in others])

    async def watch_others(self) -> None:
        """Until cancelled. A server that dies takes with it the events that Slack had just handed it."""
        with self._log.subscribe(lambda tx: False) as news:
            while True:
                news.clear()
                try:
                    if not await self._check_others():
                        await news.wait()
                        continue
                except Unavailable as error:
                    logger.warning("%s", error)
                await asyncio.sleep(CHECK_SECONDS)

    async def _check_others(self) -> list[str]:
        others = await self.others()
        for server in others:
            if not await self._runtime.locks.is_held(server):
                await self._log.db.write(partial(preferences.remove, kind="server", name=server))
                self.note()
        return others

    def _mark(self, tx: Transaction) -> None:
        if self._is_listening:
            preferences.put(tx.db, "server", self._runtime.id, True, "", tx.now)
        else:
            preferences.remove(tx.db, "server", self._runtime.id)
            if not preferences.every(tx.db, "server"):
                return
        runs.mark_gap(tx.db, tx.now - CATCH_UP_DAYS * DAY, tx.now - STALLED_DAYS * DAY)
        tx.marked_unread = True
