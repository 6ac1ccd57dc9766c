"""Server-sent events."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from aiohttp import web

from handlers.web.site import waiting
from storage.errors import StorageError

logger = logging.getLogger(__name__)

KEEP_ALIVE = ": still here\n\n"
STUCK_SECONDS = 60


async def send(request: web.Request, frames: AsyncGenerator[str, None]) -> web.StreamResponse:
    """Stream `frames` to the client until they end or it leaves."""
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    with waiting(request), suppress(ConnectionError):
        await response.prepare(request)
        try:
            async with aclosing(frames):
                async for frame in frames:
                    await asyncio.wait_for(response.write(frame.encode()), STUCK_SECONDS)
        except (StorageError, TimeoutError) as error:
            logger.warning("An event stream was dropped. %s", str(error) or "Its reader had stopped reading.")
            # A clean end would say that the run is over.
            if request.transport:
                request.transport.abort()
    return response
