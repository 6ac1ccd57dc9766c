"""Tell an open page when to draw itself again. One stream serves a page, however many runs it shows."""

import asyncio
from collections.abc import AsyncGenerator

from aiohttp import web

from bot.engine.feed import QUIET_SECONDS
from bot.engine.runtime import Runtime
from handlers.web import stream
from handlers.web.pages.page import Page
from handlers.web.site import runtime_of

PAUSE_SECONDS = 0.25


async def changes(request: web.Request) -> web.StreamResponse:
    """Stream an event each time that one run, or any, changes."""
    return await stream.send(request, _ticks(runtime_of(request), request.query.get("run")))


async def _ticks(runtime: Runtime, run_id: str | None) -> AsyncGenerator[str, None]:
    """The first comes at once, for what happened since the page was drawn."""
    with runtime.log.subscribe(
        lambda change: run_id in change.touched if run_id else bool(change.touched or change.loops)
    ) as changed:
        changed.set()
        while True:
            try:
                await asyncio.wait_for(changed.wait(), QUIET_SECONDS)
            except TimeoutError:
                await runtime.reap()
                yield stream.KEEP_ALIVE
            else:
                changed.clear()
                yield "retry: 2000\ndata: changed\n\n"
                await asyncio.sleep(PAUSE_SECONDS)


PAGES = (Page("GET", "/live", changes),)
