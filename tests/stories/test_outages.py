"""The database cannot be written to for a while."""

import asyncio
from unittest.mock import patch

import pytest

from bot.engine.feed import feed
from handlers.playground.text import visible
from handlers.slack import answers
from storage import citations
from storage.errors import Unavailable
from tests.support.office import ALEX, GENERAL, SAM, TOPIC


def full(office):
    return patch.object(office.runtime.log.db, "write", side_effect=Unavailable("The disk is full."))


@pytest.fixture
async def thread(office):
    """A debate that has ended, so that nothing else writes."""
    thread = await office.debate(f"{TOPIC} --rounds 1")
    await thread.verdict()
    await office.idle()
    return thread


@pytest.mark.parametrize("transport", ["socket", "http"])
async def test_a_result_is_read_once_the_database_is_back_though_slack_has_given_up(office, thread):
    delivery = office.slack.slack.delivery
    delivery.late_retries, delivery.ack_seconds = (), 0.3
    with full(office):
        await thread.say(ALEX, "RESULT: no")
    await thread.shows("Decided by Alex: No")


@pytest.mark.parametrize("transport", ["socket", "http"])
async def test_a_message_that_was_not_stored_is_not_acknowledged(office):
    delivery = office.slack.slack.delivery
    delivery.late_retries, delivery.ack_seconds = (0.2,) * 100, 0.3
    root = await office.slack.say(SAM, GENERAL, TOPIC)
    with full(office):
        await office.slack.say(ALEX, GENERAL, "@Moot debate", root)
    await office.until(lambda: any("Recommended:" in visible(m) for m in office.slack.thread(GENERAL, root)))


async def test_whoever_presses_a_button_is_told_that_nothing_was_done(office, thread):
    with full(office):
        await thread.click(ALEX, "Accept")
        await office.told(ALEX, "I can't reach my database")
    await thread.click(ALEX, "Accept")
    await thread.shows("Decided by Alex")


async def test_whoever_uses_the_shortcut_is_told_too(office):
    root = await office.slack.say(SAM, GENERAL, TOPIC)
    with full(office):
        assert (await office.slack.shortcut(ALEX, "debate_this", GENERAL, root)).ok
        await office.told(ALEX, "I can't reach my database")


async def test_a_command_that_is_not_yet_stored_is_handed_back_since_a_crash_would_lose_it(office):
    write, unlocked = office.runtime.log.db.write, asyncio.Event()

    async def locked(*args, **kwargs):
        await unlocked.wait()
        return await write(*args, **kwargs)

    with patch.object(office.runtime.log.db, "write", locked), patch.object(answers, "ACK_SECONDS", 0.05):
        shown = await office.command(f"/debate {TOPIC}")
        unlocked.set()
    assert "taking longer" in shown and f"You typed: /debate {TOPIC}" in shown
    await (await office.new_thread()).verdict()


async def test_an_event_stream_waits_for_the_database_and_misses_nothing(office, thread):
    [run], db = await office.runs(), office.runtime.log.db
    whole = [item async for item in feed(office.runtime, run["id"])]
    read, failures = db.read, [Unavailable("It is restarting.")] * 2

    async def flaky(work):
        if failures:
            raise failures.pop()
        return await read(work)

    with patch.object(db, "read", flaky):
        assert [item async for item in feed(office.runtime, run["id"])] == whole
    assert whole[-1].name == "discussion.completed" and not failures


async def test_a_turn_that_cannot_read_the_database_is_taken_again(office):
    has_any, failures = citations.has_any_to_cite, [Unavailable("It is restarting.")] * 3

    def flaky(db):
        if failures:
            raise failures.pop()
        return has_any(db)

    with patch.object(citations, "has_any_to_cite", flaky):
        thread = await office.debate()
        await office.until(lambda: not failures)
        await office.idle()
        office.clock.advance(1)
        assert "error" not in await thread.verdict()
    (run,) = await office.runs()
    assert run["status"] == "completed"
