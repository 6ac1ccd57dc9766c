"""Following a loop's run from any process."""

from collections.abc import AsyncGenerator
from typing import Any

from bot.loops import journal
from bot.runtime.log import Log


async def follow(log: Log, given: str) -> AsyncGenerator[dict[str, Any], None]:
    """The run as JSON, then again as it changes, to its end."""
    with log.bell(lambda change: bool(change.loops)) as bell:
        while True:
            bell.clear()
            run = await log.view(lambda view: journal.described(view, given))
            yield run
            if run["ended_at"]:
                return
            await bell.wait()
