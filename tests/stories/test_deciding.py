import asyncio
from datetime import UTC, datetime

import pytest

from handlers.playground.text import visible
from tests.support.office import ALEX, GENERAL, KIM, SAM
from tests.support.panel import scripted

DAY = 86_400


@pytest.fixture
async def thread(office):
    thread = await office.debate()
    await thread.verdict()
    await office.idle()
    return thread


async def accept(office, thread):
    await thread.click(ALEX, "Accept")
    await office.idle()


async def test_accepting_is_announced_once_even_for_a_double_click(office, thread):
    ts = thread.messages[-1]["ts"]
    await asyncio.gather(*(office.slack.click(user, GENERAL, ts, "Accept") for user in (ALEX, ALEX)))
    await office.restart()
    await office.idle()
    _, announcement = office.slack.messages(GENERAL)
    assert "Decided by Alex: Yes" in visible(announcement) and "Decided by Alex" in thread.root
    assert not thread.having("Vote:")
    [run] = await office.runs()
    assert [(act["action"], act["by"]) for act in run["history"]] == [
        ("recommended", None),
        ("accepted", ALEX),
    ]


async def test_votes_stay_open_on_a_verdict(office, thread):
    await thread.vote(SAM, "No")
    await thread.shows("Sam dissents.")
    assert len(office.model.requests) == 7


async def test_override_takes_a_form_and_keeps_what_it_replaced(office, thread):
    await thread.click(SAM, "Override")
    await office.told(SAM, "Only")
    assert office.slack.modal(SAM) is None
    await thread.click(KIM, "Override")
    await office.slack.submit(KIM, {"decision": "No", "reason": "We have no DBA & no time."})
    assert "We have no DBA & no time." in await thread.shows("Decided by Kim: No")
    await thread.shows("*Superseded* by Kim’s decision")
    act = (await office.runs())[0]["history"][-1]
    assert (act["action"], act["by"], act["replaced"]["decision"]) == ("overridden", KIM, "yes")


async def test_a_later_result_overrides_and_the_thread_has_one_decision(office, thread):
    await accept(office, thread)
    await thread.say(ALEX, "RESULT: no — the quote came in")
    await office.idle()
    assert "Decided by Alex: No" in thread.root
    results = [
        m["metadata"] for m in thread.messages if m.get("metadata", {}).get("event_type") == "moot_result"
    ]
    assert [result["event_payload"]["decision"] for result in results] == ["no"]


async def test_a_step_gets_an_owner_who_is_told(office, thread):
    await accept(office, thread)
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"owner:0": SAM, "step": "Book the DBA.", "owner": KIM})
    assert "Write the plan." in visible(await office.dm(SAM, "Alex gave you a next step"))
    await office.dm(KIM, "Book the DBA.")
    await thread.shows(f"Write the plan. — <@{SAM}>")


async def test_on_its_review_date_the_thread_is_asked(office, thread):
    await accept(office, thread)
    await thread.click(ALEX, "Next steps")
    refused = await office.slack.submit(ALEX, {"review": "2020-01-01"})
    assert refused.body["errors"] == {"review": "Pick a day after today."}
    day = datetime.fromtimestamp(office.clock.now() + 30 * DAY, UTC).date().isoformat()
    await office.slack.submit(ALEX, {"review": day})
    await office.restart()
    office.clock.advance(28 * DAY)
    await office.idle()
    assert not thread.having("still hold")
    office.clock.advance(3 * DAY)
    await thread.click(ALEX, "Still holds")
    await thread.shows("Alex confirmed that the decision still holds.")


async def test_an_objection_gets_one_more_round_and_a_revised_verdict(office, thread):
    office.script = scripted(decision="no")
    office.clock.short = 0
    for words in ("Wait.", "The licence ends in May,", "and we have no DBA."):
        await thread.say(SAM, words)
    office.clock.short = 15
    office.clock.advance(10)
    await thread.shows("Recommended: No")
    await office.idle()
    first, second = await office.runs()
    assert (second["follows"], second["usage"]["calls"]) == (first["id"], 6)
    assert first["verdict"]["standing"] == "superseded" and "Recommended: No" in thread.root


async def test_thanks_and_talk_between_people_get_nothing(office, thread):
    office.script = scripted(substantial=False)
    await thread.say(SAM, "Thanks! :tada:")
    await office.idle()
    assert len(office.model.requests) == 8
    await thread.say(SAM, "@Kim lunch at noon?")
    await office.idle()
    assert len(await office.runs()) == 1 and len(thread.speakers) == 6
    assert not office.slack.ephemerals(SAM)


async def test_a_mention_always_gets_a_round(office, thread):
    office.script = scripted(decision="no", substantial=False)
    await accept(office, thread)
    await thread.say(SAM, "@Moot what about cost?")
    assert "stands until this is accepted" in await thread.shows("Recommended: No")
    await office.idle()
    assert "Decided by Alex: Yes" in thread.root
    await accept(office, thread)
    assert [run["verdict"]["standing"] for run in await office.runs()] == ["superseded", "decided"]


async def test_after_acceptance_an_objector_is_offered_reopen(office, thread):
    await accept(office, thread)
    await thread.say(SAM, "But the licence ends in May.")
    offer = await office.told(SAM, "This has been decided")
    assert len(thread.speakers) == 6
    await office.slack.click(SAM, GENERAL, offer["ts"], "Reopen")
    await thread.shows("Sam reopened the debate.")
    await thread.shows("Answering Sam")


async def test_follow_ups_are_capped(office, thread):
    for number in range(4):
        await thread.say(SAM, f"Objection {number}.")
        await office.idle()
    await office.told(SAM, "The panel has finished here")
    assert len(await office.runs()) == 4


async def test_reopen_twice_is_one_round(office, thread):
    office.hold("skeptic")
    await thread.click(SAM, "Reopen")
    await thread.click(SAM, "Reopen")
    office.release()
    await office.idle()
    assert len(await office.runs()) == 2


async def test_only_those_who_may_decide_can_start_another_debate_over_a_decision(office, thread):
    await accept(office, thread)
    await thread.say(SAM, "@Moot debate --decider @Sam")
    await office.told(SAM, "not yours to replace")
    await thread.say(KIM, "@Moot debate --rounds 1")
    await office.idle()
    assert [run["starter"] for run in await office.runs()] == [ALEX, KIM]


async def test_repeating_a_decision_keeps_its_plan(office, thread):
    await accept(office, thread)
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"owner:0": SAM, "review": "2099-01-01"})
    await thread.say(ALEX, "Decision: yes")
    await office.idle()
    assert len(office.slack.messages(GENERAL)) == 2
    await thread.say(ALEX, "Decision: yes, because it is cheaper")
    verdict = (await office.runs())[0]["verdict"]
    assert (verdict["actions"][0]["owner"], verdict["review_date"]) == (SAM, "2099-01-01")


async def test_a_proposal_follows_its_messages_edits_and_deletion(office, thread):
    ts = await thread.say(SAM, "RESULT: no")
    await office.idle()
    await office.slack.edit(GENERAL, ts, "RESULT: conditional")
    await office.idle()
    assert ["Conditional" in visible(message) for message in thread.having("proposes")] == [True]
    await office.slack.delete(GENERAL, ts)
    await office.idle()
    assert not thread.having("proposes")


async def test_a_groups_mention_is_not_a_persona_and_help_is_not_a_question(office, thread):
    await accept(office, thread)
    office.script = scripted(substantial=False)
    await thread.say(SAM, "FYI <!subteam^S0TEAM|@security>", raw=True)
    await thread.say(SAM, "@Moot help")
    await office.told(SAM, "/debate help")
    await office.idle()
    assert len(await office.runs()) == 1
