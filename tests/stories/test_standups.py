"""One run of a standup, from its updates to its digest and verdict."""

import asyncio
from datetime import datetime

import pytest

from handlers.playground.text import visible
from tests.support.office import ALEX, GENERAL, KIM, SAM
from tests.support.panel import amended, scripted, speaker, verdict

MINUTE, HOUR, DAY = 60, 3600, 86_400
MONDAY_9 = datetime.fromisoformat("2030-01-07T09:00+01:00").timestamp()
DAILY = "daily --when weekdays 9:30 --question Ship today? --options ship,hold"


@pytest.fixture(autouse=True)
def monday(office):
    office.clock.advance(MONDAY_9 - office.clock.now())


async def standup(office, flags="--participants @team", channel=GENERAL):
    await office.command(f"/moot standup add {DAILY} {flags}", channel=channel)
    return await next_one(office, 30 * MINUTE, channel)


async def quiet_minute(thread):
    await thread.root_shows("Everyone has answered")
    thread.office.clock.advance(MINUTE)


async def next_one(office, seconds, channel=GENERAL):
    before = {message["ts"] for message in office.slack.messages(channel)}
    office.clock.advance(seconds)
    thread = await office.new_thread(channel, before)
    await office.idle()
    return thread


async def test_it_closes_early_and_posts_only_the_result(office):
    thread = await standup(office)
    await thread.say(ALEX, "Merged the billing fix. No blockers.")
    await thread.say(SAM, "1. Load tests\n2. The report\n3. Staging is down")
    await thread.root_shows("Waiting for Kim")
    await thread.say(KIM, "Release notes. I'm blocked on Sam's report.")
    await quiet_minute(thread)
    said = await thread.verdict()
    await office.idle()

    assert len(thread.messages) == 5 and not thread.speakers
    assert "• *Alex*: Merged the billing fix. No blockers." in said
    assert "*Blockers*\n• *Sam*: Staging is down (new)\n• *Kim*: I'm blocked on Sam's report. (new)" in said
    assert "Staging is down" in office.prompts("skeptic")[0]
    await thread.click(SAM, "Show debate")
    assert visible(office.slack.modal(SAM)).count("Skeptic speaks") == 2
    await thread.click(SAM, "Accept")
    await thread.root_shows("Decided by Sam: ship")


async def test_a_second_message_within_a_minute_is_in_the_digest_and_blockers_lead_it(office):
    thread = await standup(office, "--participants @Sam")
    for text in ("Load tests.", "I'm blocked on staging."):
        await thread.say(SAM, text)
        await office.idle()
        office.clock.advance(40)
    await office.restart()
    await office.idle()
    assert {speaker(request) for request in office.model.requests} == {"triage"}
    office.clock.advance(20)
    digest = "*Blockers*\n• *Sam*: I'm blocked on staging. (new)\n*Updates*\n• *Sam*: Load tests. / I'm"
    assert digest in await thread.verdict()


async def test_a_person_who_posts_through_another_app_is_heard_and_its_bot_is_not(office):
    thread = await standup(office, "--participants @Sam")
    await office.slack.bot_say("B0APP", "App", GENERAL, "Build 7 passed.", thread.ts, user="U0APP")
    await office.slack.bot_say("B0APP", "App", GENERAL, "Load tests.", thread.ts, user=SAM)
    await quiet_minute(thread)
    said = await thread.verdict()
    assert "*Sam*: Load tests." in said and "*App*:" not in said
    await office.slack.bot_say("B0APP", "App", GENERAL, "RESULT: hold", thread.ts, user=SAM)
    await thread.shows("Confirm")
    assert not thread.having("Decided by")


async def test_digest_only_posts_the_updates_and_holds_no_debate(office):
    thread = await standup(office, "--participants @Sam @Kim --digest-only")
    assert "It posts a digest, with no debate." in await office.command("/moot standup list")
    update = await thread.say(SAM, "Load tests.")
    await office.idle()
    office.clock.advance(30 * MINUTE)
    assert "*Absent:* Kim" in await thread.shows("*Sam*: Load tests.")
    await thread.root_shows("1 update in the thread")
    await thread.say(KIM, "Release notes.")
    await thread.say(SAM, "RESULT: hold")
    await thread.shows("*Kim* (late)")
    await thread.root_shows("2 updates in the thread")
    office.clock.advance(MINUTE)
    await office.idle()
    assert len(thread.having("")) == 1 and "Ship today?" not in thread.root
    assert {speaker(request) for request in office.model.requests} == {"triage", "blockers"}
    [run] = await office.runs()
    assert (run["status"], run["verdict"]) == ("completed", None)

    await thread.say(KIM, "@Moot debate")
    await office.told(KIM, "This standup has no question")
    await thread.say(KIM, "@Moot debate Do the notes wait?")
    await thread.verdict()
    assert "Load tests." in office.prompts("skeptic")[0] and thread.having("*Kim* (late)")
    await office.slack.delete(GENERAL, update)
    await office.until(lambda: not thread.having("*Sam*: Load tests."))


async def test_a_stopped_digest_offers_no_debate(office):
    thread = await standup(office, "--digest-only")
    await office.slack.click(KIM, GENERAL, thread.ts, "Stop")
    assert "Reopen" not in await thread.shows("Stopped by Kim")


async def test_show_debate_posts_the_turns(office):
    thread = await standup(office, "--participants @Sam --show-debate")
    await thread.say(SAM, "Load tests.")
    await quiet_minute(thread)
    await thread.verdict()
    assert len(thread.speakers) == 6 and not thread.having("Answering")


async def test_those_who_have_not_answered_are_reminded_once_unless_away(office):
    assert "2030-01-07 to 2030-01-08" in await office.command("/moot away until tomorrow", KIM)
    thread = await standup(office)
    await thread.say(ALEX, "Billing.")
    office.clock.advance(16 * MINUTE)
    await office.dm(SAM, "waits for your update")
    await office.restart()
    office.clock.advance(15 * MINUTE)
    assert "*Absent:* Sam  ·  *Away:* Kim" in await thread.verdict()
    assert [len(office.slack.dms(user)) for user in (ALEX, SAM, KIM)] == [0, 1, 0]


async def test_saying_away_during_the_window_closes_it(office):
    thread = await standup(office, "--participants @Sam @Kim")
    await thread.say(SAM, "Load tests.")
    await office.command("/moot away", KIM)
    await quiet_minute(thread)
    assert "*Away:* Kim" in await thread.verdict()


async def test_with_no_participants_it_waits_out_the_window_and_reminds_nobody(office):
    thread = await standup(office, "")
    for user in (ALEX, SAM, KIM):
        await thread.say(user, "Tests.")
    office.clock.advance(29 * MINUTE)
    await office.idle()
    assert {speaker(request) for request in office.model.requests} == {"triage"}
    office.clock.advance(MINUTE)
    await thread.verdict()
    assert not office.slack.dms(SAM)


async def test_late_updates_edits_and_deletions_amend_the_digest_without_a_post(office):
    thread = await standup(office)
    first = await thread.say(ALEX, "Billing.")
    office.clock.advance(30 * MINUTE)
    await thread.verdict()
    await office.idle()
    posts = len(thread.messages)
    late = await thread.say(SAM, "Sorry! Stuck on the VPN.")
    assert "*Sam* (late)" in await thread.shows("*Sam*: Stuck on the VPN.")
    await office.slack.edit(GENERAL, first, "Billing and tax.")
    await thread.shows("Billing and tax.")
    await office.slack.delete(GENERAL, late)
    await office.until(lambda: not thread.having("VPN"))
    assert len(thread.messages) == posts and len(office.prompts("judge")) == 1


async def test_the_judge_cannot_attribute_anything_to_anyone(office):
    panel = scripted()

    async def script(request):
        if speaker(request) != "judge":
            return await panel(request)
        return verdict(
            "hold",
            reasoning="Kim said the build is red. Staging cannot be reached.",
            dissent=["Sam wants to ship."],
            names=[{"name": "Kim", "is": "a person"}],
            actions=[{"text": "Restore access.", "owner": "Sam"}, {"text": "Fix it.", "owner": "Dana"}],
        )

    office.script = script
    thread = await standup(office, "--participants @Sam")
    await thread.say(SAM, "Tests laufen. Der Zugang fehlt noch.")
    await quiet_minute(thread)
    said = await thread.verdict()
    assert "*Blockers*\n• *Sam*: Der Zugang fehlt noch. (new)" in said and "Staging cannot be reached" in said
    assert "build is red" not in said and "wants to ship" not in said
    assert f"• Restore access. — <@{SAM}>\n• Fix it.\n" in said


@pytest.mark.parametrize(
    ("reasoning", "name"),
    [
        ("Datadog reports a 40% error rate.", "Datadog"),
        ("Legal confirmed that @types/node is allowed.", "Legal"),
        ("Sam, the deploy tool, is down.", "Sam"),
    ],
)
async def test_but_what_is_no_person_may_be_quoted(office, reasoning, name):
    ruling = {"reasoning": reasoning, "names": [{"name": name, "is": "something else"}]}
    office.script = amended(lambda who, request: ruling if who == "judge" else None)
    thread = await standup(office, "--participants @Sam")
    await thread.say(SAM, "Load tests.")
    await quiet_minute(thread)
    await thread.verdict()
    [run] = await office.runs()
    assert run["verdict"]["reasoning"] == reasoning


async def test_the_next_one_opens_with_the_last_decision_and_open_steps(office):
    first = await standup(office, "--participants @Sam")
    await first.say(SAM, "Load tests.")
    await quiet_minute(first)
    await first.click(SAM, "Next steps")
    await office.slack.submit(SAM, {"done": ["0"], "step": "Fix staging.", "owner": KIM})
    await first.say(SAM, "RESULT: hold — staging is down")
    await first.shows("Decided by Sam")
    await office.idle()
    await first.click(SAM, "Next steps")
    await office.slack.submit(SAM, {"step": "Tell support.", "owner": SAM})
    second = await next_one(office, DAY)
    assert "*hold* (decided by Sam) — staging is down" in second.root
    assert "• Tell support. — Sam" in second.root and "Write the plan" not in second.root


async def test_nobody_replied_is_one_quiet_line_and_no_model_call(office):
    thread = await standup(office, "")
    office.clock.advance(30 * MINUTE)
    await office.until(lambda: thread.root == "Standup: daily. Nobody replied.")
    assert len(thread.messages) == 1 and not office.model.requests
    assert (await office.runs())[0]["status"] == "no-op"


@pytest.mark.parametrize("flags", ["--decide-anyway", "--collect 0"])
async def test_it_can_decide_without_updates(office, flags):
    thread = await standup(office, flags)
    office.clock.advance(30 * MINUTE)
    assert "Updates" not in await thread.verdict()


async def test_empty_entries_break_nothing(office):
    thread = await standup(office, "--participants @Sam @Kim")
    await office.slack.say(SAM, GENERAL, "", thread.ts, files={"empty.txt": b""})
    await thread.say(KIM, "```\n```\n\u200b*")
    office.clock.advance(30 * MINUTE)
    assert "*Sam*" in await thread.verdict()


async def test_someone_who_was_deactivated_is_not_waited_for(office):
    office.slack.slack.workspace.users[KIM].deactivated = True
    assert "Waiting for Alex and Sam." in (await standup(office)).root


async def test_a_wave_is_no_update_and_close_now_twice_closes_once(office):
    thread = await standup(office, "--decide-anyway")
    await thread.say(SAM, ":wave:")
    office.hold("skeptic")
    root = thread.messages[0]["ts"]
    await asyncio.gather(*(office.slack.click(user, GENERAL, root, "Close now") for user in (SAM, KIM)))
    office.release()
    said = await thread.verdict()
    assert "Updates" not in said and "9 calls" in await thread.window(SAM, "Details")


async def test_an_objection_to_the_result_is_not_a_late_update(office):
    thread = await standup(office, "--decide-anyway")
    office.clock.advance(30 * MINUTE)
    await thread.verdict()
    await thread.say(KIM, "I disagree. Payments are failing.")
    await thread.shows("Answering Kim")
