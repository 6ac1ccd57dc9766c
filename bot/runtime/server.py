"""The one process that talks to Slack: it drives every run with a channel, posts, and catches up."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from bot.discussion.steps import World, next_events
from bot.runtime.change import Change
from bot.runtime.codec import KIND
from bot.runtime.intake import Intake
from bot.runtime.opening import locate
from bot.runtime.posting import Posting
from bot.runtime.recall import other_sources
from bot.runtime.runtime import Runtime
from bot.slack.errors import SlackError
from bot.slack.outbox import Outbox
from bot.slack.workspace import Workspace
from storage import events, runs
from storage.errors import Unavailable
from storage.locks import SERVER

logger = logging.getLogger(__name__)

DAY = 86_400
CATCH_UP_DAYS = 7
"""After a gap, threads whose last run ended within this are read too."""
STALLED_DAYS = 90
RETRY_SECONDS = 5

Chore = Callable[[], Awaitable[float | None]]
"""Does what is due, and returns when to come back unless the log changes first."""


class Server:
    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self.runtime, self.workspace = runtime, workspace
        self.intake = Intake(runtime, workspace)
        self._log, self._clock = runtime.log, runtime.clock
        self.posting = Posting(runtime.log)
        self._outbox = Outbox(runtime.log.db, workspace.api, self.posting, runtime.clock)
        self._chores: list[tuple[Chore, Callable[[Change], bool]]] = [
            (self._adopt, lambda change: False),
            (self._catch_up, lambda change: change.fell_behind or _has_moved_in(change)),
            (self._ask_reviews, lambda change: any(state.review_due for state in change.touched.values())),
            (self._erase, lambda change: False),
        ]

    def add_chore(self, chore: Chore, rings: Callable[[Change], bool]) -> None:
        self._chores.append((chore, rings))

    async def take_over(self) -> None:
        """Waits until no other server has this database."""
        # Two tries, since a command that only looks at the lock holds it for an instant.
        for pause in (0.1, 0.1):
            if self.runtime.locks.take(SERVER):
                break
            await asyncio.sleep(pause)
        else:
            logger.warning(
                "Another server has this database. This one stands by, and takes over when it ends."
            )
            while not self.runtime.locks.take(SERVER):  # noqa: ASYNC110
                await asyncio.sleep(1)
        self.runtime.other_sources = partial(other_sources, self.workspace.directory)
        self.runtime.locate = partial(locate, self.runtime, self.workspace)

    async def run(self) -> None:
        """Until cancelled."""
        self._log.listen(lambda change: self._outbox.wake() if change is None or change.posted else None)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._outbox.run())
            for chore, rings in self._chores:
                tasks.create_task(self._keep_doing(chore, rings))

    async def connected(self) -> None:
        """Events arrive from here on. Slack replays none from before, so the threads are read."""

        def mark(change: Change) -> None:
            runs.mark_gap(change.db, change.now - CATCH_UP_DAYS * DAY, change.now - STALLED_DAYS * DAY)
            change.fell_behind = True

        while True:
            try:
                await self._log.change(mark)
                break
            except Unavailable as error:
                logger.warning("%s", error)
                await self._clock.sleep(1)
        self.runtime.connected = True
        self.runtime.wake_all()

    def disconnected(self) -> None:
        self.runtime.connected = False

    async def _keep_doing(self, chore: Chore, rings: Callable[[Change], bool]) -> None:
        with self._log.bell(rings) as bell:
            while True:
                bell.clear()
                try:
                    until = await chore()
                except Exception as error:
                    foreseen = isinstance(error, SlackError | Unavailable)
                    logger.warning("Trying again shortly. %s", error, exc_info=not foreseen)
                    until = self._clock.now() + RETRY_SECONDS
                await self._clock.wait(bell, until)

    async def _adopt(self) -> None:
        for row in await self._log.db.read(runs.live):
            if row.served and row.kind == KIND:
                self.runtime.drive(row.id)

    async def _catch_up(self) -> float | None:
        """A thread that cannot be read just now holds up no other."""
        failed: set[str] = set()
        while run := await self._log.db.read(partial(runs.next_behind, but=failed)):
            try:
                await self.intake.catch_up(run)
            except Exception as error:
                foreseen = isinstance(error, SlackError | Unavailable)
                logger.warning(
                    "The thread of run %s is yet to be read. %s", run.id, error, exc_info=not foreseen
                )
                failed.add(run.id)
        return self._clock.now() + RETRY_SECONDS if failed else None

    async def _ask_reviews(self) -> float | None:
        def ask(run_id: str, change: Change) -> None:
            state = change.load(run_id)
            change.append(state, *next_events(state, World(change.now)))

        while row := await self._log.db.read(runs.next_wake):
            if row.wake_at > self._clock.now():
                return float(row.wake_at)
            await self._log.change(partial(ask, row.id))
        return None

    async def _erase(self) -> float | None:
        if (days := self.runtime.config.retention_days) is None:
            return None

        def erase(ids: list[str], change: Change) -> None:
            for run_id in ids:
                events.erase_texts_of(change.db, run_id)
                runs.change(change.db, run_id, erased=True)

        while old := await self._log.db.read(
            partial(runs.unerased, ended_before=self._clock.now() - days * DAY)
        ):
            await self._log.change(partial(erase, list(old)))
        return self._clock.now() + 3600


def _has_moved_in(change: Change) -> bool:
    """A thread can be read only once it is known where it is."""
    return any(state.thread_ts and not state.round and not state.end for state in change.touched.values())
