"""Waiting until the database is back."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from bot.clock import Clock
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

T = TypeVar("T")


async def retry_unavailable(clock: Clock, attempt: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await attempt()
        except Unavailable as error:
            logger.warning("%s", error)
            await clock.sleep(1)
