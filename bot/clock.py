"""Time, injected so that tests can move it."""

import asyncio
import time


class Clock:
    def now(self) -> float:
        """Seconds since the epoch. Deadlines are stored, so this is wall time."""
        return time.time()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
