"""Waiting for a run of any kind, while the agent is told how it goes."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from bot.text.durations import DAY
from handlers.mcp.tool import Report
from handlers.web.client import Json

HEARTBEAT_SECONDS = 15
"""Clients give up on a call that reports nothing for a while."""
MAX_BLOCK = 31 * DAY


async def awaited(
    run: Json,
    follow: Callable[[Json], AsyncGenerator[Json, None]],
    progress: Callable[[Json], str],
    seconds: float | None,
    report: Report,
) -> Json:
    """The run at its end, or as it is after `seconds`."""
    if run["ended_at"] or seconds == 0:
        return run

    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await report(progress(run))

    heart, told = asyncio.create_task(beat()), ""
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), aclosing(follow(run)) as changes:
                async for run in changes:
                    if told != (told := progress(run)):
                        await report(told)
    finally:
        heart.cancel()
    return run
