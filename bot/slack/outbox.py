"""Sends queued posts: each thread in order, awaited threads first and the rest in turn, nothing twice."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection

from bot.clock import Clock
from bot.retry import backoff, retry_unavailable
from bot.slack.delivery import PostSender, SourceOf
from bot.slack.errors import NotLeading, SlackError
from bot.slack.pacing import Priority, priority
from bot.slack.posts import NOTES
from bot.slack.workspace import Workspace
from storage import posts, runs
from storage.database import Database
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

MAX_BACKOFF = 60
GRACE = 3
AWAITED_SECONDS = 15
"""For so long after a person acts in a thread, they are taken to be watching it."""


class Outbox:
    """Runs a worker for each lane: a queue that shares one rate limit, such as a channel's new posts."""

    def __init__(
        self,
        db: Database,
        workspace: Workspace,
        source_of: SourceOf,
        others: Mapping[str, Callable[[posts.PostRow], Awaitable[None]]],
        clock: Clock,
    ) -> None:
        """`others` has the senders of the kinds of post that are no message, such as a webhook."""
        self._db, self._clock, self._others = db, clock, others
        self._sender = PostSender(db, workspace, source_of, clock)
        self._woken = asyncio.Event()
        self._workers: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._failures: dict[str, int] = {}
        self._closing = False
        self.grace = GRACE
        """Seconds that a post under way is given when the outbox is cancelled."""

    def wake(self) -> None:
        self._woken.set()

    async def is_empty(self) -> bool:
        return not await self._db.read(posts.lanes)

    async def run(self) -> None:
        """Send posts until cancelled."""
        self.grace, self._sender.since = GRACE, self._clock.now()
        try:
            while True:
                self._woken.clear()
                for lane in await retry_unavailable(self._clock, partial(self._db.read, posts.lanes)):
                    if lane not in self._workers:
                        woken = asyncio.Event()
                        self._workers[lane] = (asyncio.create_task(self._work(lane, woken)), woken)
                    self._workers[lane][1].set()
                await self._woken.wait()
        finally:
            await self._close()

    async def _close(self) -> None:
        self._closing, self._sender.since = True, None
        tasks = [task for task, _ in self._workers.values()]
        with suppress(TimeoutError):
            await asyncio.wait_for(self._sender.idle(), self.grace)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._closing = False

    async def _work(self, lane: str, woken: asyncio.Event) -> None:
        served: dict[str, int] = {}
        turn = itertools.count()

        async def drain() -> None:
            while not self._closing:
                woken.clear()
                heads = await self._db.read(partial(_heads, lane, self._clock.now() - AWAITED_SECONDS))
                if due := [(level, post) for level, post in heads if post.not_before <= self._clock.now()]:
                    level, post = min(due, key=lambda head: (head[0], served.get(head[1].thread, -1)))
                    served[post.thread] = next(turn)
                    with priority(level):
                        await self._attempt(post)
                elif heads:
                    await self._clock.wait(woken, min(post.not_before for _, post in heads))
                elif not woken.is_set():
                    return

        try:
            await retry_unavailable(self._clock, drain)
        finally:
            del self._workers[lane]

    async def _attempt(self, post: posts.PostRow) -> None:
        try:
            await self._others.get(post.what, self._sender.send)(post)
            self._failures.pop(post.id, None)
        except Unavailable:
            raise
        except Exception as error:
            # Being held back says nothing about Slack, so it makes no later wait longer.
            is_failure = not isinstance(error, NotLeading)
            failures = self._failures[post.id] = self._failures.get(post.id, 0) + is_failure
            wait = backoff(failures, longest=MAX_BACKOFF)
            unforeseen = not isinstance(error, SlackError)
            logger.warning("Post %s waits %d s. %s", post.id, wait, error, exc_info=unforeseen)
            await self._db.write(partial(posts.change, post_id=post.id, not_before=self._clock.now() + wait))
        self.wake()


def _heads(lane: str, awaited_since: float, db: Connection) -> list[tuple[Priority, posts.PostRow]]:
    """Return the posts that could go next in a lane, each with its priority."""
    awaited = runs.awaited(db, awaited_since)

    def level(post: posts.PostRow) -> Priority:
        if post.what == "request" and post.thread not in awaited:
            return Priority.BULK
        return Priority.PERSON if lane == NOTES or post.thread in awaited else Priority.THREAD

    return [(level(post), post) for post in posts.heads(db, lane)]
