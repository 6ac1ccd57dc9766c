"""A briefing from Slack is used only where its author meant it to be."""

import json

import pytest

from bot.debates.starts import Request
from handlers.playground.text import visible
from storage import preferences
from tests.support.office import ALEX, GENERAL, KIM, LEADS, TOPIC

SECRET = "Acme is buying us."
ADD = f"/moot persona add legal cares about contracts --briefing {SECRET}"
SEATED = {"panelists": "legal,skeptic", "rounds": "1"}


async def is_used(office, channel, flags=SEATED):
    """Whether a debate there sends it to a model."""
    before = len(office.model.requests)
    await office.runtime.start(Request(TOPIC, flags, channel=channel))
    await office.idle()
    assert (await office.runs())[-1]["verdict"]
    return any(SECRET in json.dumps(request.body) for request in office.model.requests[before:])


async def press(office, words, label, channel=LEADS, user=ALEX):
    """Presses a button of the private answer that holds these words."""
    notice = await office.told(user, words)
    assert (await office.slack.click(user, channel, notice["ts"], label)).ok


async def test_one_from_a_private_channel_is_used_there_and_nowhere_else(office):
    said = await office.command(ADD, channel=LEADS)
    assert "only in" in said and "quoted to all who read the debate" in said
    assert "has a briefing for one channel" in await office.command("/moot persona list")
    assert not await is_used(office, GENERAL) and not await is_used(office, None)
    assert not await is_used(office, "general", {"judge": "legal", "rounds": "1"})
    assert SECRET not in json.dumps(await office.runs()) + office.slack.dump()
    assert await is_used(office, "#leads")


async def test_it_does_not_follow_its_channels_name_to_another_channel(office):
    await office.command(ADD, channel=LEADS)
    assert await is_used(office, "leads")
    office.slack.slack.workspace.channel(LEADS).name = "board"
    office.slack.add_channel("C0NEW", "leads")
    await office.restart()
    await office.runtime.start(Request(TOPIC, SEATED, channel="leads"))
    await office.idle()
    assert "Start the debate again" in (await office.runs())[-1]["error"]
    assert not await is_used(office, "leads") and await is_used(office, LEADS)


@pytest.mark.parametrize("channel", [GENERAL, LEADS])
async def test_a_persona_that_is_called_on_in_a_thread_is_held_to_it_too(office, channel):
    await office.command(ADD, channel=LEADS)
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 10m", channel=channel)
    await thread.shows("The floor is open")
    await thread.say(KIM, "Legal, what do you know?")
    await office.until(lambda: "Legal" in thread.speakers)
    assert (SECRET in office.prompts("legal")[0]) == (channel == LEADS)


async def test_one_from_a_direct_message_stays_there(office):
    assert "direct messages" in await office.command(ADD, channel=office.slack.slack.workspace.dm(ALEX).id)
    assert not await is_used(office, LEADS)


async def test_its_author_gives_it_to_the_workspace_and_nobody_else_can(office):
    await office.command(ADD, channel=LEADS)
    assert "only they can say" in await office.command("/moot persona where legal", KIM)
    await press(office, "Added Legal", "Use it everywhere")
    assert "any channel" in visible(await office.told(ALEX, "Saved."))
    assert await is_used(office, GENERAL)


async def test_an_old_button_does_not_publish_a_later_briefing(office):
    await office.command("/moot persona add legal cares --briefing We are in the EU.", channel=LEADS)
    await office.command(ADD, channel=LEADS)
    await press(office, "Added Legal", "Use it everywhere")
    await office.told(ALEX, "another briefing now")
    assert not await is_used(office, GENERAL)


async def test_one_from_a_public_channel_serves_the_workspace_until_its_author_keeps_it_to_one(office):
    assert "any channel" in await office.command(ADD)
    assert await is_used(office, LEADS)
    assert SECRET in await office.command("/moot persona where Legal")
    await press(office, "Your briefing", "Keep it to a channel…", GENERAL)
    assert (await office.slack.submit(ALEX, {"channel": GENERAL})).ok
    await office.dm(ALEX, "Saved.")
    assert not await is_used(office, LEADS) and await is_used(office, GENERAL)


async def test_one_that_an_earlier_release_stored_is_kept_and_its_author_asked_once(office):
    stored = {"id": "legal", "name": "Legal", "lens": "Contracts.", "briefing": SECRET}
    await office.runtime.log.db.write(lambda db: preferences.put(db, "persona", "legal", stored, ALEX, 0))
    assert not await is_used(office, GENERAL)
    await office.restart()
    assert SECRET in visible(await office.dm(ALEX, "Where may it be used?"))
    await office.idle()
    await office.restart()
    assert not await is_used(office, LEADS) and len(office.slack.dms(ALEX)) == 1
    await office.press(ALEX, "Where may it be used?", "Keep it to a channel…")
    assert (await office.slack.submit(ALEX, {"channel": LEADS})).ok
    assert await is_used(office, LEADS) and not await is_used(office, GENERAL)
