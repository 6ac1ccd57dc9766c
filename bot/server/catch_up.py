"""Chooses which unread thread to read next. One that a person waits on never queues behind the others."""

import logging
from functools import partial

from bot.clock import Clock
from bot.server.cited import Cited
from bot.server.intake import Intake
from bot.slack.errors import SlackError
from bot.slack.outbox import AWAITED_SECONDS
from bot.slack.pacing import Priority, priority
from storage import runs
from storage.database import Database
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5


class CatchUp:
    """Two jobs of the leader: one reads the threads that people wait on, and one reads them all."""

    def __init__(self, db: Database, intake: Intake, cited: Cited, clock: Clock) -> None:
        self._db, self._intake, self._cited, self._clock = db, intake, cited, clock
        self._reading: set[str] = set()

    async def awaited(self) -> float | None:
        return await self._read(only_awaited=True)

    async def every(self) -> float | None:
        return await self._read(only_awaited=False)

    async def _read(self, *, only_awaited: bool) -> float | None:
        """A thread that cannot be read just now holds up no other."""
        failed: set[str] = set()
        while True:
            since, busy = self._clock.now() - AWAITED_SECONDS, {*self._reading}
            run = await self._db.read(partial(runs.next_behind, but=failed | busy, awaited_since=since))
            is_awaited = run and run.thread in await self._db.read(partial(runs.awaited, since=since))
            if run is None or (only_awaited and not is_awaited):
                # A thread that the other job is reading may have a new gap by the time that it is done.
                wait = RETRY_SECONDS if failed else 1 if busy and not only_awaited else None
                return wait and self._clock.now() + wait
            if run.id in self._reading:
                continue
            self._reading.add(run.id)
            try:
                with priority(
                    Priority.PERSON if is_awaited else Priority.BULK if run.ended_at else Priority.THREAD
                ):
                    await self._cited.catch_up(run)
                    await self._intake.catch_up(run)
            except Exception as error:
                foreseen = isinstance(error, SlackError | Unavailable)
                logger.warning(
                    "The thread of run %s is yet to be read. %s", run.id, error, exc_info=not foreseen
                )
                failed.add(run.id)
            finally:
                self._reading.discard(run.id)
