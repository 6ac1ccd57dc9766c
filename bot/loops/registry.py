"""Stores published definitions, their versions and their schedules."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from bot.discussion.report import moment
from bot.errors import Missing
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.loops.definition.loop import AskNode, Loop, ScheduledStart
from bot.text.typos import nearest
from storage import loops, schedules
from storage.loops import KIND


@dataclass(frozen=True)
class PublishedLoop:
    """One version of a loop's definition."""

    loop: Loop
    version: int
    published_at: float

    @classmethod
    def of(cls, row: loops.LoopRow) -> "PublishedLoop":
        return cls(Loop.model_validate_json(row.definition), row.version, row.published_at)


def publish(tx: Transaction, loop: Loop) -> tuple[PublishedLoop, bool]:
    """Store a definition, and say whether it is new: the same one again is the same version."""
    last, definition = loops.latest(tx.db, loop.name), loop.model_dump_json()
    if last and last.definition == definition:
        return PublishedLoop.of(last), False
    published = PublishedLoop(loop, last.version + 1 if last else 1, tx.now)
    loops.add(tx.db, loop.name, published.version, definition, tx.now)
    _schedule(tx, loop)
    return published, True


def every(snapshot: Snapshot) -> list[PublishedLoop]:
    """List the latest version of each loop."""
    return [PublishedLoop.of(row) for row in loops.every(snapshot.db)]


def find(snapshot: Snapshot, name: str) -> PublishedLoop:
    """Return a loop's latest version, or raise Missing with the nearest names."""
    name = name.strip().strip("`'\"").lower()
    if row := loops.latest(snapshot.db, name):
        return PublishedLoop.of(row)
    known = [row.name for row in loops.every(snapshot.db)]
    fix = f"The loops are: {', '.join(known[:20])}." if known else "`moot loop create` publishes one."
    raise Missing(f"There is no loop called `{name[:60]}`.{nearest(name, known)} {fix}")


def entry(snapshot: Snapshot, published: PublishedLoop) -> dict[str, Any]:
    """Describe a published loop as JSON."""
    loop = published.loop
    times = [row.next_at for row in schedules.every(snapshot.db, KIND, name=loop.name) if row.next_at]
    last_ask = next((node for node in reversed(loop.nodes) if isinstance(node, AskNode)), None)
    return {
        "name": loop.name,
        "version": published.version,
        "description": loop.description,
        "catalog": loop.catalog.model_dump(mode="json"),
        "goal": loop.contract.goal,
        "definition_of_done": loop.contract.definition_of_done,
        "concurrency": loop.concurrency,
        "inputs": {name: wanted.model_dump() for name, wanted in loop.inputs.items()},
        "options": list(last_ask.demand.options) if last_ask else [],
        "start": list(dict.fromkeys(start.kind for start in loop.start)),
        "next": moment(min(times)) if times else None,
        "published_at": moment(published.published_at),
    }


def entries(snapshot: Snapshot) -> list[dict[str, Any]]:
    return [entry(snapshot, published) for published in every(snapshot)]


def _schedule(tx: Transaction, loop: Loop) -> None:
    """Store a version's schedules. One that it keeps is left alone, so no slot is lost or run twice."""
    wanted = {start.model_dump_json(): start for start in loop.start if isinstance(start, ScheduledStart)}
    for row in schedules.every(tx.db, KIND, name=loop.name):
        if wanted.pop(row.data, None) is None:
            schedules.remove(tx.db, row.number)
    for data, start in wanted.items():
        schedule = start.schedule(datetime.fromtimestamp(tx.now, ZoneInfo(start.tz)).date())
        timing = {"schedule": schedule.model_dump_json(), "next_at": schedule.next_after(tx.now)}
        schedules.add(tx.db, kind=KIND, name=loop.name, data=data, **timing)
    tx.rescheduled = True
