"""Keeps calls under Slack's rate limits, and lets a waiting person's calls go first.

A call's priority is that of the work it is part of: a listener or a job says `with priority(...)` once, and
every call below it, in whatever task, takes its turn accordingly.
"""

import asyncio
import heapq
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum

from bot.clock import Clock

TIER_2, TIER_3, TIER_4 = 20, 50, 100
PER_MINUTE = {
    # Tier 1, which is one a minute with bursts. A socket is reopened with a backoff of its own.
    "apps.connections.open": TIER_3,
    "auth.test": 500,
    # Slack publishes no number for it. Only `moot doctor` calls it.
    "blocks.validate": 500,
    "canvases.getContent": TIER_3,
    "chat.delete": TIER_3,
    "chat.getPermalink": 500,
    "chat.postEphemeral": TIER_4,
    "chat.postMessage": 300,
    "chat.update": TIER_3,
    "conversations.history": TIER_3,
    "conversations.info": TIER_3,
    "conversations.join": TIER_3,
    "conversations.list": TIER_2,
    "conversations.members": TIER_4,
    "conversations.open": TIER_3,
    "conversations.replies": TIER_3,
    "files.completeUploadExternal": TIER_4,
    "files.delete": TIER_3,
    "files.getUploadURLExternal": TIER_4,
    "files.info": TIER_4,
    "usergroups.list": TIER_2,
    "users.conversations": TIER_2,
    "users.info": TIER_4,
    "users.list": TIER_2,
    "views.open": TIER_4,
    "views.publish": TIER_4,
}
"""Every method that Moot calls."""
PER_CHANNEL = frozenset({"chat.postMessage"})
"""Also held to one a second in each channel."""
CHANNEL_BURST, CHANNEL_RESERVE = 3, 1
BURST_SECONDS = 10
"""After a lull, so many seconds' worth of calls may go at once. Half are kept for people who wait."""


class Priority(IntEnum):
    """Who goes first when calls queue."""

    PERSON = 0
    """Someone pressed or typed something, and is looking at the screen."""
    THREAD = 1
    BULK = 2
    """Work that comes by the dozen and that nobody watches, such as reminders or reading old threads."""


current_priority = ContextVar("priority", default=Priority.THREAD)


@contextmanager
def priority(level: Priority) -> Iterator[None]:
    """Give this priority to the calls made inside, and to those of tasks started inside."""
    token = current_priority.set(level)
    try:
        yield
    finally:
        current_priority.reset(token)


class _Limit:
    """A token bucket with a queue. Its last `reserve` tokens go only to `Priority.PERSON`."""

    def __init__(self, clock: Clock, gap: float, burst: int, reserve: int) -> None:
        self._clock, self._gap, self._burst, self._reserve = clock, gap, burst, reserve
        self._full_at = self.barred_until = 0.0
        self._queue: list[tuple[Priority, int, asyncio.Event]] = []
        self._arrivals = itertools.count()

    def spare(self) -> int:
        level = current_priority.get()
        ahead = sum(waiting <= level for waiting, _, _ in self._queue)
        return max(0, int(self._tokens(level) + 1e-6) - ahead)

    async def take(self) -> None:
        level, woken = current_priority.get(), asyncio.Event()
        heapq.heappush(self._queue, place := (level, next(self._arrivals), woken))
        try:
            while self._queue[0] is not place or (wait := self._wait(level)) > 1e-6:
                woken.clear()
                await (self._clock.sleep(wait) if self._queue[0] is place else woken.wait())
            self._full_at = max(self._full_at, self._clock.now()) + self._gap
        finally:
            self._queue.remove(place)
            heapq.heapify(self._queue)
            if self._queue:
                self._queue[0][2].set()

    def _tokens(self, level: Priority) -> float:
        used = max(0.0, self._full_at - self._clock.now()) / self._gap
        return self._burst - used - (0 if level is Priority.PERSON else self._reserve)

    def _wait(self, level: Priority) -> float:
        return max((1 - self._tokens(level)) * self._gap, self.barred_until - self._clock.now())


class RateLimiter:
    """Slack's limits, which count per method and, for posts, per channel."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._limits: dict[tuple[str, str], _Limit] = {}

    async def take(self, method: str, channel: str = "") -> None:
        """Wait for a turn: by priority, and within one priority in order of arrival."""
        if method in PER_CHANNEL:
            await self._limit(method, channel).take()
        await self._limit(method).take()

    def spare(self, method: str) -> int:
        """Return how many calls could go now, at the caller's priority, without waiting."""
        return self._limit(method).spare()

    def back_off(self, method: str, channel: str, seconds: float) -> None:
        """Hold a method back for as long as Slack has asked."""
        limit = self._limit(method, channel if method in PER_CHANNEL else "")
        limit.barred_until = self._clock.now() + seconds

    def _limit(self, method: str, channel: str = "") -> _Limit:
        if (method, channel) not in self._limits:
            gap = 60 / PER_MINUTE[method]
            burst = int(BURST_SECONDS / gap)
            shape = (1.0, CHANNEL_BURST, CHANNEL_RESERVE) if channel else (gap, burst, (burst + 1) // 2)
            self._limits[method, channel] = _Limit(self._clock, *shape)
        return self._limits[method, channel]
