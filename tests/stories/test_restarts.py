import pytest

from tests.support.office import ALEX, GENERAL, SAM, TOPIC, Thread

pytestmark = pytest.mark.databases


@pytest.mark.parametrize("transport", ["socket", "http"])
async def test_a_restart_reads_what_it_missed_and_repeats_only_calls_in_flight(office):
    office.hold("skeptic")
    thread = await office.debate()
    await office.until(lambda: len(thread.speakers) == 2)
    changed, removed = await thread.say(SAM, "It is 5 GB."), await thread.say(SAM, "Ignore me, Skeptic.")
    await office.stop()
    office.slack.page_size = 2
    await thread.say(SAM, "The licence ends in May.")
    await office.slack.edit(GENERAL, changed, "It is 5 TB.")
    await office.slack.delete(GENERAL, removed)
    office.release()
    await office.start()
    await thread.verdict()
    await office.idle()

    prompt = office.prompts("judge")[-1]
    assert "ends in May" in prompt and "5 TB" in prompt and "Ignore me" not in prompt
    assert len([text for text in office.prompts("operator") if "speaks" not in text]) == 1
    [run] = await office.runs()
    assert len(thread.speakers) == sum(turn["kind"] == "agent" for turn in run["turns"])
    assert len(thread.having("Recommended")) == 1


async def test_a_result_given_while_down_wins_over_the_judge(office):
    office.hold("judge")
    thread = await office.debate()
    await office.until(lambda: office.prompts("judge"))
    await office.stop()
    await thread.say(ALEX, "RESULT: no")
    office.release()
    await office.start()
    await thread.shows("Decided by Alex: No")
    assert [act["action"] for act in (await office.runs())[0]["history"]] == ["decided"]


async def test_no_judge_starts_during_a_gap_in_the_socket(office):
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --rounds 1")
    await office.slack.disconnect(refuse=True)
    await office.until(lambda: not office.runtime.connected)
    await thread.say(SAM, "The licence ends in May.")
    office.release()
    await office.until(lambda: len(thread.speakers) == 3)
    assert not office.prompts("judge")
    office.slack.accept_connections()
    await thread.verdict()
    [prompt] = office.prompts("judge")
    assert "ends in May" in prompt


@pytest.mark.parametrize("how", ["429", "500", "drop_before", "drop_after", "internal_error"])
async def test_a_failed_post_is_neither_lost_nor_doubled(office, how):
    office.hold("skeptic")
    office.slack.fail("chat.postMessage", how, times=3)
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    office.slack.fail("chat.postMessage", how, times=2)
    office.slack.fail("chat.update", how)
    office.release()
    await thread.verdict()
    await office.idle()
    assert len(office.slack.messages(GENERAL)) == 1 and len(thread.messages) == 8
    assert "Recommended" in thread.root


async def test_an_archived_channel_ends_the_run_and_tells_the_starter(office):
    office.hold("skeptic")
    thread = await office.debate()
    await office.until(lambda: len(thread.speakers) == 2)
    office.hold("judge")
    office.slack.archive(GENERAL)
    office.release("skeptic")
    await office.dm(ALEX, "is archived")
    assert (await office.runs())[0]["status"] == "failed"


async def test_a_reply_to_a_root_that_the_bot_has_yet_to_find_is_heard(office):
    office.hold("judge")
    office.clock.short = 1
    office.slack.fail("chat.postMessage", "drop_after")
    await office.command(f"/debate {TOPIC}")
    [root] = await office.until(lambda: office.slack.messages(GENERAL))
    await office.slack.say(ALEX, GENERAL, "@Moot RESULT: no", root["ts"])
    office.clock.short = 15
    office.clock.advance(5)
    await Thread(office, GENERAL, root["ts"]).shows("Decided by Alex: No")
    assert not office.slack.ephemerals(ALEX)


async def test_a_reply_elsewhere_while_the_root_goes_up_does_not_hold_up_the_judge(office):
    other = await office.slack.say(SAM, GENERAL, "Lunch?")
    office.clock.short = 1
    office.slack.fail("chat.postMessage", "drop_before")
    office.hold("skeptic")
    await office.command(f"/debate {TOPIC}")
    await office.until(lambda: any(call.method == "chat.postMessage" for call in office.slack.calls))
    await office.slack.say(ALEX, GENERAL, "At noon.", other)
    office.clock.short = 15
    office.clock.advance(5)
    thread = await office.new_thread()
    office.release()
    assert "Yes" in await thread.verdict()


async def test_a_refused_second_debate_does_not_stop_the_thread_being_read(office):
    thread = await office.debate()
    await thread.verdict()
    await thread.say(ALEX, "@Moot debate Again? --decider U0NOBODY")
    await office.told(ALEX, "is not in this channel")
    await office.stop()
    await thread.say(ALEX, "RESULT: no")
    await office.start()
    await thread.shows("Decided by Alex: No")
