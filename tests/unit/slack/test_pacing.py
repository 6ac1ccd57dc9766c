import asyncio

import pytest

from bot.slack.lookups import Lookups
from bot.slack.pacing import PER_CHANNEL, PER_MINUTE, Priority, RateLimiter, priority
from handlers.playground.api.methods import METHODS
from tests.support.clock import SkippingClock

GAP = 1.2001
"""Between two calls of Tier 3, and a little more for rounding."""


@pytest.fixture
def clock():
    clock = SkippingClock(1000)
    clock.short = 0
    return clock


def queued(limiter, level, served, name):
    async def call():
        await limiter.take("conversations.info")
        served.append(name)

    with priority(level):
        return asyncio.create_task(call())


async def settle():
    for _ in range(50):
        await asyncio.sleep(0)


async def test_a_person_has_a_share_of_the_limit_and_then_goes_first(clock):
    limiter, served = RateLimiter(clock), []
    tasks = [queued(limiter, Priority.BULK, served, "bulk") for _ in range(20)]
    await settle()
    tasks += [queued(limiter, Priority.THREAD, served, "thread")]
    tasks += [queued(limiter, Priority.PERSON, served, "person") for _ in range(5)]
    await settle()
    assert served == ["bulk"] * 4 + ["person"] * 4
    for _ in range(7):
        clock.advance(GAP)
        await settle()
    assert served[8:] == ["person", "thread", "bulk"]
    while len(served) < len(tasks):
        clock.advance(GAP)
        await settle()
    assert clock.now() - 1000 == pytest.approx((len(tasks) - 4) * GAP)


async def test_a_caller_who_gives_up_costs_the_next_nothing(clock):
    limiter, served = RateLimiter(clock), []
    tasks = [queued(limiter, Priority.BULK, served, number) for number in range(6)]
    await settle()
    tasks[4].cancel()
    await settle()
    clock.advance(GAP)
    await settle()
    assert served == [0, 1, 2, 3, 5]


async def test_slacks_own_wait_holds_for_a_person_too(clock):
    limiter, served = RateLimiter(clock), []
    limiter.back_off("conversations.info", "", 30)
    task = queued(limiter, Priority.PERSON, served, "person")
    clock.advance(29)
    await settle()
    assert not served
    clock.advance(1)
    await task


def test_no_method_is_paced_faster_than_slack_allows():
    for method, per_minute in PER_MINUTE.items():
        if method not in (*PER_CHANNEL, "apps.connections.open"):
            assert per_minute <= METHODS[method].rate.per_minute, method
    assert PER_MINUTE["users.list"] == PER_MINUTE["users.conversations"] == 20


async def test_a_look_up_is_shared_but_a_person_joins_none_that_queues_behind_others(clock):
    asked, answered = [], asyncio.Event()

    async def fetch(key):
        asked.append(key)
        await answered.wait()
        return key

    lookups, waiting = Lookups(clock, fetch), []
    for level in (Priority.BULK, Priority.BULK, Priority.PERSON, Priority.THREAD):
        with priority(level):
            waiting.append(lookups.get("C1"))
    answered.set()
    assert await asyncio.gather(*waiting) == ["C1"] * 4 and len(asked) == 2
