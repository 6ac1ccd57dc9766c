"""Mentions count once, however Slack delivers them, and what was asked for survives a restart."""

from dataclasses import replace

import pytest

from handlers.playground.text import visible
from tests.stories.test_recording import SQS, drafting, log, recorded, talk
from tests.support.office import ALEX, GENERAL, KIM, LAUNCH, SAM, Thread

DAY = 86_400
RECORD = f"@Moot record: {SQS}"


def own(office, channel=GENERAL):
    room = office.slack.slack.workspace.channel(channel)
    return [visible(m) for m in room.messages.values() if m.get("bot_id") == office.slack.bot_id]


async def searched(office):
    await office.until(lambda: not office.process.server.missed.is_owed)
    await office.idle()


async def test_a_mention_that_brings_moot_into_a_channel_is_acted_on(office):
    ts = await office.slack.say(ALEX, LAUNCH, RECORD, invites=True)
    await Thread(office, LAUNCH, ts).shows("Decided by")
    assert [one["decision"] for one in await log(office)] == ["SQS"]


@pytest.mark.parametrize("text", [RECORD, "@Moot why did we choose SQS?", "@Moot ask about queues"])
async def test_a_mention_that_comes_as_two_events_is_answered_once(office, text):
    await office.slack.say(ALEX, GENERAL, text)
    await office.idle()
    assert len([*own(office), *office.slack.ephemerals(ALEX)]) == 1


@pytest.mark.parametrize("failure", ["drop_after", "drop_before"])
@pytest.mark.parametrize("channel", [GENERAL, "D0SAM"])
async def test_an_answer_whose_connection_drops_is_posted_once(office, failure, channel):
    office.slack.slack.workspace.dm(SAM)
    await recorded(office)
    office.slack.fail("chat.postMessage", failure)
    await office.slack.say(SAM, channel, "@Moot why did we choose SQS?")
    await office.idle()
    assert sum("Nothing has replaced it" in one for one in own(office, channel)) == 1


async def test_an_app_without_the_mention_event_still_takes_mentions(office):
    slack = office.slack.slack
    events = tuple(one for one in slack.manifest.events if one != "app_mention")
    slack.manifest = slack.delivery._manifest = replace(slack.manifest, events=events)
    await Thread(office, GENERAL, await office.slack.say(ALEX, GENERAL, RECORD)).shows("Decided by")


async def test_slacks_own_notices_are_not_answered(office):
    thread = await office.debate()
    await thread.verdict()
    await office.idle()
    before = len(office.model.requests), len(own(office))
    await office.slack.system_notice(GENERAL, "This thread is now locked. Why? Ask an admin.", thread.ts)
    await office.slack.system_notice(office.slack.slack.workspace.dm(SAM).id, "You were added to a group.")
    await office.idle()
    assert (len(office.model.requests), len(own(office))) == before
    assert len(office.slack.dms(SAM)) == 1


async def test_mentions_written_while_moot_was_down_are_found_once(office):
    thread, _ = await talk(office)
    await office.slack.say(KIM, GENERAL, "@Moot why did we choose Tailwind?")
    await searched(office)
    office.clock.advance(3 * DAY)
    await office.stop()
    office.slack.slack.delivery.late_retries = ()
    await thread.say(ALEX, "@Moot record: SQS because nobody wants to run Kafka")
    await office.slack.say(SAM, GENERAL, "@Moot record: Which day? Tuesday")
    for _ in range(2):
        office.clock.advance(3600)
        await office.restart()
        await searched(office)
    assert {(one["topic"], one["decision"]) for one in await log(office)} == {
        ("Which queue do we take?", "SQS"),
        ("Which day?", "Tuesday"),
    }
    assert (len(own(office)), len(office.slack.ephemerals(KIM))) == (2, 1)


async def test_a_short_gap_reads_no_quiet_thread(office):
    await talk(office)
    await searched(office)
    office.clock.advance(3600)
    await office.restart()
    await searched(office)
    office.slack.calls.clear()
    await office.restart()
    await searched(office)
    methods = [call.method for call in office.slack.calls]
    assert "conversations.history" in methods and "conversations.replies" not in methods


async def test_a_question_under_way_is_answered_after_a_restart(office):
    await recorded(office)
    office.hold("ask")
    await office.command("/moot ask Why SQS?", SAM)
    await office.until(lambda: office.prompts("ask"))
    await office.restart()
    office.release()
    await office.idle()
    assert sum("nobody wants to run Kafka" in visible(m) for m in office.slack.ephemerals(SAM)) == 1


async def test_a_draft_under_way_is_finished_after_a_restart(office):
    thread, _ = await talk(office)
    drafting(office)
    office.hold("draft")
    await thread.say(ALEX, "@Moot record")
    await office.until(lambda: office.prompts("draft"))
    await office.restart()
    office.release()
    await office.idle()
    assert sum("Here is a draft" in visible(m) for m in office.slack.ephemerals(ALEX)) == 1


async def test_a_question_that_is_deleted_meanwhile_gets_no_answer(office):
    await recorded(office)
    office.hold("ask")
    ts = await office.slack.say(SAM, GENERAL, "@Moot why SQS?")
    await office.until(lambda: office.prompts("ask"))
    await office.slack.delete(GENERAL, ts)
    office.release()
    await office.restart()
    await office.idle()
    assert len(own(office)) == 1


@pytest.mark.parametrize("words", ["this one", "SQS because it is cheap", "das hier bitte", ":"])
async def test_record_without_a_colon_and_a_decision_makes_only_a_draft(office, words):
    thread, _ = await talk(office)
    drafting(office)
    await thread.say(ALEX, f"@Moot record {words}")
    await office.told(ALEX, "Here is a draft")
    assert words.strip(":") in office.prompts("draft")[0]
    assert await log(office) == []


@pytest.mark.parametrize(
    ("typed", "decision", "why"),
    [
        ("14 - 30 days because support asked", "14 - 30 days", "support asked"),
        ("Berlin – Paris by train", "Berlin – Paris by train", ""),
        ("SQS — nobody runs Kafka", "SQS", "nobody runs Kafka"),
        (
            "SQS, not because it is cheap but because we know it",
            "SQS",
            "not because it is cheap but because we know it",
        ),
    ],
)
async def test_a_typed_decision_is_kept_whole(office, typed, decision, why):
    thread, _ = await talk(office)
    await thread.say(ALEX, f"@Moot record: {typed}")
    await thread.shows("Decided by")
    assert [(one["decision"], one["why"]) for one in await log(office)] == [(decision, why)]


@pytest.mark.parametrize(
    ("words", "topic"), [("that one please", "Which queue do we take?"), ("SQS or Kafka", "SQS or Kafka")]
)
async def test_words_that_only_point_at_the_thread_are_no_topic(office, words, topic):
    thread, _ = await talk(office)
    await thread.say(ALEX, f"@Moot debate {words} --rounds 1")
    await thread.verdict()
    assert [(run["topic"], run["rounds"]) for run in await office.runs()] == [(topic, 1)]
