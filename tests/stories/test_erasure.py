"""Words that were deleted, edited away or kept too long are in no file."""

import re
from functools import partial

import pytest
from sqlalchemy import select

from handlers.playground.text import visible
from storage import purge, runs
from storage.tables import TABLES
from tests.stories.test_loops import objecting
from tests.stories.test_tools import equip
from tests.support import loops
from tests.support.log import told_to_the_panel
from tests.support.model_server import calling, error
from tests.support.office import ALEX, GENERAL, KIM, SAM, TOPIC
from tests.support.panel import amended
from tests.support.shell import eventually

DAY = 86_400
WORD = "zanzibar"
SECRET = f"Dana is leaving for {WORD} in March, so we are one short."

pytestmark = pytest.mark.databases


def quoting(name, request):
    """A panel that copies what people say into all that it writes."""
    said = " ".join(re.findall(r'^<fact id="F\d+"[^>]*>(.*?)</fact>', request.user, re.M | re.S))
    if name == "reading" or not said:
        return said or None
    return {"reasoning": said, "caveats": [said], "blockers": [said]} if name == "judge" else {"text": said}


async def holders(office, word=WORD):
    """The tables and, once they are purged, the files that hold the word."""
    await office.idle()
    db = office.runtime.log.db
    await eventually(lambda: db.read(purge.owed_since), is_true=False)
    tables = await db.read(lambda db: [t.name for t in TABLES if word in str(db.execute(select(t)).all())])
    files = office.folder.glob("moot.db*")
    return tables + [file.name for file in files if file.is_file() and word.encode() in file.read_bytes()]


async def month_later(office):
    await office.idle()
    await office.stop()
    office.clock.advance(31 * DAY)
    await office.restart(retention_days=30)
    unerased = partial(runs.unerased, ended_before=office.clock.now())
    await eventually(lambda: office.runtime.log.db.read(unerased), is_true=False)


def shown(thread):
    """Slack itself copies the root into a reply that is also sent to the channel."""
    return str([message | {"root": None} for message in thread.messages])


@pytest.mark.parametrize("when", ["during", "after"])
async def test_a_deleted_reply_goes_with_all_that_quoted_it(office, when):
    office.script = amended(quoting)
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --wait 1h")
    ts = await thread.say(SAM, SECRET)
    await thread.say(ALEX, "The licence ends in May.")
    office.release()
    await office.idle()
    assert "texts" in await holders(office)
    if when == "during":
        await office.slack.delete(GENERAL, ts)
    await thread.click(ALEX, "Decide now")
    await thread.verdict()
    if when == "after":
        assert "decisions" in await holders(office)
        await office.slack.delete(GENERAL, ts)
    assert await holders(office) == []
    assert WORD not in await thread.verdict() and "licence ends in May" in await thread.verdict()


async def test_a_deleted_result_keeps_its_decision_and_loses_its_reason_wherever_it_was_recalled(office):
    thread = await office.debate("Close the Lisbon office? --wait 1h")
    ts = await thread.say(ALEX, f"RESULT: no because {WORD}")
    await office.idle()
    assert WORD in await told_to_the_panel(office, "Close the Lisbon office in May?")
    await office.slack.delete(GENERAL, ts)
    assert await holders(office) == []
    assert "Decided by Alex: No" in thread.root and WORD not in office.slack.dump()


async def test_so_does_a_reason_that_was_edited_away(office):
    thread = await office.debate("Close the Lisbon office? --wait 1h")
    ts = await thread.say(ALEX, f"RESULT: no because {WORD}")
    await office.idle()
    assert WORD in await told_to_the_panel(office, "Close the Lisbon office in May?")
    await office.slack.edit(GENERAL, ts, "RESULT: no because of the lease")
    assert await holders(office) == []


async def test_and_that_of_a_proposal_which_another_confirmed(office):
    thread = await office.debate(f"{TOPIC} --wait 1h")
    ts = await thread.say(SAM, f"RESULT: no because {SECRET}")
    await thread.click(ALEX, "Confirm")
    await office.slack.delete(GENERAL, ts)
    assert await holders(office) == [] and "Decided by Alex: No" in thread.root


async def test_a_tool_that_awaits_approval_with_deleted_words_is_not_run(office):
    office.hold("skeptic")
    await equip(office, "{tools: [deploy]}", calling("deploy", service=SECRET))
    thread = await office.debate(f"{TOPIC} --rounds 1")
    ts = await thread.say(SAM, SECRET)
    office.release()
    await thread.shows("wants to run")
    await office.slack.delete(GENERAL, ts)
    await thread.shows("Nobody approved")
    assert await holders(office) == []


async def test_a_payload_loses_its_prose_and_keeps_what_a_loop_may_branch_on(office):
    run_id, thread = await loops.begin(office, loops.ask(panel=False, produces=None), loops.SIGN)
    ts = await thread.say(ALEX, f'RESULT: {{"decision": "ship", "reason": "security", "notes": "{SECRET}"}}')
    await thread.shows("Go ahead?")
    await office.slack.delete(GENERAL, ts)
    assert await holders(office) == []
    await thread.click(ALEX, "Approve")
    output = (await loops.ended(office, run_id))["nodes"]["ask"]["output"]
    assert output == {"decision": "ship", "reason": "security", "notes": "[removed]"}


async def test_a_loop_forgets_a_deleted_reason(office):
    run_id, thread = await loops.begin(office, loops.ask(panel=False), loops.CHECK, loops.SIGN)
    ts = await thread.say(ALEX, f"RESULT: ship because {SECRET}")
    await thread.shows("Go ahead?")
    await office.slack.delete(GENERAL, ts)
    assert await holders(office) == []
    await thread.click(ALEX, "Approve")
    assert (await loops.ended(office, run_id))["decision"] == "ship"


@pytest.mark.parametrize("how", ["delete", "edit", "retention"])
@pytest.mark.parametrize("words", [SECRET, WORD])
async def test_a_proposal_in_its_writers_own_words_goes_with_them(office, how, words):
    run_id, thread = await loops.begin(office, loops.ask(panel=False, produces=None, content_rule="any"))
    ts = await thread.say(SAM, f"RESULT: {words}")
    await thread.shows("proposes")
    if how == "delete":
        await office.slack.delete(GENERAL, ts)
    elif how == "edit":
        await office.slack.edit(GENERAL, ts, "RESULT: hold")
    else:
        await thread.say(ALEX, "RESULT: ship")
        await loops.ended(office, run_id)
        await month_later(office)
    assert await holders(office) == []


async def test_retention_covers_what_a_swarms_turns_shared(office):
    turn = {"text": "Noted.", "variables": [{"name": "site", "value": WORD}]}
    office.script = amended(lambda name, request: turn if name == "skeptic" else None)
    await (await office.debate(f"{TOPIC} --pattern swarm")).verdict()
    assert "events" in await holders(office)
    await month_later(office)
    assert await holders(office) == []


async def test_an_error_that_echoes_a_reply_goes_too(office):
    office.script = amended(
        lambda n, r: error(400, f"Flagged: {SECRET}") if n == "skeptic" and WORD in r.user else None
    )
    office.hold("operator")
    thread = await office.debate()
    ts = await thread.say(SAM, SECRET)
    office.release()
    await thread.verdict()
    assert "events" in await holders(office)
    await office.slack.delete(GENERAL, ts)
    assert await holders(office) == []


async def test_a_turn_that_was_under_way_is_asked_for_again(office):
    office.script = amended(quoting)
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 1h")
    await office.idle()
    office.hold("skeptic")
    ts = await thread.say(SAM, f"Skeptic, what if {SECRET}?")
    await office.until(lambda: WORD in office.prompts("skeptic")[-1])
    await office.slack.delete(GENERAL, ts)
    office.release()
    assert await holders(office) == [] and WORD not in office.slack.dump()


@pytest.mark.parametrize("how", ["edit", "delete"])
async def test_no_verdict_rests_on_what_changed_during_the_judges_second_call(office, how):
    office.script = amended(quoting)
    office.hold("judge")
    thread = await office.debate(f"{TOPIC} --rounds 1 --round-timeout 1h")
    await office.until(lambda: office.prompts("judge"))
    ts = await thread.say(SAM, SECRET)
    await office.until(lambda: len(office.prompts("judge")) == 2)
    await (
        office.slack.edit(GENERAL, ts, "Dana stays.") if how == "edit" else office.slack.delete(GENERAL, ts)
    )
    office.release()
    assert WORD not in await thread.verdict() and WORD not in office.prompts("judge")[-1]
    assert await holders(office) == []


async def test_deleting_a_copy_of_anothers_words_erases_nothing_of_theirs(office):
    thread = await office.debate(f"{TOPIC} --wait 1h")
    copy = await thread.say(SAM, SECRET)
    await thread.say(ALEX, f"RESULT: no because {SECRET}")
    await office.slack.delete(GENERAL, copy)
    assert (await office.runs())[0]["verdict"]["reasoning"] == SECRET


async def test_a_message_that_arrives_again_after_an_unseen_deletion_is_not_kept(office, monkeypatch):
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 1h")
    await office.idle()
    with monkeypatch.context() as patch:
        patch.setattr(office.slack.slack.delivery, "_spawn", lambda work: work.close())
        ts = thread.slack.slack.timeline.post(
            office.slack.slack.workspace.channel(GENERAL), {"user": SAM, "text": SECRET}, thread.ts
        )[0]["ts"]
        del office.slack.slack.workspace.channel(GENERAL).messages[ts]
    office.clock.advance(60)
    await office.slack.redeliver()
    assert await holders(office) == []


async def test_retention_covers_briefings_and_a_loops_payloads(office):
    await equip(office, f"{{briefing: {WORD}}}")
    await (await office.debate()).verdict()
    await loops.publish(office, loops.ask(panel=False, produces=None), loops.ROUTE)
    before = {message["ts"] for message in office.slack.messages(GENERAL)}
    run_id = await loops.start(office, thread_id="", workspace_id="")
    thread = await office.new_thread(before=before)
    await thread.say(ALEX, f'RESULT: {{"decision": "ship", "region": "{WORD}"}}')
    assert (await loops.ended(office, run_id))["nodes"]["ask"]["output"]["region"] == WORD
    await office.idle()
    await office.stop()
    office.clock.advance(31 * DAY)
    await office.restart(retention_days=30)
    run = await loops.reaches(office, run_id, lambda run: not run["inputs"])
    assert (run["status"], run["nodes"]["ask"]["output"]) == ("done", {"decision": "ship"})
    assert await holders(office) == []


@pytest.mark.databases("sqlite")
async def test_retention_covers_the_objections_that_ended_a_loop(office):
    office.script = objecting(WORD, WORD)
    run_id, _ = await loops.begin(office)
    assert WORD in (await loops.ended(office, run_id))["error"]
    await office.idle()
    await office.stop()
    office.clock.advance(31 * DAY)
    await office.restart(retention_days=30)
    run = await loops.reaches(office, run_id, lambda run: not run["inputs"])
    assert run["error"] == "The gate `check` met the same issues again."
    assert await holders(office) == []


async def quoted_by_the_panel(office):
    """Sam's reply, and the turns that answered it."""
    office.script = amended(quoting)
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 1h")
    await office.idle()
    ts = await thread.say(SAM, f"Skeptic, what if {SECRET}")
    await office.idle()
    [turn] = thread.having(WORD)
    return thread, ts, turn["ts"]


@pytest.mark.parametrize("how", ["edit", "delete"])
async def test_a_panelists_post_loses_the_words_and_keeps_its_speakers_name(office, how):
    thread, ts, turn = await quoted_by_the_panel(office)
    await (office.slack.edit(GENERAL, ts, "Oops.") if how == "edit" else office.slack.delete(GENERAL, ts))
    await office.idle()
    now = visible(office.slack.message(GENERAL, turn))
    assert WORD not in shown(thread) and "Skeptic" in now and "[removed]" in now
    assert not office.slack.dms(SAM)


async def test_a_post_that_slack_will_not_edit_is_deleted(office):
    thread, ts, turn = await quoted_by_the_panel(office)
    # Slack's documents and its users disagree on whether a post under another name can be deleted.
    del office.slack.message(GENERAL, turn)["username"]
    office.slack.fail("chat.update", "edit_window_closed", times=20)
    await office.slack.delete(GENERAL, ts)
    await office.idle()
    assert WORD not in shown(thread) and not office.slack.dms(SAM)


@pytest.mark.parametrize("why", ["edit_window_closed", "is_archived"])
async def test_the_writer_is_sent_the_link_to_one_that_slack_will_neither_edit_nor_delete(office, why):
    _, ts, turn = await quoted_by_the_panel(office)
    office.slack.fail("chat.update", why, times=20)
    await office.slack.delete(GENERAL, ts)
    await office.idle()
    told = office.slack.dms(SAM)
    assert f"/archives/{GENERAL}/p{turn.replace('.', '')}" in str(told) and WORD not in str(told)
    # An archived channel ends the debate, which leaves its card out of date too.
    assert len(told) == 1 or why == "is_archived"


async def test_a_long_post_loses_them_in_every_part(office):
    long = " ".join(f"Point {number} is that {WORD} costs {number} more." for number in range(900))
    office.script = amended(lambda name, request: {"text": long} if WORD in request.user else None)
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 1h")
    await office.idle()
    ts = await thread.say(SAM, f"Skeptic, {long}"[:39_000])
    await office.idle()
    assert thread.having(WORD)
    await office.slack.delete(GENERAL, ts)
    await office.idle()
    assert WORD not in shown(thread)


def paraphrasing(name, request):
    """A panel that retells Sam's answer with none of its phrases."""
    if WORD not in request.user or name in ("reading", "stance"):
        return None
    prose = {"recommendation": "Quitting.", "reasoning": "Quitting.", "would_change": "Not quitting."}
    lists = {field: ["Mind the quitting."] for field in ("caveats", "dissent", "actions")}
    return {"judge": prose | lists, "agreement": {"split": "Over quitting."}}.get(name, {"text": "Quitting!"})


@pytest.mark.parametrize("flags", ["", "--anonymous"])
@pytest.mark.parametrize("how", ["delete", "edit", "mend"])
async def test_a_private_answer_takes_with_it_all_that_drew_on_it_but_the_decision(office, how, flags):
    office.script = amended(paraphrasing)
    thread = await office.debate(f"Ship on Friday? --options ship,hold --rounds 1 --ask @team {flags}")
    await office.idle()
    ts = await office.write(SAM, f"hold, because {SECRET}")
    for user in (ALEX, KIM):
        await office.answer(user, "Ship on Friday?", option="ship", why="The customer is waiting.")
    await office.idle()
    office.clock.advance(60)
    assert "Quitting" in await thread.verdict()
    await thread.click(ALEX, "Accept")
    await office.idle()
    assert "Quitting" in await told_to_the_panel(office, "Ship on Friday in May?")
    direct = office.slack.dms(SAM)[0]["channel"]
    if how == "delete":
        await office.slack.delete(direct, ts)
    else:
        mended = SECRET.replace("March", "April") if how == "mend" else "of reasons."
        await office.slack.edit(direct, ts, f"hold, because {mended}")
    is_kept = how == "mend"
    assert bool(await holders(office, "uitting")) == ("uitting" in shown(thread)) == is_kept
    assert bool(thread.having("a private answer that was taken back")) != is_kept
    assert "Decided by Alex: ship" in thread.root
    are_too_few = (how, flags) == ("delete", "--anonymous")
    assert bool(thread.having("The customer is waiting.")) != are_too_few


async def test_a_records_topic_and_reasons_outlast_the_message_that_gave_them(office):
    said = await office.slack.say(ALEX, GENERAL, "@Moot record: We pick Acme because they gave $47,880 off")
    await office.idle()
    (before,) = await office.runs()
    await office.slack.delete(GENERAL, said)
    await office.idle()
    (after,) = await office.runs()
    assert after["topic"] == before["topic"] and "they gave $47,880 off" in after["verdict"]["reasoning"]
