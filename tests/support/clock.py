"""A clock that tests move."""

import asyncio
from datetime import datetime

from bot.clock import Clock

SHORT = 15
START = datetime.fromisoformat("2026-01-15T15:00Z").timestamp()
"""A Thursday, at an hour when everyone in the playground is awake."""


class SkippingClock(Clock):
    """Short sleeps (pacing, back-off) skip ahead by themselves; longer ones wait for `advance`."""

    def __init__(self, start=START):
        self._now = start
        self._moved = asyncio.Event()
        self.slept = []
        self.short = SHORT

    def now(self):
        return self._now

    def advance(self, seconds):
        self._now += seconds
        self._moved.set()
        self._moved = asyncio.Event()

    def sleep(self, seconds):
        """Counts from the call, not from when its task first runs, by which time a test may have advanced."""
        self.slept.append(seconds)
        return self._sleep_until(self._now + seconds, seconds)

    async def _sleep_until(self, until, seconds):
        if seconds <= self.short:
            await asyncio.sleep(0.005)
            self.advance(max(0, until - self._now))
        while self._now < until:
            await self._moved.wait()
