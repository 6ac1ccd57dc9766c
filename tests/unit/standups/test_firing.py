"""A year of the real scheduler on a real database, against times worked out day by day."""

import asyncio
import random
from datetime import date, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from bot.config.config import Config
from bot.engine.runtime import Runtime
from bot.engine.scheduler import GRACE, fire_due
from bot.standups import firing, registry
from storage import runs, schedules
from tests.support.clock import SkippingClock
from tests.support.databases import database_url

START, END = (datetime.fromisoformat(f"{year}-01-01T00:00Z").timestamp() for year in (2027, 2028))
RULES = {
    "berlin": ("weekdays 9:30", "Europe/Berlin", time(9, 30), range(5)),
    "repeats": ("sun 1:30", "America/New_York", time(1, 30), [6]),
    "half-hour": ("fri, sun 2:15", "Australia/Lord_Howe", time(2, 15), [4, 6]),
    "kolkata": ("mon 17.00", "Asia/Kolkata", time(17), [0]),
}
CONFIG = Config()


def expected(zone, at, weekdays):
    for day in (date(2026, 12, 30) + timedelta(days) for days in range(370)):
        wall = datetime.combine(day, at, ZoneInfo(zone))
        while datetime.fromtimestamp(wall.timestamp(), wall.tzinfo).time() != wall.time():
            wall += timedelta(minutes=1)
        if day.weekday() in weekdays and START < wall.timestamp() <= END:
            yield wall.timestamp()


@pytest.mark.parametrize("seed", [1])
@pytest.mark.slow
async def test_every_slot_fires_once_or_is_recorded_as_missed(tmp_path, seed):
    chance, clock, url = random.Random(seed), SkippingClock(START), database_url(tmp_path)
    fire, outages = partial(firing.fire, CONFIG), []
    async with Runtime.open(url, CONFIG, clock) as rival:
        for name, (when, zone, *_) in RULES.items():
            given = {"name": name, "when": when, "tz": zone}
            await rival.log.write(
                partial(registry.add, config=CONFIG, given=given, channel="C0A", owner=None)
            )
        while clock.now() < END:
            async with Runtime.open(url, CONFIG, clock) as runtime:
                for _ in range(chance.randint(1, 25)):
                    both = (fire_due(one.log, registry.KIND, fire, clock.now) for one in (runtime, rival))
                    soonest, _ = await asyncio.gather(*both)
                    clock.advance(min(soonest, END) - clock.now())
            down = min(chance.choice([1, 600, 3599, 3601, 3 * 86_400]), END - clock.now())
            outages.append((clock.now(), clock.now() + down))
            clock.advance(down)
        await fire_due(rival.log, registry.KIND, fire, clock.now)

        def read(snapshot):
            history = {
                e.name: schedules.history(snapshot.db, e.row.number, 1000) for e in registry.every(snapshot)
            }
            return history, len(runs.live(snapshot.db))

        history, started = await rival.log.read(read)

    for name, (_, *rule) in RULES.items():
        slots = list(expected(*rule))
        assert sorted(row.slot for row in history[name]) == slots
        missed = {slot for slot in slots for down, up in outages if down <= slot <= up - GRACE}
        assert {row.slot for row in history[name] if row.outcome == "missed"} == missed
    assert started == sum(row.outcome == "running" for rows in history.values() for row in rows) > 300
