"""Plays a seeded plan of starts, replies and faults, lets it all end, and checks what is left."""

import asyncio
import random
import sys
import time
from collections.abc import Coroutine
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.faults import faults, workload
from benchmarks.faults.checks import violations
from benchmarks.faults.database import Database
from benchmarks.faults.evidence import (
    Evidence,
    answered_questions,
    direct_messages,
    logged_decisions,
    recorded_recaps,
    recorded_runs,
    recorded_slots,
    sent_posts,
    shown_code_words,
    shown_posts,
    shown_receipts,
)
from benchmarks.faults.faults import KILL, Faults
from benchmarks.faults.people import People
from benchmarks.faults.report import Report
from benchmarks.faults.sightings import Sightings
from benchmarks.faults.stage import Stage
from benchmarks.faults.workload import Workload
from bot.discussion.asking.collecting import QUIET_SECONDS
from bot.eventlog.snapshot import Snapshot
from bot.server import recaps
from bot.standups import registry
from bot.watch.notices import LOOK_AGAIN_SECONDS
from storage import inbox, posts, preferences, purge, runs, schedules
from storage.errors import StorageError

REPLY, RETRACTION, QUESTION = "reply", "edit or deletion", "question to the log"
STEP_SECONDS = 0.05
"""The mean pause between two steps of the plan."""
STUCK_SECONDS = 90
"""After this long without progress, what is unfinished is a violation."""
RUNS_PER_CHANNEL = 25


@dataclass(frozen=True)
class Size:
    runs: int
    kills: int
    servers: int = 1
    over_http: bool = False
    in_flight: int = 50
    """Beyond this the plan waits, so that on a slow machine no kill or deadline outruns the work."""


def plan(size: Size, database: Database, chance: random.Random) -> list[str]:
    """It opens and closes with starts, so that every fault has something to spoil."""
    last, *starts = workload.kinds(size.runs)
    chance.shuffle(starts)
    lead = min(len(starts) // 2, 15)
    rest = starts[lead:] + [KILL] * size.kills + faults.kinds(size.runs, database, size.over_http)
    rest += [REPLY] * size.runs + [RETRACTION] * (size.runs // 2) + [QUESTION] * (size.runs // 6)
    chance.shuffle(rest)
    return [*starts[:lead], *rest, last]


async def campaign(folder: Path, database: Database, seed: int, size: Size) -> Report:
    stage = Stage(
        folder, database, seed, channels=size.runs // RUNS_PER_CHANNEL + 2, over_http=size.over_http
    )
    async with stage.running(size.servers):
        return await _Campaign(stage, size.in_flight).run(plan(size, database, stage.chance("plan")))


class _Campaign:
    def __init__(self, stage: Stage, most_in_flight: int) -> None:
        self._stage, self._people, self._most_in_flight = stage, People(stage), most_in_flight
        self._workload, self._faults = Workload(stage, self._people), Faults(stage, self._people)
        self._tasks = asyncio.TaskGroup()
        self._under_way: set[asyncio.Task[None]] = set()
        self._in_flight: list[int] = []

    async def run(self, steps: list[str]) -> Report:
        began, stage = time.monotonic(), self._stage
        sightings = Sightings(stage)
        await self._workload.publish_loops()
        async with self._tasks:
            watching = [self._tasks.create_task(one.watch()) for one in (self._people, sightings)]
            is_settled = await self._play(steps) and await self._settle()
            for task in (*watching, *self._under_way):
                task.cancel()
        found = Evidence(
            self._workload.starts,
            self._people.said,
            await stage.view(recorded_runs),
            shown_posts(stage.slack),
            await stage.view(recorded_slots),
            stage.receiver.actions,
            [crash for server in stage.servers for crash in server.crashes],
            self._people.left,
            direct_messages(stage.slack),
            await asyncio.to_thread(stage.database.code_words) | shown_code_words(stage.slack),
            self._workload.voters.polls,
            shown_receipts(stage.slack),
            sightings.every(),
            self._people.to_remove,
            await stage.view(logged_decisions),
            await stage.view(partial(answered_questions, stage.slack, self._people.askers)),
            self._workload.watchers.watched,
            self._workload.watchers.notices(),
            self._workload.teams.teams,
            sent_posts(stage.slack),
            await stage.view(recorded_recaps),
        )
        stuck = [] if is_settled else [f"Work was left, and none of it ended for {STUCK_SECONDS} s."]
        effects = {
            "starts not acknowledged": sum(not start.acknowledged for start in found.starts),
            "database errors logged": sum(server.unavailable for server in stage.servers),
            "servers that declined to start": sum(server.refused_starts for server in stage.servers),
            "actions cut off": self._people.doubts,
            "webhooks refused": stage.receiver.refusals,
        }
        wrong, seconds = violations(found) + stuck, time.monotonic() - began
        return Report(found, wrong, self._faults.injected, effects, self._in_flight, seconds)

    async def _play(self, steps: list[str]) -> bool:
        for number, step in enumerate(steps, 1):
            chance = self._stage.chance(f"step {number}")
            if (step == KILL or number % 25 == 0) and not await self._make_room(note=step == KILL):
                return False
            await asyncio.sleep(chance.uniform(0, 2 * STEP_SECONDS))
            if step == KILL:
                await self._faults.inject(step, chance)
            elif step == REPLY:
                self._spawn(self._people.reply())
            elif step == RETRACTION:
                self._spawn(self._people.retract())
            elif step == QUESTION:
                self._spawn(self._people.ask())
            elif step in workload.KINDS:
                self._spawn(self._workload.begin(step, chance))
            else:
                self._spawn(self._faults.inject(step, chance))
            if number % 250 == 0:
                print(f"Step {number} of {len(steps)}.", file=sys.stderr)
        return True

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._under_way.add(task := self._tasks.create_task(work))
        task.add_done_callback(self._under_way.discard)

    async def _make_room(self, *, note: bool) -> bool:
        for _ in range(STUCK_SECONDS):
            try:
                live = len(await self._stage.view(lambda snapshot: runs.live(snapshot.db)))
            except StorageError:
                live = self._most_in_flight + 1
            if live + len(self._under_way) <= self._most_in_flight:
                self._in_flight += [live] * note
                return True
            await asyncio.sleep(1)
        return False

    async def _settle(self) -> bool:
        """No server is restarted here, since its catching up would hide what this one has missed."""
        calm, before, since = 0, None, time.monotonic()
        while calm < 3 and time.monotonic() - since < STUCK_SECONDS:
            await asyncio.sleep(0.3)
            if waiting := len(self._under_way) + len(self._people.busy):
                left: object = waiting
            else:
                left = await self._stage.view(
                    partial(_work_left, self._workload.last_slot, self._stage.clock.now())
                )
            calm = 0 if left else calm + 1
            if left != before:
                before, since = left, time.monotonic()
        return calm == 3


def _work_left(last_slot: float, now: float, snapshot: Snapshot) -> set[str]:
    behind, slot = runs.next_behind(snapshot.db, ()), schedules.soonest(snapshot.db, registry.KIND)
    left = {
        *(row.id for row in runs.live(snapshot.db)),
        # A check with people closes a quiet minute after its last answer, and may then start a round.
        *runs.to_wake(snapshot.db, now + QUIET_SECONDS)[0],
        *posts.lanes(snapshot.db),
        *inbox.waiting(snapshot.db),
        *(f"recap {slot.number}" for slot in schedules.running(snapshot.db, recaps.KIND)),
        *preferences.earliest(snapshot.db, "news", 100),
        # A person's second message waits for the next day.
        *preferences.set_before(snapshot.db, "doubt", now + 2 * LOOK_AGAIN_SECONDS),
        *([behind.id] if behind else []),
        *(["a purge"] if purge.owed_since(snapshot.db) else []),
    }
    return left | {"a slot"} if slot and slot <= last_slot else left
