"""Taking a decision off the log."""

import json

import pytest
from sqlalchemy import select

from bot.decisions import removal
from handlers.playground.text import visible
from storage import tables
from tests.support.log import decided, home, recommended, told_to_the_panel, whole_log
from tests.support.office import ALEX, GENERAL, KIM, SAM, TOPIC, Thread
from tests.support.panel import scripted

pytestmark = pytest.mark.databases

DAY = 86_400
SQS = "Which queue do we take? Zebramq because nobody here wants to run Kafka at night"


async def recorded(office, text=SQS):
    before = {message["ts"] for message in office.slack.messages(GENERAL)}
    await office.command(f"/moot record {text}")
    thread = await office.new_thread(GENERAL, before)
    await thread.root_shows("Decided by")
    await office.idle()
    return thread


async def remove(thread, user=ALEX):
    await thread.click(user, "Remove")
    await thread.office.idle()


async def plan(office, thread):
    await thread.click(ALEX, "Next steps")
    step = {"step": "Open the account.", "owner": SAM, "due": "2040-01-02", "review": "2040-01-02"}
    await office.slack.submit(ALEX, step)
    await office.dm(SAM, "Open the account.")


async def stored(office):
    def read(db):
        return [tuple(row) for table in tables.TABLES for row in db.execute(select(table))]

    return json.dumps(await office.runtime.log.db.read(read), default=str)


async def test_a_record_goes_from_everywhere_with_its_steps(office):
    office.script = scripted(substantial=False)
    thread = await recorded(office)
    await plan(office, thread)
    await thread.say(KIM, "I will tell the vendor.")
    await remove(thread, SAM)
    await office.told(SAM, "Only")
    await remove(thread)
    assert thread.root == "Alex removed this decision from the log."
    assert await whole_log(office) == await office.runs() == []
    assert "No decision" in await office.command("/moot search Zebramq")
    office.clock.advance(20 * 366 * DAY)
    await office.restart()
    await office.idle()
    everywhere = await home(office, SAM) + await stored(office)
    everywhere += "".join(map(visible, [*thread.messages, *office.slack.dms(SAM)]))
    assert [words for words in ("Zebramq", "Which queue", "Kafka", "account") if words in everywhere] == []


async def test_a_debate_keeps_its_talk_and_can_be_decided_anew(office):
    thread = await recommended(office, TOPIC)
    office.script = scripted(decision="no")
    for words in ("Recommended: No", "unchanged"):
        await thread.click(SAM, "Reopen")
        await thread.shows(words)
        await office.idle()
    await thread.click(ALEX, "Accept")
    await office.idle()
    speakers = thread.speakers
    await remove(thread)
    shown = "\n".join(map(visible, [*thread.messages, *office.slack.messages(GENERAL)]))
    assert "Alex removed this decision" in thread.root and thread.speakers == speakers
    assert [word for word in ("Decided", "Superseded", "unchanged", "Go with") if word in shown] == []
    assert await whole_log(office) == [] and "Go with" not in await stored(office)
    await thread.say(ALEX, "RESULT: yes")
    await thread.root_shows("Decided by Alex: Yes")
    assert len(await whole_log(office)) == 1


async def test_removing_a_recommendation_leaves_the_decision_beside_it(office):
    thread = await decided(office, TOPIC)
    office.script = scripted(decision="no")
    await thread.click(SAM, "Reopen")
    await thread.shows("Recommended: No")
    await remove(thread)
    assert [one["standing"] for one in await whole_log(office)] == ["decided"]
    assert "Decided by Alex: Yes" in thread.root


async def test_a_debate_under_way_holds_its_decision(office):
    thread = await decided(office, TOPIC)
    office.hold("judge")
    await thread.click(SAM, "Reopen")
    await thread.root_shows("weighing")
    await thread.click(ALEX, "Remove")
    await office.told(ALEX, "Stop the debate")
    assert len(await whole_log(office)) == 1


async def test_what_it_replaced_stands_again_with_its_plan(office):
    old = await recorded(office)
    await plan(office, old)
    new = await recorded(office, f"Kafka --supersedes {(await whole_log(office))[0]['id']}")
    await office.dm(SAM, "No longer your next step")
    await remove(new)
    await office.told(ALEX, "stands again")
    [kept] = await whole_log(office)
    assert (kept["standing"], kept["superseded_by"], kept["review_date"]) == ("decided", None, "2040-01-02")
    assert "Decided by Alex: Zebramq" in old.root and "Open the account." in await home(office, SAM)
    await office.dm(SAM, "gave you a next step")


async def test_one_in_the_middle_hands_on_what_it_replaced(office):
    await recorded(office)
    middle = await recorded(office, f"Kafka --supersedes {(await whole_log(office))[0]['id']}")
    await recorded(office, f"NATS --supersedes {(await whole_log(office))[1]['id']}")
    await remove(middle)
    first, last = await whole_log(office)
    assert (first["standing"], first["superseded_by"]) == ("superseded", last["id"])


async def test_debates_that_recalled_it_lose_its_words(office):
    old = await recorded(office)
    assert "Kafka at night" in await told_to_the_panel(office, "Which queue do we take now?")
    await remove(old)
    assert "Kafka at night" not in await stored(office)
    assert not any("Kafka at night" in visible(one) for one in office.slack.messages(GENERAL))
    assert "Kafka at night" not in await told_to_the_panel(office, "Which queue do we take now?")


async def test_the_next_standup_loses_its_recap(office):
    await office.command("/moot standup add daily --when daily 9:30 --participants @Sam --rounds 1")
    await office.command("/moot standup run daily")
    first = await office.new_thread()
    await first.say(ALEX, "RESULT: no — the auditors are coming on Monday")
    await first.shows("Decided by Alex")
    await office.idle()
    before = {message["ts"] for message in office.slack.messages(GENERAL)}
    await office.command("/moot standup run daily")
    second = await office.new_thread(GENERAL, before)
    assert "auditors" in second.root
    await office.runtime.log.write(
        lambda tx: removal.remove(tx, tx.thread_at(GENERAL, first.ts).current.id, None)
    )
    await office.until(lambda: "auditors" not in second.root)


@pytest.mark.parametrize("act", ["Editing", "Deleting"])
@pytest.mark.parametrize("is_unseen", [False, True])
async def test_the_writer_of_a_changed_command_is_told_how_to_change_the_record(office, act, is_unseen):
    thread = Thread(office, GENERAL, await office.slack.say(ALEX, GENERAL, "Which queue?"))
    ts = await thread.say(SAM, "@Moot record: SQS because it is cheap")
    await thread.shows("Decided by Sam: SQS")
    await office.idle()
    if is_unseen:
        await office.stop()
    edit = "@Moot record: Kafka because of replay"
    await (office.slack.edit(GENERAL, ts, edit) if act == "Editing" else office.slack.delete(GENERAL, ts))
    if is_unseen:
        await office.start()
    notice = await office.told(SAM, f"{act} your message did not change the record, which still says: SQS")
    await office.restart()
    await office.idle()
    assert len(office.slack.ephemerals(SAM)) == 1 and not office.model.requests
    if act == "Editing":
        await office.slack.click(SAM, GENERAL, notice["ts"], "Override")
        await office.slack.submit(SAM, {"other": "Kafka", "reason": "Replay."})
    else:
        await office.slack.click(SAM, GENERAL, notice["ts"], "Remove")
    assert [one["decision"] for one in await whole_log(office)] == ["Kafka"] * (act == "Editing")


async def test_only_a_named_decider_removes_and_their_messages_follow(office):
    thread = await office.debate(f"{TOPIC} --decider @Sam --wait 1h")
    await office.dm(SAM, "needs your decision")
    await thread.say(KIM, "RESULT: no — it costs too much")
    await thread.click(SAM, "Confirm")
    await office.dm(SAM, "Decided by Sam: No")
    await remove(thread, ALEX)
    await office.told(ALEX, f"Only <@{SAM}>")
    await remove(thread, SAM)
    assert await whole_log(office) == [] and not thread.having("propose")
    assert not any("Decided" in visible(message) for message in office.slack.dms(SAM))


async def test_a_decision_in_own_words_leaves_the_options_of_later_talk(office):
    thread = await recommended(office, TOPIC)
    await thread.window(ALEX, "Override")
    await office.slack.submit(ALEX, {"other": "Zebramq for a year", "reason": "We know it."})
    await thread.say(SAM, "Thanks")
    await office.idle()
    stored = select(tables.events.c.data).where(tables.events.c.name == "discussion.queued")
    assert "Zebramq" in str(await office.runtime.log.db.read(lambda db: db.scalars(stored).all()))
    await remove(thread)
    assert "Zebramq" not in str(await office.runtime.log.db.read(lambda db: db.scalars(stored).all()))
