"""Do time and memory grow faster than the work? Many debates at once, and a long thread. Linux only."""

import argparse
import asyncio
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks.idle import cpu_seconds
from benchmarks.peers.mock import Mock, mock_server
from benchmarks.peers.resources import allow_open_files, peak_mb
from benchmarks.peers.trial import Sizes, in_own_process, positive
from benchmarks.peers.workload import PANEL, TOPIC, TURNS
from benchmarks.served import CHANNEL, PEOPLE, Served, served
from bot.eventlog.snapshot import Snapshot
from handlers.playground.text import visible
from storage import runs

SETTLE_SECONDS = 300
SPARE_FILES = 100


@dataclass(frozen=True)
class Cost:
    units: int
    seconds: float
    cpu_seconds: float
    warm_mb: float
    peak_mb: float

    def each(self) -> tuple[float, float, float]:
        """Milliseconds, milliseconds of CPU, and kB above the warm process."""
        share = 1000 / self.units
        return self.seconds * share, self.cpu_seconds * share, (self.peak_mb - self.warm_mb) * share


def crowd(mock: Mock, debates: int) -> Cost:
    if (most := allow_open_files()) < (needed := debates * len(PANEL) + SPARE_FILES):
        raise SystemExit(f"{debates:,} at once need {needed:,} open files. Raise `ulimit -Hn` from {most:,}.")
    found = in_own_process(sys.executable, "moot-panel", ["crowd"], Sizes(at_once=debates), mock, 600)
    cpu = found["crowd_cpu_ms"] * debates * (TURNS + 1) / 1000
    return Cost(debates, found["crowd_seconds"], cpu, found["warm_mb"], found["crowd_mb"])


async def thread(mock: Mock, replies: int, *, ended: bool) -> Cost:
    """Each reply is sent when the last is acknowledged. CPU and memory count until every run has ended."""
    mock.reset(0)
    async with served(mock) as moot:
        slack, root = moot.slack, await _debated(moot, "" if ended else "--wait 1h")
        warm, cpu, began = peak_mb(moot.pid), cpu_seconds(moot.pid), time.perf_counter()
        for number in range(replies):
            text = f"Trial {number} on the staging copy lost {number % 7} rows, mostly in the billing tables."
            await slack.say(PEOPLE[number % len(PEOPLE)], CHANNEL, text, root)
        seconds = time.perf_counter() - began
        if not ended:
            await slack.click(PEOPLE[0], CHANNEL, root, "Decide now")
        await moot.quiet(SETTLE_SECONDS)
        cost = Cost(replies, seconds, cpu_seconds(moot.pid) - cpu, warm, peak_mb(moot.pid))
        if (stored := await moot.log.read(partial(_replies_stored, root))) != replies:
            raise SystemExit(f"Of {replies:,} replies, {stored:,} are in the record.")
        return cost


async def _debated(moot: Served, flags: str) -> str:
    """The root of a thread that shows all its turns, then the verdict or the invitation to reply."""
    slack = moot.slack
    if refusal := visible((await slack.command(PEOPLE[0], CHANNEL, f"/debate {TOPIC} {flags}")).body):
        raise SystemExit(refusal)
    root = str((await slack.until(lambda: slack.messages(CHANNEL)))[0]["ts"])
    await slack.until(lambda: len(slack.thread(CHANNEL, root)) > 1 + TURNS, 60)
    return root


def _replies_stored(root: str, snapshot: Snapshot) -> int:
    rows = runs.in_thread(snapshot.db, runs.thread_at(snapshot.db, CHANNEL, root) or "")
    return len({key for row in rows for key in snapshot.load(row.id).replies})


def show(title: str, costs: Sequence[Cost]) -> None:
    if not costs:
        return
    print(f"\n{title}\n   Count  Seconds  Peak MB  ms each  CPU ms each  kB each")
    for cost in costs:
        wall, cpu, memory = cost.each()
        print(f"{cost.units:8,}{cost.seconds:9.2f}{cost.peak_mb:9.0f}{wall:9.1f}{cpu:13.1f}{memory:9.1f}")
    if len(costs) > 1:
        pairs = zip(("time", "CPU", "memory"), costs[0].each(), costs[-1].each(), strict=True)
        growth = ", ".join(f"{name} ×{last / first:.2f}" for name, first, last in pairs if first > 0)
        print(f"For each, from {costs[0].units:,} to {costs[-1].units:,}: {growth}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = partial(parser.add_argument, type=positive, nargs="*", metavar="N")
    add("--debates", default=[200, 1000, 2000], help="how many at once; give none to skip these")
    add("--replies", default=[100, 300, 1000], help="how many in a thread; give none to skip these")
    given = parser.parse_args()
    with mock_server() as mock:
        show("Panel debates at once, with calls of 1 s", [crowd(mock, count) for count in given.debates])
        for title, ended in (("Replies while a debate is open", False), ("Replies after the verdict", True)):
            show(title, [asyncio.run(thread(mock, count, ended=ended)) for count in given.replies])


if __name__ == "__main__":
    main()
