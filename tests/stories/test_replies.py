import re

import pytest

from tests.support.office import ALEX, GENERAL, SAM, TOPIC


@pytest.fixture
async def thread(office):
    """Round 1, with Skeptic yet to answer."""
    office.hold("skeptic")
    thread = await office.debate()
    await office.until(lambda: len(thread.speakers) == 2)
    return thread


async def finish(office, thread):
    office.release()
    await thread.verdict()
    await office.idle()
    return [turn for turn in (await office.runs())[0]["turns"] if turn["kind"] != "agent"]


@pytest.mark.parametrize("transport", ["socket", "http"])
async def test_a_reply_reaches_the_next_prompts_decoded_and_is_answered(office, thread):
    await thread.say(SAM, "@Kim says R&D has <2 weeks, see #launch")
    [reply] = await finish(office, thread)
    assert (reply["speaker"], reply["text"]) == (SAM, "@Kim says R&D has <2 weeks, see #launch")
    assert all(reply["text"] in office.prompts(name)[-1] for name in ("operator", "skeptic", "judge"))
    assert len(thread.having("Answering Sam")) == 1
    assert len(office.model.requests) == 9


async def test_addressing_a_persona_gets_that_persona_even_off_the_panel(office, thread):
    await thread.say(SAM, "Skeptic, why?")
    await thread.say(ALEX, "Security, is it safe?")
    await finish(office, thread)
    assert [m["username"] for m in thread.having("Answering Sam")] == ["Skeptic"]
    assert [m["username"] for m in thread.having("Answering Alex")] == ["Security"]


async def test_a_reply_during_judging_is_answered_and_restarts_the_judge_once(office):
    office.hold("judge")
    thread = await office.debate()
    await office.until(lambda: office.prompts("judge"))
    await thread.say(SAM, "The licence ends in May.")
    await office.until(lambda: len(office.prompts("judge")) == 2)
    await thread.say(SAM, "And the DBA is leaving.")
    office.release()
    await office.idle()
    first, follow_up = await office.runs()
    assert "The licence ends in May." in office.prompts("judge")[1]
    assert first["usage"]["calls"] in (11, 12)
    assert follow_up["follows"] == first["id"] and "DBA is leaving" in office.prompts("judge")[2]


async def test_edits_and_deletions_change_later_prompts(office, thread):
    edited = await thread.say(SAM, "We have 3 servers.")
    deleted = await thread.say(SAM, "Dana is being let go.")
    await office.slack.edit(GENERAL, edited, "We have 30 servers.")
    await office.slack.delete(GENERAL, deleted)
    assert [reply["text"] for reply in await finish(office, thread)] == ["We have 30 servers."]
    [prompt] = office.prompts("judge")
    assert "30 servers" in prompt and "3 servers" not in prompt and "Dana" not in prompt


async def test_a_deletion_after_the_end_erases_the_text(office, thread):
    ts = await thread.say(SAM, "Dana is being let go.")
    await finish(office, thread)
    await office.slack.delete(GENERAL, ts)
    assert "Dana" not in str(await office.runs())


async def test_a_reply_counts_once_however_it_arrives(office, thread):
    await thread.say(SAM, "Everyone should see this.", broadcast=True)
    await office.slack.redeliver()
    await office.slack.redeliver(new_id=True)
    assert len(await finish(office, thread)) == 1


async def test_deleting_the_root_cancels_the_run(office, thread):
    await office.slack.delete(GENERAL, thread.ts)
    office.release()
    await office.idle()
    assert (await office.runs())[0]["status"] == "cancelled"
    assert len(office.slack.messages(GENERAL)) == 1 and not office.prompts("judge")


async def test_a_root_deleted_before_any_reply_leaves_nothing_in_the_channel(office):
    office.hold("strategist", "operator", "skeptic")
    thread = await office.debate()
    await office.slack.delete(GENERAL, thread.ts)
    office.release()
    await office.idle()
    assert not office.slack.messages(GENERAL)


async def test_files_and_forwarded_messages_are_read(office, thread):
    await thread.say(SAM, "", files={"load.csv": "peak,9000 é".encode("utf-16")})
    forwarded = {"is_share": True, "author_name": "Dana", "text": "The vendor doubled its price."}
    await thread.say(SAM, "FYI", attachments=[forwarded])
    await finish(office, thread)
    [prompt] = office.prompts("judge")
    assert "peak | 9000 é" in prompt and "The vendor doubled its price." in prompt


async def test_another_bot_is_read_but_never_answered(office, thread):
    await office.slack.bot_say("B0CI", "CI", GENERAL, "Build 12 failed. Why?", thread.ts)
    [reply] = await finish(office, thread)
    assert reply["kind"] == "bot" and not thread.having("Answering")


async def test_talk_elsewhere_is_not_stored(office):
    await office.slack.say(SAM, GENERAL, f"{TOPIC} Lunch first.")
    await office.stop()
    assert all(b"Lunch" not in file.read_bytes() for file in office.folder.glob("moot.db*") if file.is_file())


async def test_the_verdict_says_when_the_panel_could_not_read_it_all(office, thread):
    for _ in range(8):
        await thread.say(SAM, "line of a log\n" * 2625)
    await finish(office, thread)
    assert re.search(r"The panel read at most [1-5]\d% of", await thread.verdict())
