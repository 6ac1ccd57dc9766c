"""Two real servers on one database. The leader is killed in mid-debate: how soon does the other finish?"""

import argparse
import asyncio
import sys
import time
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers.trial import positive
from handlers.app import MANIFEST
from handlers.playground.server import Playground
from tests.support.model_server import ModelServer
from tests.support.panel import scripted
from tests.support.postgres import Cluster
from tests.support.shell import Shell

LATENCY = 1
TARGET_SECONDS = 10
POSTS = Counter(card=1, turn=6, verdict=1)


async def takeover(folder: Path, url: str, debates: int) -> tuple[float, float, float]:
    """Seconds from the kill until the other leads, has ended every run, and has posted every verdict."""
    slack, model, moot = Playground(MANIFEST), ModelServer(scripted(delay=LATENCY)), Shell(folder)
    channels = [f"C0ROOM{number}" for number in range(debates)]

    def posts(channel: str) -> list[str]:
        messages = (one for root in slack.messages(channel) for one in slack.thread(channel, root["ts"]))
        return [message["metadata"]["event_payload"]["post"].split(":")[1] for message in messages]

    async with AsyncExitStack() as stack:
        for part in (slack, model):
            await part.start()
            stack.push_async_callback(part.stop)
        stack.push_async_callback(moot.close)
        moot.use_slack(slack)
        moot.use_model(model)
        first = await moot.start("serve", MOOT_DATABASE_URL=url)
        await slack.connected()
        second = await moot.start("serve", MOOT_DATABASE_URL=url)
        await _logged(second.stderr, b"leads once no other does")
        for channel in channels:
            slack.add_channel(channel, channel.lower())
            await slack.command("U0ALEX", channel, f"/debate Should we fund {channel}?")
        await slack.until(lambda: all("turn" in posts(channel) for channel in channels))
        first.kill()
        killed = time.perf_counter()
        await _logged(second.stderr, b"leads now")
        leads = time.perf_counter()
        for _ in channels:
            await _logged(second.stderr, b"completed")
        ended = time.perf_counter()
        await slack.until(lambda: all("verdict" in posts(channel) for channel in channels), 120)
        if wrong := [channel for channel in channels if Counter(posts(channel)) != POSTS]:
            raise SystemExit(f"A post is lost or doubled in {wrong}.")
        return leads - killed, ended - killed, time.perf_counter() - killed


async def _logged(log: asyncio.StreamReader, words: bytes) -> None:
    async with asyncio.timeout(120):
        while words not in (line := await log.readline()):
            if not line:
                raise SystemExit("The second server has ended.")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debates", type=positive, default=5, choices=range(1, 11), metavar="1-10")
    parser.add_argument("--repeats", type=positive, default=3)
    given, cluster, worst = parser.parse_args(), Cluster(durable=True), 0.0
    for kind in ("SQLite", "PostgreSQL") * given.repeats:
        with TemporaryDirectory() as folder:
            url = f"sqlite:///{folder}/moot.db" if kind == "SQLite" else cluster.empty()
            leads, ended, posted = asyncio.run(takeover(Path(folder), url, given.debates))
        print(
            f"{kind:11} leads after {leads:.1f} s, runs ended {ended:.1f} s, verdicts posted {posted:.1f} s"
        )
        worst = max(worst, ended)
    return worst > TARGET_SECONDS


if __name__ == "__main__":
    sys.exit(main())
