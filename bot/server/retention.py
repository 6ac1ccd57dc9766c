"""The leader's jobs that erase old runs, and clear the database's files of whatever was erased."""

from collections.abc import Callable
from functools import partial

from bot.decisions import conversations
from bot.engine.runtime import Runtime
from bot.erasure.words import erase_transcript, mark_erased
from bot.eventlog.codec import KIND
from bot.eventlog.transaction import Transaction
from bot.text.durations import DAY
from storage import purge, runs

PURGE_SECONDS = 5
"""Deletions come in bursts, and those within this share a purge."""
LOOK_SECONDS = 3600


class Retention:
    """Applies `keep_transcripts_days`, and purges after any erasure."""

    def __init__(self, runtime: Runtime) -> None:
        self._log, self._clock, self._days = runtime.log, runtime.clock, runtime.config.retention_days
        self.erasers: dict[str, Callable[[Transaction, str], None]] = {KIND: erase_transcript}
        """By kind of run. A layer above adds its own."""

    async def erase_old(self) -> float | None:
        if self._days is None:
            return None
        now = self._clock.now()
        ended_before = now - self._days * DAY
        while old := await self._log.db.read(partial(runs.unerased, ended_before=ended_before)):
            await self._log.write(partial(self._erase, list(old)))
        return now + LOOK_SECONDS

    async def forget_questions(self) -> float:
        now = self._clock.now()
        if await self._log.read(conversations.has_old):
            await self._log.write(conversations.forget_old)
        return now + LOOK_SECONDS

    async def purge(self) -> float | None:
        if (since := await self._log.db.read(purge.owed_since)) is None:
            return None
        if self._clock.now() < since + PURGE_SECONDS:
            return since + PURGE_SECONDS
        await purge.purge(self._log.db)
        return self._clock.now() + PURGE_SECONDS if await self._log.db.read(purge.owed_since) else None

    def _erase(self, ids: list[str], tx: Transaction) -> None:
        for run_id in ids:
            self.erasers[tx.row(run_id).kind](tx, run_id)
            runs.change(tx.db, run_id, erased=True)
        mark_erased(tx, indexed=True)
