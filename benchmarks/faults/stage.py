"""Everything that a campaign runs: Slack, the model, the receiver and the servers."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import aiohttp
import yaml

from benchmarks.faults.clock import SPEED, FastClock
from benchmarks.faults.database import Database
from benchmarks.faults.model import Model
from benchmarks.faults.receiver import Receiver
from benchmarks.faults.servers import Server
from bot.config.config import Config
from bot.engine.runtime import Runtime
from bot.eventlog.snapshot import Snapshot
from handlers.app import MANIFEST
from handlers.playground.server import Playground
from tests.support.model_server import ModelServer
from tests.support.shell import Shell

T = TypeVar("T")

TOKEN = "the-campaigns-own-api-token"
START_SECONDS = 120
_CONFIG = {
    "plugins": [str(Path(__file__).with_name("plugin.py"))],
    "personas": {"deployer": {"lens": "You look at the rollout.", "tools": ["deploy"]}},
    "limits": {"runs_per_person": 1000, "day_tokens": 10**9, "day_usd": 1000},
}


class Stage:
    def __init__(self, folder: Path, database: Database, seed: int, channels: int, over_http: bool) -> None:
        self.over_http = over_http
        self.folder, self.database, self._seed = folder, database, seed
        self.clock = FastClock(time.time())
        self.slack = Playground(MANIFEST, self.clock.now)
        self.channels = [f"C0ROOM{number}" for number in range(channels)]
        self.private_channel = self.channels[0]
        self.model = Model(self.chance("model"), self.clock)
        self.receiver = Receiver(self.chance("receiver"))
        self.servers: list[Server] = []

    def chance(self, purpose: str) -> random.Random:
        """One for each purpose, so that the timing of one does not change the choices of another."""
        return random.Random(f"{self._seed} {purpose}")

    @asynccontextmanager
    async def running(self, servers: int) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            model = ModelServer(self.model.answer)
            for part in (self.slack, model, self.receiver):
                await part.start()
                stack.push_async_callback(part.stop)
            self._furnish()
            self._http = await stack.enter_async_context(aiohttp.ClientSession())
            log = stack.enter_context((self.folder / "servers.log").open("w", buffering=1))
            for _ in range(servers):
                self.servers.append(server := Server(log))
                await server.start(self.folder, self._environment(model), self.clock)
                stack.push_async_callback(server.stop)
            await self.slack.until(lambda: all(server.url for server in self.servers), START_SECONDS)
            if not self.over_http:
                await self.slack.connected(START_SECONDS)
            yield

    async def view(self, work: Callable[[Snapshot], T]) -> T:
        """No connection is kept, since one would spare the next server SQLite's recovery from a crash."""
        async with Runtime.open(self.database.url, Config()) as runtime:
            return await runtime.log.read(work)

    async def post(self, server: Server, path: str, body: dict[str, Any], key: str) -> bool:
        """Whether the API acknowledged it."""
        if server.url is None:
            return False
        headers = {"Authorization": f"Bearer {TOKEN}", "Idempotency-Key": key}
        try:
            async with asyncio.timeout(15):
                async with self._http.post(server.url + path, json=body, headers=headers) as response:
                    assert response.ok or response.status >= 500, await response.text()
                    return response.ok
        except (aiohttp.ClientError, TimeoutError):
            return False

    def _furnish(self) -> None:
        delivery = self.slack.slack.delivery
        delivery.late_retries = tuple(seconds / SPEED for seconds in delivery.late_retries)
        for channel in self.channels:
            self.slack.add_channel(channel, channel.lower(), private=channel == self.private_channel)
        (self.folder / "moot.yml").write_text(yaml.safe_dump(_CONFIG))

    def _environment(self, model: ModelServer) -> dict[str, str]:
        shell = Shell(self.folder)
        shell.use_slack(self.slack)
        shell.use_model(model)
        if self.over_http:
            del shell.env["SLACK_APP_TOKEN"]
            shell.env["SLACK_SIGNING_SECRET"] = self.slack.signing_secret
        return shell.env | {
            "MOOT_DATABASE_URL": self.database.url,
            "MOOT_CONFIG": str(self.folder / "moot.yml"),
            "MOOT_API_TOKEN": TOKEN,
            "HOOK_SECRET": "open sesame",
            "RECEIVER_URL": self.receiver.url,
        }
