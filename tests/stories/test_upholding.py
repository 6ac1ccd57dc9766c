"""A follow-up that comes to the same decision leaves the verdict as it is."""

import pytest

from handlers.playground.text import visible
from tests.support.log import decided, recommended, whole_log
from tests.support.office import ALEX, GENERAL, KIM, SAM, TOPIC
from tests.support.panel import amended, scripted


async def follow_up(office, thread, **verdict):
    office.script = amended(lambda name, request: verdict if name == "judge" else None)
    await thread.say(SAM, "@Moot the licence ends in May.")
    await office.idle()


@pytest.mark.parametrize("start", [recommended, decided])
async def test_the_log_and_the_verdict_stay_as_they_were(office, start):
    thread = await start(office, TOPIC)
    before = await whole_log(office)
    await follow_up(office, thread, reasoning="May is far enough off.")
    said = await thread.shows("Weighed again, and unchanged: Yes")
    assert "May is far enough off." in said and "the licence ends in May" in said
    assert await whole_log(office) == before and not thread.having("Superseded")
    await office.command("/moot ask Do we move to Postgres?")
    assert "no longer stands" not in visible(await office.told(ALEX, TOPIC))


@pytest.mark.parametrize(("typed", "decision"), [("RESULT: yes", "yes"), ("RESULT: no — too dear", "no")])
async def test_the_verdict_can_still_be_settled(office, typed, decision):
    thread = await recommended(office, TOPIC)
    await follow_up(office, thread)
    await thread.say(ALEX, typed)
    await thread.root_shows("Decided by Alex")
    assert [(one["decision"], one["standing"]) for one in await whole_log(office)] == [(decision, "decided")]


async def test_other_conditions_are_a_change(office):
    office.script = scripted(decision="conditional")
    thread = await recommended(office, TOPIC)
    await follow_up(office, thread, decision="conditional", conditions=["The licence is renewed."])
    assert [one["standing"] for one in await whole_log(office)] == ["superseded", "recommended"]


@pytest.mark.parametrize("by_judge", [False, True])
async def test_coming_back_to_the_decision_retires_the_rival_recommendation(office, by_judge):
    thread = await decided(office, TOPIC)
    await follow_up(office, thread, decision="no")
    await (follow_up(office, thread) if by_judge else thread.say(ALEX, "RESULT: yes"))
    await office.idle()
    log = [(one["decision"], one["standing"]) for one in await whole_log(office)]
    assert log == [("yes", "decided"), ("no", "superseded")]


async def test_a_person_who_ends_a_follow_up_with_the_same_decision_accepts_it(office):
    thread = await recommended(office, TOPIC)
    office.hold("judge")
    await thread.click(SAM, "Reopen")
    await thread.root_shows("weighing")
    await thread.say(ALEX, "RESULT: yes")
    await thread.root_shows("Decided by Alex: Yes")
    assert [one["accepted_by"] for one in await whole_log(office)] == [ALEX]


async def test_a_decider_is_not_asked_again_for_what_they_decided(office):
    thread = await office.debate(f"{TOPIC} --decider @Kim --wait 1h")
    await office.press(KIM, "needs your decision", "Accept")
    await follow_up(office, thread)
    await thread.shows("unchanged")
    assert len(office.slack.dms(KIM)) == 1


async def test_deleted_words_go_from_what_the_judge_added(office):
    thread = await recommended(office, TOPIC)
    ts = await thread.say(SAM, "The licence ends in May.")
    await thread.shows("“The licence ends in May.”")
    await office.slack.delete(GENERAL, ts)
    await office.until(lambda: not thread.having("The licence ends"))


async def test_an_answer_does_not_call_a_decision_fallen_that_a_second_debate_made_again(office):
    thread = await recommended(office, TOPIC)
    await thread.say(ALEX, "@Moot debate")
    await thread.shows("Superseded")
    await office.command("/moot ask Do we move to Postgres?")
    assert "no longer stands" not in visible(await office.told(ALEX, "Nobody has accepted it yet"))
