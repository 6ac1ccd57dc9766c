"""Messages that are longer than Slack takes."""

import re
from datetime import datetime

import pytest

from bot.slack.render.blocks import Draft, actions, button, sections
from bot.slack.render.parts import size
from handlers.playground.text import visible
from tests.support.office import ALEX, GENERAL, SAM, Thread

MINUTE = 60
MONDAY_AT_NINE = datetime.fromisoformat("2030-01-07T09:00+01:00").timestamp()
LINES = [f"Line {number} of a long notice, which says rather little at some length." for number in range(400)]
NOTICE = Draft("A long notice", [*sections("\n".join(LINES)), actions(button("Go on", "go_on", "x"))])


def update(number):
    return f"Ticket {number} is done and the next one is under way" + f", with step {number} to follow" * 6


async def standup(office, people, flags="--digest-only --dm"):
    """Start a standup in which so many give updates in its thread or in private. Return their messages."""
    office.clock.advance(MONDAY_AT_NINE - office.clock.now())
    office.slack.gateway.rate_limits = False
    users = [f"U0P{number:03}" for number in range(people)]
    for number, user in enumerate(users):
        office.slack.add_user(user, f"Person {number:03} of the platform team in Lisbon", tz="Europe/Berlin")
        office.slack.invite(GENERAL, user)
    groups = office.slack.slack.workspace.groups
    groups["S0TEAM"] = type(groups["S0TEAM"])("S0TEAM", "team", (*users, SAM))
    await office.command(
        f"/moot standup add daily --when weekdays 9:30 --participants @team --collect 2h {flags}"
    )
    office.clock.advance(30 * MINUTE)
    if "--dm" not in flags:
        thread = await office.new_thread()
        return [await thread.say(user, update(number)) for number, user in enumerate(users)]
    await office.dm(users[-1], "waits for your update")
    written = [await office.write(user, update(number)) for number, user in enumerate(users)]
    await office.idle()
    return written


async def digest(office):
    office.clock.advance(121 * MINUTE)
    thread = await office.new_thread()
    await office.idle()
    return thread


async def verdict_on(office, people):
    await standup(office, people, "--question Ship today?")
    office.clock.advance(121 * MINUTE)
    thread = Thread(office, GENERAL, office.slack.messages(GENERAL)[0]["ts"])
    await thread.verdict()
    await office.idle()
    return thread


def own(thread):
    return [message for message in thread.messages if message.get("bot_id") and "username" not in message]


def tickets(messages):
    return [int(found) for one in messages for found in re.findall(r"[*)]: Ticket (\d+) is", visible(one))]


def refuse(office, method, error, times=1):
    """Have Slack refuse content. No story may end with such a refusal on record, so it is taken off."""
    office.slack.fail(method, error, times)

    def forget():
        office.slack.calls[:] = [call for call in office.slack.calls if call.error != error]

    office._stack.callback(forget)


async def test_a_digest_goes_on_in_its_thread_and_keeps_its_buttons(office):
    await standup(office, 60)
    thread = await digest(office)
    assert tickets(own(thread)) == [*range(60)] and len(office.slack.messages(GENERAL)) == 1
    assert len(own(thread)) > 1 and all(size(message["blocks"]) < 9500 for message in own(thread))
    assert "Continued in the thread" in thread.root and "Show updates" in thread.root
    assert update(59) in await thread.window(ALEX, "Show updates")


@pytest.mark.slow
async def test_a_verdict_with_the_updates_of_250_people_is_whole_and_in_one_place(office):
    thread = await verdict_on(office, 250)
    [verdict] = thread.having("Recommended:")
    parts = thread.messages[thread.messages.index(verdict) :]
    assert tickets(parts) == [*range(250)] and "The strongest argument" in visible(verdict)
    kinds = [part["metadata"]["event_type"] for part in parts]
    assert kinds == ["moot_result", *["moot_post"] * (len(parts) - 1)] and "Accept" in visible(verdict)
    await thread.say(ALEX, "RESULT: no")
    await thread.shows("Decided by Alex")
    await office.idle()
    assert not {part["ts"] for part in parts[1:]} & {message["ts"] for message in thread.messages}
    assert tickets(own(thread)) == [*range(250)]


@pytest.mark.slow
async def test_a_digest_follows_deletions_into_every_part_and_shrinks_and_grows(office):
    written = await standup(office, 60)
    thread = await digest(office)
    assert "Ticket 59 " in visible(own(thread)[-1]) and "Ticket 59 " not in thread.root

    async def withdraw(numbers):
        for number in numbers:
            await office.slack.delete(f"D0P{number:03}", written[number])
        await office.idle()

    await withdraw([59])
    assert tickets(own(thread)) == [*range(59)]
    await withdraw(range(10, 59))
    assert tickets(own(thread)) == [*range(10)] and len(own(thread)) == 1
    for number in range(10, 60):
        request = await office.dm(f"U0P{number:03}", "daily")
        await office.write(f"U0P{number:03}", update(number), request["ts"])
    await office.idle()
    assert tickets(own(thread)) == [*range(60)] and len(own(thread)) > 1


@pytest.mark.parametrize(("how", "part"), [("drop_after", 0), ("drop_before", 1), ("drop_after", 1)])
@pytest.mark.slow
async def test_each_part_is_posted_once_across_a_crash(office, how, part):
    await standup(office, 60)
    office.slack.gateway.failures["chat.postMessage"].extend([None] * part + [how])
    office.slack.fail("conversations.replies" if part else "conversations.history", "hang")
    office.clock.advance(121 * MINUTE)
    await office.until(lambda: any(call.error == "hang" for call in office.slack.calls))
    await office.restart()
    thread = await office.new_thread()
    await office.idle()
    assert tickets(own(thread)) == [*range(60)] and len(office.slack.messages(GENERAL)) == 1


@pytest.mark.parametrize(
    ("error", "times", "part"),
    [("msg_blocks_too_long", 1, 1), ("msg_blocks_too_long", 2, 0), ("invalid_blocks", 1, 1)],
)
@pytest.mark.slow
async def test_a_digest_that_slack_still_refuses_loses_no_word_and_no_button(office, error, times, part):
    await standup(office, 60)
    office.slack.gateway.failures["chat.postMessage"].extend([None] * part)
    refuse(office, "chat.postMessage", error, times)
    thread = await digest(office)
    assert tickets(own(thread)) == [*range(60)] and len(office.slack.messages(GENERAL)) == 1
    assert all(size(message.get("blocks", [])) < 4500 for message in own(thread))
    assert update(59) in await thread.window(ALEX, "Show updates")


async def test_an_edit_that_slack_refuses_as_too_long_loses_nothing(office):
    thread = await verdict_on(office, 22)
    assert not thread.having("Continued")
    refuse(office, "chat.update", "msg_too_long")
    await thread.vote(SAM, "Yes")
    await office.idle()
    assert tickets(own(thread)) == [*range(22)] and thread.having("Continued")
    assert "Accept" in await thread.shows("Yes 1 (Sam)")


def lines(messages):
    return [line for message in messages for line in visible(message).splitlines() if line in LINES]


@pytest.mark.parametrize("error", [None, "msg_too_long", "invalid_blocks"])
async def test_a_long_notice_comes_in_order_with_its_button(office, error):
    if error:
        refuse(office, "chat.postEphemeral", error)
    await office.runtime.log.write(lambda tx: tx.notify_user(SAM, GENERAL, NOTICE))
    await office.idle()
    assert lines(office.slack.ephemerals(SAM)) == LINES
    assert sum("Go on" in visible(message) for message in office.slack.ephemerals(SAM)) == 1


async def test_a_long_notice_goes_on_where_it_was_after_a_restart(office):
    office.slack.gateway.failures["chat.postEphemeral"].extend([None, "hang"])
    await office.runtime.log.write(lambda tx: tx.notify_user(SAM, GENERAL, NOTICE))
    await office.until(lambda: any(call.error == "hang" for call in office.slack.calls))
    await office.restart()
    await office.idle()
    assert lines(office.slack.ephemerals(SAM)) == LINES


async def test_a_long_answer_to_a_command_comes_whole(office):
    for number in range(50):
        await office.command(f"/moot persona add lens{number} cares about {'the cost of all things ' * 8}")
    assert await office.command("/moot persona list") == ""
    await office.idle()
    shown = "\n".join(visible(message) for message in office.slack.ephemerals(ALEX)[50:])
    assert len(set(re.findall(r"lens\d+", shown, re.IGNORECASE))) == 50
