"""The CPU that an idle `moot serve` uses, with no standups and with 10,000. Linux only."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config.config import Config
from bot.engine.runtime import Runtime
from bot.eventlog.transaction import Transaction
from bot.standups import registry
from handlers.app import MANIFEST
from handlers.playground.server import Playground
from tests.support.model_server import ModelServer
from tests.support.shell import Shell

SECONDS = 30


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def idle(folder: str, standups: int) -> float:
    slack, model, moot = Playground(MANIFEST), ModelServer(), Shell(Path(folder))

    def fill(tx: Transaction) -> None:
        for number in range(standups):
            given = {
                "name": f"s{number}",
                "when": f"{number % 60} {number % 24} 29 2 *",
                "tz": "Europe/Berlin",
            }
            registry.add(tx, Config(), given, "C0GENERAL", None)

    async with Runtime.open(moot.env["MOOT_DATABASE_URL"], Config()) as runtime:
        await runtime.log.write(fill)
    await slack.start()
    moot.use_slack(slack)
    moot.use_model(await model.start())
    try:
        server = await moot.start("serve")
        await slack.connected()
        await asyncio.sleep(3)
        before = cpu_seconds(server.pid)
        await asyncio.sleep(SECONDS)
        return (cpu_seconds(server.pid) - before) / SECONDS
    finally:
        await moot.close()
        await model.stop()
        await slack.stop()


if __name__ == "__main__":
    for count in (0, 10_000):
        with TemporaryDirectory() as directory:
            print(f"{count:,} standups: {asyncio.run(idle(directory, count)):.2%} of a core over {SECONDS} s")
