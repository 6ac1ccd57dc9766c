import asyncio
from datetime import datetime

import pytest

from handlers.playground.text import visible
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM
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


async def test_the_confirmation_shows_three_runs_in_the_authors_zone(office):
    said = await office.command("/moot standup add —name Daily —when “Mon, Wed & Fri at 10am”", SAM)
    assert "(America/New_York): Mon 7 Jan 2030, 10:00; Wed 9 Jan 2030, 10:00; Fri 11 Jan 2030, 10:00" in said
    assert "has a standup called `daily`" in await office.command(f"/moot standup add {DAILY}")
    assert "`daily` runs" in await office.command(f"/moot standup add {DAILY}", channel=LEADS)
    assert (await office.command("/moot standup list")).count("`daily` runs") == 1


async def test_what_is_unclear_is_refused_and_nothing_is_saved(office):
    refusals = {
        "--when sometimes": "weekdays 9:30",
        "--question Ship?": "Say when it runs",
        "--when daily 9:00 --tz Mars": "Mars",
        "--when daily 9:00 --participants Dana": "I can't tell who `Dana` is",
        "--when daily 9:00 --panelists skeptik,operator": "Did you mean `skeptic`?",
        "--when daily 9:00 --colect 5m": "Did you mean `--collect`?",
        "--when daily 9:00 --holidays Narnia": "Narnia",
    }
    for typed, fix in refusals.items():
        assert fix in await office.command(f"/moot standup add {typed}")
    assert "no standups" in await office.command("/moot standup list")


async def test_the_form_adds_and_edits(office):
    await office.command("/moot standup add")
    assert list((await office.slack.submit(ALEX, {"when": "soon"})).body["errors"]) == ["when"]
    await office.slack.submit(ALEX, {"participants": [SAM, KIM], "prompts": "What is new, if anything?"})
    await office.told(ALEX, "Next runs (Europe/Berlin): Mon 7 Jan 2030, 09:30")
    assert "Only" in await office.command("/moot standup edit", SAM)
    await office.command("/moot standup edit")
    await office.slack.submit(ALEX, {"question": "Ship today?"})
    await office.told(ALEX, "Question: Ship today?")
    thread = await next_one(office, 30 * MINUTE)
    assert "1. What is new, if anything?\n" in thread.root and "Waiting for Sam and Kim" in thread.root


async def test_the_form_shows_a_user_group_and_can_take_it_out(office):
    await office.command(f"/moot standup add {DAILY} --participants @team @Sam")
    for fields, is_kept in (({}, True), ({"groups": []}, False)):
        await office.command("/moot standup edit")
        [menu] = [one["element"] for one in office.slack.modal(ALEX)["blocks"] if one["block_id"] == "groups"]
        assert [one["text"]["text"] for one in menu["initial_options"]] == ["@team"]
        await office.slack.submit(ALEX, fields)
        assert ("<!subteam" in await office.command("/moot standup list")) == is_kept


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


async def test_digest_only_is_refused_with_what_would_leave_it_nothing_to_do(office):
    for flag, fix in {"--collect 0": "needs time for updates", "--decide-anyway": "decides nothing"}.items():
        assert fix in await office.command(f"/moot standup add {DAILY} --digest-only {flag}")
    await office.command("/moot standup add")
    await office.slack.submit(ALEX, {"digest-only": "yes"})
    await office.told(ALEX, "with no debate")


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


async def test_a_slot_fires_once_across_a_restart(office):
    await standup(office, "--collect 0")
    await office.restart()
    await office.idle()
    assert len(await office.runs()) == 1


async def test_after_downtime_only_a_slot_under_an_hour_late_runs(office):
    await office.command(f"/moot standup add {DAILY}")
    await office.stop()
    office.clock.advance(2 * DAY + 89 * MINUTE)
    await office.start()
    await office.dm(ALEX, "missed 2 runs, the last on Tue 08 Jan at 09:30")
    await office.new_thread()
    await office.stop()
    office.clock.advance(DAY + 2 * MINUTE)
    await office.start()
    await office.dm(ALEX, "missed its run on Thu 10 Jan")
    assert "Last: Thu 10 Jan 2030, 09:30, missed" in await office.command("/moot standup list")
    assert len(office.slack.messages(GENERAL)) == 1


async def test_an_open_standup_does_not_block_the_next(office):
    await standup(office, "--collect 3d")
    await next_one(office, DAY)
    assert [run["status"] for run in await office.runs()] == ["waiting", "waiting"]


async def test_pause_skip_run_and_remove(office):
    await office.command(f"/moot standup add {DAILY}")
    assert "Next runs (Europe/Berlin): Tue 8 Jan" in await office.command("/moot standup skip", SAM)
    assert ": Wed 9 Jan" in await office.command("/moot standup skip daily tomorrow", SAM)
    assert "Paused. Sam paused it." in await office.command("/moot standup pause daily", SAM)
    office.clock.advance(7 * DAY + HOUR)
    assert ": Tue 15 Jan" in await office.command("/moot standup resume", SAM)
    await office.idle()
    assert not await office.runs() and not office.slack.dms(ALEX)
    await office.command("/moot standup run", SAM)
    await office.new_thread()
    assert "is collecting updates now" in await office.command("/moot standup run")
    assert "Only" in await office.command("/moot standup remove daily", SAM)
    assert "Removed" in await office.command("/moot standup remove daily", KIM)


async def test_a_skip_can_be_taken_back_and_a_day_that_is_over_cannot_be_skipped(office):
    await office.command(f"/moot standup add {DAILY}")
    assert "skips no days" in await office.command("/moot standup unskip")
    await office.command("/moot standup skip 2030-01-07..2030-01-09")
    assert ": Tue 8 Jan 2030, 09:30; Thu 10" in await office.command(
        "/moot standup unskip daily tomorrow", SAM
    )
    assert ": Mon 7 Jan" in await office.command("/moot standup unskip", SAM)
    for typed in ("skip 2030-01-04", "edit --skip 2030-01-04"):
        assert "is in the past" in await office.command(f"/moot standup {typed}")
    said = await office.command("/moot standup skip 2030-01-12")
    assert "Nothing runs on 2030-01-12 anyway" in said and "Skipping" not in said
    said = await office.command("/moot standup edit --skip 2030-01-12, 2030-01-18..2030-01-20")
    assert "Skips: 2030-01-18 to 2030-01-20\nNothing runs on 2030-01-12 anyway" in said


async def test_a_standup_that_is_removed_reminds_nobody(office):
    thread = await standup(office)
    await office.command("/moot standup remove")
    await thread.root_shows("Its standup was removed")
    office.clock.advance(20 * MINUTE)
    await office.idle()
    assert not office.slack.dms(SAM)


async def test_its_owner_hands_a_standup_over(office):
    await office.command(f"/moot standup add {DAILY}")
    assert "Only" in await office.command("/moot standup edit --owner @Sam", SAM)
    assert "The owner is a person" in await office.command("/moot standup edit --owner dana")
    assert f"Owner: <@{SAM}>" in await office.command("/moot standup edit --owner @Sam")
    assert "Only" in await office.command("/moot standup remove")


async def test_away_has_help_and_a_countrys_holidays_point_to_its_regions(office):
    assert "until Friday" in await office.command("/moot away help")
    assert "`GB-ENG`" in await office.command(f"/moot standup add {DAILY} --holidays UK")
    assert "nationwide" not in await office.command("/moot standup edit --holidays GB-ENG")


async def test_someone_who_was_deactivated_is_not_waited_for(office):
    office.slack.slack.workspace.users[KIM].deactivated = True
    assert "Waiting for Alex and Sam." in (await standup(office)).root


async def test_an_archived_channel_pauses_its_standup_and_the_others_go_on(office):
    await office.command(f"/moot standup add {DAILY}", channel=LEADS)
    office.slack.archive(LEADS)
    await standup(office)
    assert "#leads is archived" in visible(await office.dm(ALEX, "Your standup `daily` is paused"))
    await next_one(office, DAY)
    assert [run["channel"] for run in await office.runs()].count(LEADS) == 1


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


async def test_a_channel_that_the_bot_was_removed_from_is_not_rejoined(office):
    await office.command(f"/moot standup add {DAILY}")
    office.slack.remove_member(GENERAL, office.slack.bot_user_id)
    office.clock.advance(30 * MINUTE)
    await office.dm(ALEX, "is paused. I was removed from #general")


async def test_a_day_just_past_is_not_taken_for_next_years(office):
    assert "1 to 300 days from today" in await office.command("/moot away 6 Jan")
