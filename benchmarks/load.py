"""A real `moot serve` under load: how soon it acknowledges Slack, and how it shares a busy channel."""

import argparse
import asyncio
import itertools
import math
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from statistics import median

from benchmarks.peers.mock import Mock, mock_server
from benchmarks.peers.trial import positive
from benchmarks.peers.workload import ROUNDS, TURNS
from benchmarks.served import CHANNEL, PEOPLE, Served, served
from bot.eventlog.snapshot import Snapshot
from handlers.playground.text import visible
from handlers.playground.workspace import Json
from storage import runs

TOPICS = {"C0DATA": "Adopt Postgres?", "C0HIRING": "Hire designers?", "C0SALES": "Offer discounts?"}
CHANNELS = list(TOPICS)
TICK = 0.1
COMMANDS = {"/moot help": 2, "/moot list": 50}
"""Ticks between two of each."""
HEADROOM = 1.05
"""Makes up for the debates that have ended and are not yet replaced."""
MOST_P99 = 0.25
POSTS = Counter(card=1, turn=TURNS, verdict=1)
PATIENCE = 1.5
"""A thread is starved if it waits for a post this many times as long as strict turns would take."""


class Crowd:
    """Keeps debates running while people reply and type. No event waits for an earlier one's answer."""

    def __init__(self, moot: Served, debates: int) -> None:
        self.moot, self.debates = moot, debates
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self.running: list[int] = []
        self._starting = 0
        self._numbers = itertools.count()

    async def run(self, ramp: float, seconds: float) -> None:
        """Debates begin evenly over `ramp`, or they would all speak and end in step."""
        began = time.monotonic()
        async with asyncio.TaskGroup() as tasks:
            for tick in itertools.count():
                if (elapsed := time.monotonic() - began) > ramp + seconds:
                    break
                starting, timed = self._starting, elapsed >= ramp
                live = await self.moot.log.read(_debates_by_status)
                wanted = math.ceil(self.debates * HEADROOM * min(1, elapsed / ramp))
                for _ in range(wanted - live.total() - starting):
                    self._starting += 1
                    tasks.create_task(self._start(timed=timed))
                if timed:
                    self.running.append(live["running"])
                    tasks.create_task(self._reply(tick))
                    for line in (line for line, ticks in COMMANDS.items() if tick % ticks == 0):
                        tasks.create_task(self._command(line, tick, timed=True))
                await asyncio.sleep(TICK)

    async def _start(self, *, timed: bool) -> None:
        number = next(self._numbers)
        topic = TOPICS[CHANNELS[number % len(CHANNELS)]]
        if refusal := await self._command(f"/debate {topic}", number, timed=timed):
            raise RuntimeError(f"A debate was refused: {refusal}")
        self._starting -= 1

    async def _command(self, line: str, number: int, *, timed: bool) -> str:
        person, channel = PEOPLE[number % len(PEOPLE)], CHANNELS[number % len(CHANNELS)]
        ack = await self.moot.slack.command(person, channel, line)
        if timed:
            self.seconds["/debate" if line.startswith("/debate") else line].append(ack.seconds)
        return visible(ack.body)

    async def _reply(self, number: int) -> None:
        slack, channel = self.moot.slack, CHANNELS[number % len(CHANNELS)]
        if roots := slack.messages(channel):
            began, text = time.perf_counter(), f"Supplier {number} has raised its price."
            await slack.say(PEOPLE[number % len(PEOPLE)], channel, text, roots[-1]["ts"])
            self.seconds["a reply"].append(time.perf_counter() - began)


def _debates_by_status(snapshot: Snapshot) -> Counter[str]:
    """Talk after a verdict is a live run too, but no debate."""
    rows = (snapshot.row(live.id) for live in runs.live(snapshot.db))
    return Counter(row.status for row in rows if row.listed)


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


async def acknowledgements(mock: Mock, debates: int, latency: float, seconds: float) -> bool:
    mock.reset(latency)
    async with served(mock) as moot:
        for channel in CHANNELS:
            moot.slack.add_channel(channel, channel.lower())
        crowd = Crowd(moot, debates)
        await crowd.run(max(1, (ROUNDS + 1) * latency), seconds)
    running = f"{median(crowd.running):.0f} debates running (fewest {min(crowd.running)})"
    print(f"\nAcknowledgements over {seconds:g} s, with {running} and calls of {latency:g} s")
    for kind, taken in sorted(crowd.seconds.items()):
        p50, p99, most = (percentile(taken, share) * 1000 for share in (0.5, 0.99, 1))
        print(f"{kind:11}{len(taken):5} sent: p50 {p50:.0f} ms, p99 {p99:.0f} ms, slowest {most:.0f} ms")
    worst = max(percentile(taken, 0.99) for taken in crowd.seconds.values())
    loaded = _target(median(crowd.running) >= debates, f"at least {debates} running, as a median")
    return _target(worst < MOST_P99, f"p99 under {MOST_P99 * 1000:.0f} ms for each kind") and loaded


async def one_channel(mock: Mock, debates: int, latency: float) -> bool:
    mock.reset(latency)
    async with served(mock) as moot:
        slack, began, due = moot.slack, time.time(), debates * POSTS.total()

        def threads() -> list[list[Json]]:
            return [slack.thread(CHANNEL, root["ts"]) for root in slack.messages(CHANNEL)]

        lines = [f"/debate Should we fund project {number}?" for number in range(debates)]
        await asyncio.gather(*(slack.command(PEOPLE[0], CHANNEL, line) for line in lines))
        with suppress(TimeoutError):
            async with asyncio.timeout(2 * due + (ROUNDS + 1) * latency + 30):
                while sum(map(len, threads())) < due:  # noqa: ASYNC110
                    await asyncio.sleep(0.5)
        # A doubled post would come after the last one that is due.
        await asyncio.sleep(3)
        shown, refused = threads(), sum(call.error == "ratelimited" for call in slack.calls)
    wrong = debates - sum(_is_whole(thread) for thread in shown)
    times = [[began, *(float(message["ts"]) for message in thread)] for thread in shown]
    waits = [max(later - earlier for earlier, later in itertools.pairwise(one)) for one in times] or [
        math.inf
    ]
    # Slack takes one post a second in a channel, and a post may also have to wait for its model call.
    allowed, last = PATIENCE * debates + latency, max(map(max, times), default=began) - began
    print(f"\n{debates} debates in one channel, with calls of {latency:g} s")
    print(f"{sum(map(len, shown))} of {due} posts in {last:.0f} s; Slack answered 429 to {refused} calls")
    print(f"Each thread's longest wait for a post: median {median(waits):.1f} s, worst {max(waits):.1f} s")
    whole = _target(not wrong and len(shown) == debates, f"no post lost or doubled ({wrong} threads wrong)")
    fed = _target(max(waits) <= allowed, f"no debate starved: no wait over {allowed:g} s")
    return whole and fed


def _is_whole(thread: Sequence[Json]) -> bool:
    ids = [message["metadata"]["event_payload"]["post"] for message in thread]
    return len(set(ids)) == len(ids) and Counter(post.split(":")[1] for post in ids) == POSTS


def _target(met: bool, text: str) -> bool:
    print(f"{'met' if met else 'MISSED':7}{text}", flush=True)
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", choices=("acks", "channel"))
    add("--running", type=positive, default=200, help="debates kept running in `acks`")
    add("--seconds", type=positive, default=60, help="how long `acks` is timed for")
    add("--in-channel", type=positive, default=20, help="debates in `channel`")
    add("--latency", type=float, default=3, help="seconds a model call")
    given, met = parser.parse_args(), []
    with mock_server() as mock:
        if given.only != "channel":
            met.append(asyncio.run(acknowledgements(mock, given.running, given.latency, given.seconds)))
        if given.only != "acks":
            met.append(asyncio.run(one_channel(mock, given.in_channel, given.latency)))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
