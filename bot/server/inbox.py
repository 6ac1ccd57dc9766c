"""Works off the inbox. An item leaves it with the commit that queues its answer, so a crash loses neither."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog.inbox import InboxItem, InboxKind
from bot.eventlog.transaction import Transaction
from bot.retry import retry_unavailable
from bot.slack.errors import SlackError
from bot.slack.pacing import Priority, priority
from bot.slack.render.blocks import Draft
from storage import inbox
from storage.errors import StorageError

logger = logging.getLogger(__name__)

Reply = Draft | str | None
"""A string is a notice, which only the person sees wherever they asked."""
Handler = Callable[[InboxItem], Awaitable[Reply]]


class Inbox:
    """A job of the leader: answers each item in a task of its own."""

    def __init__(self, runtime: Runtime, handlers: Mapping[InboxKind, Handler]) -> None:
        self._log, self._clock, self._handlers = runtime.log, runtime.clock, handlers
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
        try:
            reply = await self._handlers[item.kind](item)
        except Refusal as refusal:
            reply = str(refusal)
        except Exception as error:
            logger.warning("%s", error, exc_info=not isinstance(error, SlackError | StorageError))
            reply = "I could not do that just now. Try again in a moment."
        await retry_unavailable(self._clock, partial(self._log.write, partial(_finish, item_id, item, reply)))


def _finish(item_id: str, item: InboxItem, reply: Reply, tx: Transaction) -> None:
    """An item is gone if its message was deleted, or another server has answered it."""
    if inbox.remove(tx.db, item_id) and reply:
        where = item.where
        stays = where.is_public and isinstance(reply, Draft) and not reply.is_private
        tx.notify_user(
            where.user, where.channel, reply, thread_ts=where.thread_ts, url=where.url, stays=stays
        )
