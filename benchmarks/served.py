"""A real `moot serve` between the playground and the mock model, with its limits out of reach."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers.mock import Mock
from benchmarks.peers.resources import allow_open_files
from benchmarks.peers.workload import MODEL
from bot.clock import Clock
from bot.eventlog.log import EventLog
from handlers.app import MANIFEST
from handlers.playground.server import Playground
from storage import runs
from storage.database import Database
from tests.support.shell import Shell

PEOPLE = ("U0ALEX", "U0SAM", "U0KIM")
CHANNEL = "C0GENERAL"

_CONFIG = """\
limits:
  run_tokens: 100000000
  run_usd: 1000
  day_tokens: 1000000000
  day_usd: 100000
  runs_per_person: 100000
"""


class Served:
    """The playground, the server that is connected to it, and that server's log."""

    log: EventLog

    def __init__(self, slack: Playground, moot: Shell) -> None:
        self.slack, self._moot = slack, moot

    @property
    def pid(self) -> int:
        return self._server.pid

    async def start(self) -> None:
        self._server = await self._moot.start("serve")
        self._watching = asyncio.create_task(_watch(self._server.stderr))
        await self.slack.connected()

    async def stop(self) -> None:
        self._watching.cancel()
        await asyncio.wait([self._watching])
        await self._moot.close()

    async def restart(self) -> None:
        """After `kill -9`."""
        await self.stop()
        await self.slack.disconnect()
        await self.start()

    async def quiet(self, seconds: float) -> None:
        """Until every run has ended."""
        async with asyncio.timeout(seconds):
            while await self.log.db.read(runs.live):  # noqa: ASYNC110
                await asyncio.sleep(0.1)


@asynccontextmanager
async def served(mock: Mock, furnish: Callable[[Playground], None] = lambda _: None) -> AsyncIterator[Served]:
    allow_open_files()
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        (folder / "moot.yml").write_text(_CONFIG)
        slack, moot = Playground(MANIFEST), Shell(folder, OPENAI_BASE_URL=mock.url, MOOT_MODEL=MODEL)
        # Slack gives up after 3 s, which would hide how late the latest are.
        slack.slack.delivery.ack_seconds = 120
        await slack.start()
        stack.push_async_callback(slack.stop)
        moot.use_slack(slack)
        furnish(slack)
        server = Served(slack, moot)
        await server.start()
        stack.push_async_callback(server.stop)
        db = await Database.open(moot.env["MOOT_DATABASE_URL"])
        stack.push_async_callback(db.close)
        server.log = EventLog(db, Clock())
        yield server


async def _watch(log: asyncio.StreamReader) -> None:
    """A pipe that nobody reads would fill, and stop the server."""
    async for line in log:
        if b'"stack"' in line or not line.startswith(b"{"):
            print("The server logged:", line.decode().strip(), file=sys.stderr)
