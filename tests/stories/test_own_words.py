"""A result that names no option decides nothing until its writer confirms it."""

import pytest

from handlers.playground.text import visible
from tests.support.log import decide_in_own_words, decided, recommended
from tests.support.office import ALEX, GENERAL, KIM, TOPIC
from tests.support.panel import scripted


async def deciders(office):
    return [act["by"] for run in await office.runs() for act in run["history"] if act["by"]]


@pytest.mark.parametrize("typed", ["Result: the load test passed", "Decision: pending, ask legal"])
@pytest.mark.parametrize("judged", [False, True])
async def test_news_that_looks_like_a_result_stays_a_fact(office, typed, judged):
    thread = await (recommended(office, TOPIC) if judged else office.debate(f"{TOPIC} --wait 1h"))
    await thread.say(ALEX, typed)
    await office.told(ALEX, "nothing is decided yet")
    await thread.shows("Answering Alex")
    await office.idle()
    assert await deciders(office) == []
    assert typed in [fact["text"] for fact in (await office.runs())[-1]["facts"]]


async def test_a_click_decides_before_a_verdict_and_a_second_click_adds_nothing(office):
    thread = await office.debate(f"{TOPIC} --wait 1h")
    await thread.say(ALEX, "RESULT: Stay on MySQL — it works")
    notice = await office.told(ALEX, "nothing is decided yet")
    for _ in range(2):
        await office.slack.click(ALEX, GENERAL, notice["ts"], "Confirm")
    assert "it works" in await thread.shows("Decided by Alex: Stay on MySQL")
    assert await deciders(office) == [ALEX]


async def test_an_old_button_does_not_undo_a_later_decision(office):
    thread = await decided(office, TOPIC)
    await thread.say(ALEX, "Result: the load test passed")
    notice = await office.told(ALEX, "nothing is decided yet")
    await thread.say(KIM, "RESULT: no")
    await office.slack.click(ALEX, GENERAL, notice["ts"], "Confirm")
    await office.told(ALEX, "“no” has been decided since")
    await thread.root_shows("Decided by Kim: No")


async def test_editing_the_reason_of_a_confirmed_result_needs_no_second_click(office):
    office.script = scripted(substantial=False)
    thread = await recommended(office, TOPIC)
    ts = await decide_in_own_words(thread, ALEX, "SQLite — we are smal")
    await office.slack.edit(GENERAL, ts, "RESULT: SQLite — we are tiny")
    await thread.root_shows("we are tiny")
    await office.idle()
    assert len(office.slack.ephemerals(ALEX)) == 1


async def test_a_reason_too_long_for_a_button_is_not_cut(office):
    thread = await recommended(office, TOPIC)
    await thread.say(ALEX, f"RESULT: SQLite — {'we are small, ' * 200}")
    assert "Confirm" not in visible(await office.told(ALEX, "a shorter reason"))


@pytest.mark.parametrize("is_revised", [False, True])
async def test_a_deciders_direct_message_waits_too(office, is_revised):
    thread = await office.debate(f"{TOPIC} --decider @Kim --wait 1h")
    await office.dm(KIM, "needs your decision")
    if is_revised:
        await thread.click(KIM, "Accept")
        office.script = scripted(decision="no")
        await thread.click(KIM, "Reopen")
        await office.dm(KIM, "The judge advises *No*")
    before = await deciders(office)
    await office.write(KIM, "Result: the load test passed")
    notice = await office.told(KIM, "nothing is decided yet")
    assert await deciders(office) == before
    await office.slack.click(KIM, notice["channel"], notice["ts"], "Confirm")
    await thread.root_shows("Decided by Kim: the load test passed")
