"""The one backoff formula, and the one loop that waits for the database."""

import logging
from collections.abc import Awaitable, Callable
from itertools import count
from typing import TypeVar

from bot.clock import Clock
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

T = TypeVar("T")


def backoff(attempt: int, *, first: float = 1, longest: float = 10) -> float:
    """Return the seconds to wait after try number `attempt`, from 0: `first`, doubling up to `longest`."""
    # Unbounded, the power would overflow in a long outage.
    return min(first * 2.0 ** min(attempt, 32), longest)


async def retry_unavailable(clock: Clock, attempt: Callable[[], Awaitable[T]], longest: float = 1) -> T:
    """Call `attempt` until the database is back, with pauses that double from 1 s to `longest`."""
    attempts = count()
    while True:
        try:
            return await attempt()
        except Unavailable as error:
            logger.warning("%s", error)
            await clock.sleep(backoff(next(attempts), longest=longest))
