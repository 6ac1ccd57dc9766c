"""Time, injected so that tests can move it."""

import asyncio
import time


class Clock:
    """The real clock."""

    def now(self) -> float:
        """Return the seconds since the epoch. Deadlines are stored, so this is wall time."""
        return time.time()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def wait(self, event: asyncio.Event, until: float | None) -> None:
        """Returns when the event is set or the time has come. It may return early, so ask again."""
        if until is None:
            await event.wait()
            return
        # A sleep does not count time that the machine spent suspended, so long ones are cut short.
        seconds = min(until - self.now(), 300)
        waits = [asyncio.create_task(event.wait()), asyncio.create_task(self.sleep(max(seconds, 0.001)))]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in waits:
                task.cancel()
