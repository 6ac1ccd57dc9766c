"""What a campaign breaks, and how often."""

import asyncio
import random
from collections import Counter
from typing import Any

from benchmarks.faults.database import Database
from benchmarks.faults.people import People
from benchmarks.faults.stage import Stage
from handlers.playground.delivery import Ack, Kind

KILL, PAUSE, DROP, GAP = "kill -9", "paused process", "dropped database connections", "socket gap"
PER_HUNDRED_RUNS = {
    "Slack 429": 8,
    "Slack 500": 8,
    "Slack drop_before": 8,
    "Slack drop_after": 16,
    GAP: 3,
    PAUSE: 1,
    "events repeated": 8,
    "events out of order": 5,
    "model 500": 8,
    "model 429": 4,
    "model hang": 5,
    "model garbage": 8,
    "model outage": 1,
    "locked database": 1,
    "full database": 3,
    DROP: 3,
}
LOCK_SECONDS = 6
"""Longer than a server waits for a lock."""
PAUSE_SECONDS = (3, 10)
"""The second is long enough for another server to take the lead."""
_POST = "chat.postMessage"
_OTHER_METHODS = (
    "chat.update",
    "chat.getPermalink",
    "conversations.replies",
    "conversations.history",
    "conversations.info",
    "conversations.members",
)


def kinds(runs: int, database: Database, over_http: bool) -> list[str]:
    """Each at least once. Kills are counted apart."""
    impossible = {DROP: not database.has_connections, GAP: over_http}
    possible = {name: rate for name, rate in PER_HUNDRED_RUNS.items() if not impossible.get(name)}
    return [name for name, rate in possible.items() for _ in range(max(1, runs * rate // 100))]


class Faults:
    def __init__(self, stage: Stage, people: People) -> None:
        self._stage, self._slack, self._people = stage, stage.slack, people
        self._counts: Counter[str] = Counter()
        self._one_outage, self._one_gap = asyncio.Lock(), asyncio.Lock()
        self._balancer = stage.chance("balancer")
        self._held: list[asyncio.Event] | None = None
        delivery = self._slack.slack.delivery
        self._send, delivery.send = delivery.send, self._send_in_reverse

    @property
    def injected(self) -> Counter[str]:
        """A failure that still waits for a call to spoil does not count."""
        waiting = [f"Slack {how}" for queue in self._slack.gateway.failures.values() for how in queue]
        return self._counts - Counter(waiting + [f"model {how}" for how in self._stage.model.failures])

    async def inject(self, fault: str, chance: random.Random) -> None:
        """Returns when it is over. Other faults may come meanwhile."""
        stage, (where, _, how) = self._stage, fault.partition(" ")
        times = (
            chance.choice([1, 1, 1, 3])
            if where in ("Slack", "model") and how not in ("hang", "outage")
            else 1
        )
        is_first = not self._counts[fault]
        self._counts[fault] += times
        if where == "Slack":
            method = _POST if is_first or chance.random() < 0.6 else chance.choice(_OTHER_METHODS)
            self._slack.fail(method, how, times)
        elif fault == "model outage":
            stage.model.down_until = stage.clock.now() + chance.uniform(40, 90)
        elif fault == PAUSE:
            async with self._one_outage:
                with chance.choice(stage.servers).paused():
                    await self._talk_for(chance.choice(PAUSE_SECONDS[: len(stage.servers)]))
        elif where == "model":
            stage.model.failures.extend([how] * times)
        elif fault == KILL:
            await chance.choice(stage.servers).kill()
        elif fault == DROP:
            async with self._one_outage:
                await stage.database.drop_connections()
        elif fault == GAP:
            async with self._one_gap:
                await self._slack.disconnect(refuse=True)
                await self._talk_for(chance.random())
                self._slack.accept_connections()
        elif fault == "events repeated":
            await self._people.reply()
            await self._slack.redeliver(chance.randint(1, 5), new_id=chance.random() < 0.5)
        elif fault == "events out of order":
            await self._reverse_events()
        elif fault == "locked database":
            async with self._one_outage, stage.database.locked():
                await self._talk_for(LOCK_SECONDS)
        else:
            async with self._one_outage, stage.database.full([s.pid for s in stage.servers if s.pid]):
                await self._talk_for(0.5 + chance.random() * 1.5)

    async def _talk_for(self, seconds: float) -> None:
        """A reply waits for its acknowledgement, which must not draw the fault out."""
        self._people.busy.add(talk := asyncio.create_task(self._people.reply(times=2)))
        talk.add_done_callback(self._people.busy.discard)
        await asyncio.sleep(seconds)

    async def _send_in_reverse(self, kind: Kind, payload: dict[str, Any], attempt: int = 0) -> Ack:
        if kind == "events_api" and self._held is not None:
            self._held.append(turn := asyncio.Event())
            await turn.wait()
        if self._stage.over_http:
            # As a load balancer would.
            if not (up := [server.url for server in self._stage.servers if server.url]):
                return Ack(ok=False, seconds=0, body={})
            self._slack.request_url = f"{self._balancer.choice(up)}/slack/events"
        return await self._send(kind, payload, attempt)

    async def _reverse_events(self) -> None:
        held = self._held = []
        await self._talk_for(0.4)
        self._held = None
        for turn in reversed(held):
            turn.set()
            await asyncio.sleep(0.005)
