"""The CPU that the watch adds to a digest, with a large log. Exits 1 if any kind takes a second.

python -m benchmarks.watch [--decisions 100000] [--log FILE] [--postgres]

The log is that of `benchmarks.search`, and `--log` copies one that it has kept. Its decisions have no events,
so those that are picked are first given a whole debate's, and have their premises read in the measured call.
The time is this process's, with the scripted model's server in it. PostgreSQL's own is not counted.
"""

import argparse
import asyncio
import re
import shutil
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from sqlalchemy import select

from benchmarks import made_up, search
from benchmarks.premises import all_public
from bot.config.config import Config
from bot.debates.starts import Request
from bot.discussion import events as e
from bot.engine.runtime import Runtime
from bot.eventlog.transaction import Transaction
from bot.models.provider import DEFAULT, Provider
from bot.premises.news import unchecked_news
from bot.watch.checks import Checks
from bot.watch.likely import likely_rows
from storage import events, runs, tables
from tests.support.model_server import ModelServer
from tests.support.panel import amended
from tests.support.postgres import Cluster

TARGET_SECONDS = 1
CHANNELS = {"the busiest channel": "room0", "a quiet channel": "room299"}
PEOPLE = (10, 100)


def answer(name: str, request: Any) -> dict[str, Any] | None:
    """Give each decision that is unread a premise, and doubt one."""
    if name != "watch":
        return None
    unread = re.findall(r'<precedent id="(D\d+)"[^>]* has="reasons"', request.user)
    doubt = {"premise": "D1.1", "news": ["N1.1"], "finding": "undone"}
    return {"premises": [{"reason": f"{one}.1"} for one in unread], "doubts": [doubt]}


def hold_standup(channel: str, people: int, debate: str, tx: Transaction) -> str:
    """Write a digest, and give the decisions that it will pick the events of `debate`."""
    said = {name: f"{search.prose(12)}. {search.prose(18)}." for name in search.PEOPLE[:people]}
    state = made_up.standup(tx, channel, said)
    like = tx.db.execute(select(tables.events).where(tables.events.c.run_id == debate)).mappings().all()
    for row in likely_rows(tx, state, unchecked_news(state)):
        if not events.after(tx.db, row.run_id, 0):
            events.append(tx.db, [{**one, "run_id": row.run_id, "at": row.at} for one in like])
            runs.change(tx.db, row.run_id, seq=len(like))
    return state.id


async def measure(url: str, args: argparse.Namespace) -> float:
    """Print the median of each kind, and return the highest."""
    model = await ModelServer(amended(answer)).start()
    config, medians = Config(providers={DEFAULT: Provider(model.url, model="gpt-4o-mini")}), []
    async with Runtime.open(url, config) as runtime:
        if not args.log:
            await runtime.log.write(partial(search.fill, args.decisions))
        debate = (await runtime.start(Request("Which queue?", context=search.prose(15)))).id
        async for _ in runtime.follow(debate):
            pass
        await runtime.log.write(lambda tx: tx.append(tx.load(debate), e.Accepted(by=made_up.person("Kim"))))
        checks = Checks(runtime, all_public)
        for (name, channel), people in product(CHANNELS.items(), PEOPLE):
            times = []
            for _ in range(args.repeats):
                digest = await runtime.log.write(partial(hold_standup, channel, people, debate))
                began, calls = time.process_time(), len(model.requests)
                await checks.check(digest)
                times.append(time.process_time() - began)
                assert len(model.requests) == calls + 1 and not unchecked_news(
                    await runtime.log.state(digest)
                )
            medians.append(statistics.median(times))
            shown = model.requests[-1].user.count("<precedent")
            print(
                f"{people} updates in {name}: {medians[-1]:.2f} s, most {max(times):.2f}; {shown} decisions"
            )
    await model.stop()
    return max(medians)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=5)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--log", type=Path, metavar="FILE", help="what `benchmarks.search --keep` has built")
    where.add_argument("--postgres", action="store_true", help="on a PostgreSQL that this starts")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.log:
            shutil.copyfile(args.log, Path(folder, "moot.db"))
        cluster = Cluster() if args.postgres else None
        slowest = asyncio.run(
            measure(cluster.url("postgres") if cluster else f"sqlite:///{folder}/moot.db", args)
        )
    print(f"Slowest median: {slowest:.2f} s. Target: under {TARGET_SECONDS} s.")
    return int(slowest >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
