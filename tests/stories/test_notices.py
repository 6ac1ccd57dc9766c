"""Where a private notice shows."""

import pytest

from tests.support.office import ALEX, GENERAL, KIM, LAUNCH, SAM


async def talk(office, channel=GENERAL):
    root = await office.slack.say(ALEX, channel, "Which queue do we take?")
    return root, await office.slack.say(SAM, channel, "SQS, since nobody wants to run Kafka.", root)


async def notice(office, user=KIM):
    [shown] = await office.until(lambda: office.slack.ephemerals(user))
    return shown


async def test_the_draft_from_a_shortcut_on_a_reply_shows_in_the_thread(office):
    root, reply = await talk(office)
    await office.slack.shortcut(KIM, "record_decision", GENERAL, reply)
    draft = await notice(office)
    assert draft["thread_ts"] == root
    await office.slack.click(KIM, GENERAL, draft["ts"], "review_draft")
    assert office.slack.modal(KIM)


async def test_the_refusal_of_a_shortcut_on_a_reply_shows_in_the_thread(office):
    office.hold("judge")
    thread = await office.debate()
    reply = await thread.say(SAM, "And what about MySQL?")
    await office.slack.shortcut(KIM, "debate_this", GENERAL, reply)
    assert (await notice(office))["thread_ts"] == thread.ts


async def test_a_notice_about_a_message_without_replies_shows_in_the_channel(office):
    await office.slack.say(KIM, GENERAL, "@Moot debate Ship? --decider U0NOBODY")
    assert "thread_ts" not in await office.told(KIM, "Your topic was: Ship?")


async def test_a_shortcut_where_the_bot_is_not_a_member_is_answered_in_the_channel(office):
    office.slack.add_channel("C0SECRET", "secret", private=True, bot=False)
    _, reply = await talk(office, "C0SECRET")
    await office.slack.shortcut(KIM, "record_decision", "C0SECRET", reply)
    assert (await office.told(KIM, "/invite @Moot"))["channel"] == "C0SECRET"


async def test_a_shortcut_on_a_reply_in_a_public_channel_brings_the_bot_and_its_draft_there(office):
    root, reply = await talk(office, LAUNCH)
    await office.slack.shortcut(KIM, "record_decision", LAUNCH, reply)
    assert (await notice(office))["thread_ts"] == root


@pytest.mark.parametrize("error", ["cannot_reply_to_message", "restricted_action", "user_not_in_channel"])
async def test_a_notice_that_its_thread_does_not_take_shows_in_the_channel(office, error):
    _, reply = await talk(office)
    office.slack.fail("chat.postEphemeral", error)
    await office.slack.shortcut(KIM, "record_decision", GENERAL, reply)
    assert "thread_ts" not in await notice(office)
