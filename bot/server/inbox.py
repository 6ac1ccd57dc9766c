"""Works off the inbox. An item leaves it with the commit that queues its answer, so a crash loses neither."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog import offers
from bot.eventlog.inbox import InboxItem, InboxKind
from bot.eventlog.offers import Offer
from bot.eventlog.transaction import Transaction
from bot.retry import backoff, retry_unavailable
from bot.slack.errors import SlackError, Unclear
from bot.slack.pacing import Priority, priority
from bot.slack.render.blocks import Draft
from storage import inbox
from storage.errors import StorageError

logger = logging.getLogger(__name__)

LONGEST_PAUSE = 300
SLACK_TRIES = 8
"""With their pauses, these outlast about two minutes in which Slack fails."""
SLOW_SECONDS = 20
SLOW = "I am still working on that, and will answer here."


@dataclass(frozen=True)
class Private:
    """An answer for the asker alone, and the offer that its buttons are for."""

    draft: Draft
    offer: Offer | None = None


Reply = Draft | Private | str | None
"""A string is a notice, which only the person sees wherever they asked."""
Handler = Callable[[InboxItem], Awaitable[Reply]]


class Inbox:
    """A job of the leader: answers each item in a task of its own."""

    def __init__(self, runtime: Runtime, handlers: Mapping[InboxKind, Handler]) -> None:
        self._log, self._clock = runtime.log, runtime.clock
        self.handlers = dict(handlers)
        """By kind of item. A layer above adds its own."""
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def work(self) -> None:
        """Start on the items that nobody here is answering."""
        self._tasks = {item_id: task for item_id, task in self._tasks.items() if not task.done()}
        for item_id, data in (await self._log.db.read(inbox.waiting)).items():
            if item_id not in self._tasks:
                with priority(Priority.PERSON):
                    answering = self._answer(item_id, InboxItem.model_validate_json(data))
                    self._tasks[item_id] = asyncio.create_task(answering)

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _answer(self, item_id: str, item: InboxItem) -> None:
        slow = asyncio.create_task(self._say_if_slow(item_id, item))
        try:
            reply = await self._handle(item)
        except Refusal as refusal:
            reply = str(refusal)
        except Exception as error:
            logger.warning("%s", error, exc_info=not isinstance(error, SlackError | StorageError))
            reply = "I could not do that just now. Try again in a moment."
        finally:
            slow.cancel()
        await retry_unavailable(self._clock, partial(self._log.write, partial(_finish, item_id, item, reply)))

    async def _handle(self, item: InboxItem) -> Reply:
        """Wait out the database, and Slack for a while. The pauses grow, since each try may call a model."""
        attempt = partial(
            retry_unavailable, self._clock, partial(self.handlers[item.kind], item), LONGEST_PAUSE
        )
        for failures in range(SLACK_TRIES - 1):
            try:
                return await attempt()
            except Unclear as error:
                logger.warning("A request waits for Slack. %s", error)
                await self._clock.sleep(backoff(failures, longest=LONGEST_PAUSE))
        return await attempt()

    async def _say_if_slow(self, item_id: str, item: InboxItem) -> None:
        def tell(tx: Transaction) -> None:
            if item_id in inbox.waiting(tx.db):
                tx.notify_user(where.user, where.channel, SLOW, thread_ts=where.thread_ts, url=where.url)

        where = item.where
        await self._clock.sleep(SLOW_SECONDS)
        with suppress(StorageError):
            await self._log.write(tell)


def _finish(item_id: str, item: InboxItem, reply: Reply, tx: Transaction) -> None:
    """An item is gone if its message was deleted, or another server has answered it."""
    if not (inbox.remove(tx.db, item_id) and reply):
        return
    where, stays = item.where, item.where.is_public and not isinstance(reply, str)
    if isinstance(reply, Private):
        if reply.offer:
            offers.put(tx, reply.offer)
        reply, stays = reply.draft, stays and str(where.channel).startswith("D")
    tx.notify_user(where.user, where.channel, reply, thread_ts=where.thread_ts, url=where.url, stays=stays)
