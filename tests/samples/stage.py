"""The office in which samples are made and resumed. Old samples name its tools, so those must stay."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace
from unittest.mock import patch

from bot.config.config import Config, Limits
from bot.discussion.builtin_personas import BUILT_IN
from bot.webhook import deliver
from moot import tool
from storage import posts, runs, schedules
from tests.support.clock import SkippingClock
from tests.support.loops import Receiver
from tests.support.office import Office

SLACK_URL = "https://slack.invalid/"
HOOK_URL = "https://receiver.invalid/hook"


class Stage(Office):
    def __init__(self, folder, at):
        super().__init__(folder, clock=SkippingClock(at))
        self.receiver, self.deploys = Receiver(), []
        self.variables["HOOK_SECRET"] = "open sesame"

        @tool(read_only=True)
        def rows(table: str) -> int:
            return 9000

        async def deploy(service: str) -> str:
            self.deploys.append(service)
            await asyncio.sleep(3600 if service == "stuck" else 0)
            return "deployed"

        security = BUILT_IN["security"].model_copy(update={"tools": ("rows", "deploy")})
        self.config = Config(
            personas={**BUILT_IN, "security": security},
            functions={"rows": rows, "deploy": deploy},
            limits=Limits(runs_per_person=100),
        )

    @asynccontextmanager
    async def opened(self):
        """Webhooks go to the receiver, whose port a stored definition cannot know."""

        def redirected(url, *rest, **named):
            assert url == HOOK_URL
            return deliver(self.receiver.url, *rest, **named)

        await self.receiver.start()
        try:
            with patch("bot.webhook.deliver", redirected):
                yield await self.open()
        finally:
            await self.close()
            await self.receiver.stop()

    async def start(self):
        await super().start()
        # Runs store the workspace's address for their links, and the playground's has a port in it.
        api = self.process.server.workspace.api
        api.me = replace(api.me, url=SLACK_URL)

    async def reaches(self, query):
        for _ in range(1500):
            if found := await self.runtime.log.db.read(query):
                return found
            await asyncio.sleep(0.02)
        live = [(row.id, row.status, row.topic) for row in await self.runtime.log.db.read(runs.live)]
        raise AssertionError(f"Still not so. Live runs: {live}\n{self.slack.dump()}")

    async def posted(self):
        """Unlike `idle`, this does not wait for calls."""
        await self.reaches(lambda db: not posts.lanes(db) and not runs.next_behind(db, ()))

    async def next_standup(self):
        return await self.runtime.log.db.read(lambda db: schedules.soonest(db, "standup"))
