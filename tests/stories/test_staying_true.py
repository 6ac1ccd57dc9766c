"""What Slack shows follows what has happened since."""

from datetime import UTC, datetime

import pytest

from handlers.playground.text import visible
from tests.support.log import decided, recommended, whole_log
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM, TOPIC
from tests.support.panel import scripted

DAY = 86_400


def in_days(office, days):
    return datetime.fromtimestamp(office.clock.now() + days * DAY, UTC).date().isoformat()


def buttons(message):
    rows = [block["elements"] for block in message["blocks"] if block["type"] == "actions"]
    return [button["text"]["text"] for row in rows for button in row]


async def planned(office, **more):
    thread = await decided(office, f"{TOPIC} --rounds 1")
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"owner:0": SAM, **more})
    await office.dm(SAM, "Write the plan")
    return thread


@pytest.mark.parametrize("decision", ["yes", "no"])
async def test_a_decision_that_is_reopened_and_made_again_keeps_its_plan(office, decision):
    day = in_days(office, 30)
    thread = await planned(office, step="Tell the board.", owner=KIM, review=day)
    office.script = scripted(decision=decision)
    await thread.click(ALEX, "Reopen")
    await thread.shows("unchanged" if decision == "yes" else "stands until this is accepted")
    if decision == "no":
        await thread.click(ALEX, "Accept")
    await office.idle()
    verdict, [told] = (await whole_log(office))[-1], map(visible, office.slack.dms(SAM))
    owners = [(step["text"], step["owner"]) for step in verdict["actions"]]
    if decision == "yes":
        assert (
            owners == [("Write the plan.", SAM), ("Tell the board.", KIM)] and verdict["review_date"] == day
        )
        assert "gave you a next step" in told
    else:
        assert owners == [("Write the plan.", None)] and "No longer your next step" in told


async def test_a_step_that_is_done_or_passed_on_says_so_in_its_message(office):
    thread = await planned(office)
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"done": ["0"]})
    await office.dm(SAM, "Done: Write the plan")
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"owner:0": KIM, "done": []})
    await office.dm(SAM, "No longer your next step")
    assert len(office.slack.dms(SAM)) == 1


@pytest.mark.parametrize("before", ["RESULT: yes because it is cheep", "RESULT: yes"])
@pytest.mark.parametrize("judged", [False, True])
async def test_editing_ones_reason_changes_the_decisions(office, before, judged):
    thread = await (recommended(office, TOPIC) if judged else office.debate(f"{TOPIC} --wait 1h"))
    ts = await thread.say(ALEX, before)
    await office.idle()
    await office.slack.edit(GENERAL, ts, "RESULT: yes because it is cheap")
    await office.idle()
    assert "it is cheap" in thread.root and thread.having("it is cheap") and not thread.having("cheep")
    assert "it is cheap" in await office.command("/moot search cheap")


async def test_editing_an_old_result_does_not_bring_it_back(office):
    thread = await office.debate(f"{TOPIC} --wait 1h")
    ts = await thread.say(ALEX, "RESULT: yes because it is cheep")
    await thread.say(KIM, "RESULT: no because of the licence")
    await office.slack.edit(GENERAL, ts, "RESULT: yes because it is cheap")
    await office.idle()
    assert "Decided by Kim: No" in thread.root


async def test_an_override_form_does_not_overwrite_a_decision_made_meanwhile(office):
    thread = await recommended(office, TOPIC)
    await thread.click(ALEX, "Override")
    await thread.say(KIM, "RESULT: no because of the licence")
    refused = await office.slack.submit(ALEX, {"decision": "Conditional", "reason": "After a trial."})
    assert "Kim decided “no” while this form was open" in str(refused.body["errors"])
    await office.idle()
    assert "Decided by Kim: No" in thread.root
    await office.slack.close_modal(ALEX)
    await thread.click(ALEX, "Override")
    await office.slack.submit(ALEX, {"decision": "Conditional", "reason": "After a trial."})
    await thread.root_shows("Decided by Alex")


async def test_nor_does_a_form_of_next_steps(office):
    thread = await decided(office, TOPIC)
    for user in (ALEX, KIM):
        await thread.click(user, "Next steps")
    await office.slack.submit(KIM, {"owner:0": SAM})
    refused = await office.slack.submit(ALEX, {"review": in_days(office, 9)})
    assert "Kim changed the next steps" in str(refused.body["errors"])
    assert (await office.runs())[0]["verdict"]["actions"][0]["owner"] == SAM


async def test_a_deciders_messages_say_what_became_of_the_question(office):
    thread = await office.debate(f"{TOPIC} --decider @Kim --wait 1h")
    await office.dm(KIM, "needs your decision")
    office.clock.advance(1900)
    await office.dm(KIM, "Reminder")
    office.clock.advance(1900)
    await office.dm(KIM, "a late result still counts")
    await thread.say(KIM, "RESULT: no")
    await office.idle()
    assert ["Decided by Kim: No" in visible(message) for message in office.slack.dms(KIM)] == [True, True]


async def test_a_result_whose_event_was_lost_is_found_before_the_run_stalls(office, monkeypatch):
    thread = await office.debate(f"{TOPIC} --decider @Kim --wait 1h")
    await office.idle()
    with monkeypatch.context() as patch:
        patch.setattr(office.slack.slack.delivery, "emit", lambda *_, **__: [])
        await thread.say(KIM, "RESULT: no")
    office.clock.advance(3700)
    await thread.root_shows("Decided by Kim")
    assert [run["status"] for run in await office.runs()] == ["completed"]


async def test_a_nudge_says_when_the_standup_has_closed(office):
    await office.command("/moot standup add daily --when daily 9:30 --participants @Sam --collect 1h")
    await office.command("/moot standup run daily")
    thread = await office.new_thread()
    await office.idle()
    office.clock.advance(1900)
    await office.dm(SAM, "waits for your update")
    await thread.say(SAM, "Load tests.")
    await thread.root_shows("Everyone has answered")
    office.clock.advance(60)
    await office.dm(SAM, "has your update")


async def test_reopen_goes_from_an_ending_once_the_thread_has_moved_on(office):
    thread = await office.debate(f"{TOPIC} --wait 1h")
    await thread.click(ALEX, "Stop")
    await thread.shows("Reopen to carry on")
    await office.idle()
    await thread.say(ALEX, "RESULT: no")
    await office.idle()
    assert [buttons(message) for message in thread.having("Stopped by Alex")] == [[]]


async def test_a_review_loses_its_buttons_when_the_decision_is_replaced(office):
    thread = await planned(office, review=in_days(office, 2))
    office.clock.advance(3 * DAY)
    await thread.shows("Time to review")
    await thread.say(ALEX, "RESULT: no")
    await thread.shows("up for review has been replaced")
    assert not thread.having("Time to review")


async def test_someone_who_has_left_a_private_channel_is_sent_nothing_more_about_it(office):
    thread = await office.debate(f"{TOPIC} --decider @Kim --wait 1h", channel=LEADS)
    await office.dm(KIM, "needs your decision")
    office.slack.remove_member(LEADS, KIM)
    office.clock.advance(1900)
    await office.idle()
    assert len(office.slack.dms(KIM)) == 1
    office.clock.advance(1900)
    await thread.shows("Stalled")
    await office.idle()
    assert office.slack.dms(KIM) == []


async def test_an_archived_channel_is_reported_once(office):
    office.hold("judge")
    thread = await office.debate(f"{TOPIC} --rounds 1 --round-timeout 1h")
    await thread.root_shows("weighing")
    office.slack.archive(GENERAL)
    office.release()
    await office.dm(ALEX, "is archived")
    await office.idle()
    assert len([*office.slack.dms(ALEX), *office.slack.ephemerals(ALEX)]) == 1


@pytest.mark.parametrize(
    "typed", ["clear all", "clear it all, please", "reset the context", "Delete everything!"]
)
async def test_clearing_the_context_in_more_words_clears_it(office, typed):
    await office.command("/moot context We sell a billing API.")
    assert "Cleared" in await office.command(f"/moot context {typed}")
    assert "has no context" in await office.command("/moot context show all")


async def test_a_context_that_may_be_a_command_changes_nothing(office):
    await office.command("/moot context Remove duplicates is what our product does for shops.")
    assert "nothing was changed" in await office.command("/moot context remove the second line")
    assert "Remove duplicates" in await office.command("/moot context")


@pytest.mark.parametrize(("panel", "left"), [("legal,skeptic,operator", 2), ("legal,skeptic", 3)])
async def test_a_standup_goes_on_without_a_persona_that_was_removed(office, panel, left):
    await office.command("/moot persona add legal cares about GDPR")
    await office.command(f"/moot standup add daily --when daily 9:30 --panelists {panel}", SAM)
    await office.command("/moot standup add layoffs --when daily 9:30 --judge legal", KIM, LEADS)
    said = await office.command("/moot persona remove legal")
    assert "standup `daily` named Legal" in said and "1 standup in other" in said and "layoffs" not in said
    await office.dm(SAM, "Your standup `daily` named Legal")
    await office.command("/moot standup run daily")
    await office.new_thread()
    assert len((await office.runs())[0]["panelists"]) == left


async def test_a_commands_answer_says_that_it_is_private(office):
    for line in ("/moot help", "/moot search beta", "/debate help", "/debate ? --rounds 99"):
        assert (await office.slack.command(ALEX, GENERAL, line)).body["response_type"] == "ephemeral"


@pytest.mark.parametrize("how", ["override", "follow-up"])
async def test_the_channel_shows_only_the_last_decision_as_made(office, how):
    thread = await decided(office, TOPIC)
    if how == "override":
        await thread.say(KIM, "RESULT: no")
    else:
        office.script = scripted(decision="no")
        await thread.click(KIM, "Reopen")
        await thread.shows("Recommended: No")
        await thread.click(KIM, "Accept")
    await office.idle()
    channel = "\n".join(map(visible, office.slack.messages(GENERAL)))
    assert "Decided by Kim: No" in channel and "Decided by Alex" not in channel
    assert "*Superseded.* Alex had decided: Yes" in channel


@pytest.mark.parametrize("has_pressed", [False, True])
async def test_only_pressing_confirm_confirms_a_proposal(office, has_pressed):
    thread = await recommended(office, TOPIC)
    await thread.say(SAM, "RESULT: no — I dislike elephants")
    await thread.shows("Sam proposes")
    await (thread.click(ALEX, "Confirm") if has_pressed else thread.say(ALEX, "RESULT: no — it costs more"))
    await office.idle()
    outcome = "Alex confirmed it." if has_pressed else "Alex then decided: No"
    assert outcome in await thread.shows("Sam proposed")
