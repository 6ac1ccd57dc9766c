"""The one fast clock of Slack and every server, so that schedules, back-off and timeouts come round soon."""

import asyncio
import time
from dataclasses import dataclass

SPEED = 20


@dataclass(frozen=True)
class FastClock:
    origin: float

    def now(self) -> float:
        return self.origin + (time.time() - self.origin) * SPEED

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds / SPEED)
