"""From `/debate` to the verdict in the thread, with a real `moot serve` and model calls of 3 s."""

import asyncio
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from handlers.app import MANIFEST
from handlers.playground.server import Playground
from handlers.playground.text import visible
from tests.support.model_server import ModelServer
from tests.support.panel import scripted
from tests.support.shell import Shell

LATENCY = 3
STARTS, DEBATES = 3, 2


async def debate(slack: Playground, model: ModelServer) -> str:
    calls, known, began = len(model.requests), len(slack.messages("C0GENERAL")), time.monotonic()
    ack = await slack.command("U0ALEX", "C0GENERAL", "/debate Should we move to Postgres?")
    [root] = await slack.until(lambda: slack.messages("C0GENERAL")[known:])
    await slack.until(
        lambda: any("Recommended" in visible(reply) for reply in slack.thread("C0GENERAL", root["ts"])[1:])
    )
    seconds, calls = time.monotonic() - began, len(model.requests) - calls
    return f"acknowledged in {ack.seconds * 1000:.0f} ms, verdict in {seconds:.2f} s, {calls} calls"


async def fresh_server(folder: str) -> None:
    slack, model, moot = Playground(MANIFEST), ModelServer(scripted(delay=LATENCY)), Shell(Path(folder))
    await slack.start()
    moot.use_slack(slack)
    moot.use_model(await model.start())
    try:
        await moot.start("serve")
        await slack.connected()
        for number in range(1, DEBATES + 1):
            print(f"Debate {number} after a start: {await debate(slack, model)}")
            await asyncio.sleep(3)
    finally:
        await moot.close()
        await model.stop()
        await slack.stop()


if __name__ == "__main__":
    for _ in range(STARTS):
        with TemporaryDirectory() as folder:
            asyncio.run(fresh_server(folder))
