"""The outside world, which counts what tools and webhooks do to it."""

import asyncio
import random
from collections import Counter

from aiohttp import web

SLOWEST = 0.8
"""An action is answered some time after it took effect, so that kills fall in between."""


class Receiver:
    """It ignores idempotency keys, so any repeat counts."""

    def __init__(self, chance: random.Random) -> None:
        self.actions: Counter[str] = Counter()
        """By a tool's ticket or a loop's label."""
        self.refusals = 0
        self._chance = chance

    async def start(self) -> None:
        app = web.Application()
        app.router.add_post("/tool/{ticket}", self._tool)
        app.router.add_post("/hook", self._hook)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def _tool(self, request: web.Request) -> web.Response:
        return await self._act(request.match_info["ticket"])

    async def _hook(self, request: web.Request) -> web.Response:
        if self._chance.random() < 0.15:
            self.refusals += 1
            return web.Response(status=503)
        return await self._act((await request.json())["label"])

    async def _act(self, action: str) -> web.Response:
        self.actions[action] += 1
        await asyncio.sleep(self._chance.random() * SLOWEST)
        return web.Response(text="Done.")
