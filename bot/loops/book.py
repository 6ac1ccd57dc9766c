"""Published definitions, their versions and their schedules."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from bot.discussion.errors import Missing
from bot.discussion.report import moment
from bot.discussion.typos import nearest
from bot.loops.definition import Ask, Loop, ScheduledStart
from bot.runtime.change import Change
from bot.runtime.view import View
from storage import loops, schedules
from storage.loops import KIND
from storage.runs import RunRow


@dataclass(frozen=True)
class Edition:
    loop: Loop
    version: int
    published_at: float

    @classmethod
    def of(cls, row: RunRow) -> "Edition":
        return cls(Loop.model_validate_json(row.definition), row.version, row.published_at)


def publish(change: Change, loop: Loop) -> tuple[Edition, bool]:
    """The edition, and whether it is new: the same definition again is the same version."""
    last, definition = loops.latest(change.db, loop.name), loop.model_dump_json()
    if last and last.definition == definition:
        return Edition.of(last), False
    edition = Edition(loop, last.version + 1 if last else 1, change.now)
    loops.add(change.db, loop.name, edition.version, definition, change.now)
    _schedule(change, loop)
    return edition, True


def every(view: View) -> list[Edition]:
    return [Edition.of(row) for row in loops.every(view.db)]


def find(view: View, name: str) -> Edition:
    name = name.strip().strip("`'\"").lower()
    if row := loops.latest(view.db, name):
        return Edition.of(row)
    known = [row.name for row in loops.every(view.db)]
    fix = f"The loops are: {', '.join(known[:20])}." if known else "`moot loop create` publishes one."
    raise Missing(f"There is no loop called `{name[:60]}`.{nearest(name, known)} {fix}")


def entry(view: View, edition: Edition) -> dict[str, Any]:
    """A loop as JSON."""
    loop = edition.loop
    times = [row.next_at for row in schedules.every(view.db, KIND, name=loop.name) if row.next_at]
    last_ask = next((node for node in reversed(loop.nodes) if isinstance(node, Ask)), None)
    return {
        "name": loop.name,
        "version": edition.version,
        "description": loop.description,
        "catalog": loop.catalog.model_dump(mode="json"),
        "goal": loop.contract.goal,
        "definition_of_done": loop.contract.definition_of_done,
        "concurrency": loop.concurrency,
        "inputs": {name: wanted.model_dump() for name, wanted in loop.inputs.items()},
        "options": list(last_ask.demand.options) if last_ask else [],
        "start": list(dict.fromkeys(start.kind for start in loop.start)),
        "next": moment(min(times)) if times else None,
        "published_at": moment(edition.published_at),
    }


def entries(view: View) -> list[dict[str, Any]]:
    return [entry(view, edition) for edition in every(view)]


def _schedule(change: Change, loop: Loop) -> None:
    """A schedule that the new version keeps goes on as it was, so a slot is neither lost nor run twice."""
    wanted = {start.model_dump_json(): start for start in loop.start if isinstance(start, ScheduledStart)}
    for row in schedules.every(change.db, KIND, name=loop.name):
        if wanted.pop(row.data, None) is None:
            schedules.remove(change.db, row.number)
    for data, start in wanted.items():
        schedule = start.schedule(datetime.fromtimestamp(change.now, ZoneInfo(start.tz)).date())
        timing = {"schedule": schedule.model_dump_json(), "next_at": schedule.next_after(change.now)}
        schedules.add(change.db, kind=KIND, name=loop.name, data=data, **timing)
    change.rescheduled = True
