from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.discussion.blockers.updates import reworded
from bot.eventlog import snapshot
from bot.standups import registry
from handlers.playground.text import visible
from storage import posts, runs
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM
from tests.support.panel import amended

MINUTE, HOUR, DAY = 60, 3600, 86_400
MONDAY = datetime.fromisoformat("2030-01-07T00:00+01:00").timestamp()
ASKED = "waits for your update"


@pytest.fixture(autouse=True)
def monday_at_nine(office):
    office.clock.advance(MONDAY + 9 * HOUR - office.clock.now())


async def go_to(office, at):
    office.clock.advance(max(at - office.clock.now(), 0))
    await office.idle()
    await office.idle()


DAILY = "daily · #general · Mon 7 Jan"


async def add(office, flags):
    return await office.command(
        f"/moot standup add daily --when weekdays 9:30 --question Ship today? {flags}"
    )


async def day(office, number, updates):
    """Runs the standup of this weekday, counted from 0, and returns its thread."""
    before = {message["ts"] for message in office.slack.messages(GENERAL)}
    office.clock.advance(MONDAY + number * DAY + 9.5 * HOUR - office.clock.now())
    for user, text in updates.items():
        await office.dm(user, ASKED)
        await office.write(user, text)
    await office.idle()
    office.clock.advance(31 * MINUTE)
    thread = await office.new_thread(GENERAL, before)
    await office.idle()
    return thread


async def test_each_is_asked_in_private_and_the_channel_gets_one_digest(office):
    assert "the channel gets one digest" in await add(office, "--participants @team --dm")
    office.clock.advance(30 * MINUTE)
    assert "3. Is anything blocking you?" in visible(await office.dm(SAM, ASKED))
    await office.write(SAM, "Load tests. I am stuck on the VPN.")
    await office.answer(KIM, ASKED, why="Release notes.", **{"text:2": "Staging is down"})
    await office.press(ALEX, ASKED, "I’m away")
    await office.idle()
    assert not office.slack.messages(GENERAL)
    office.clock.advance(MINUTE)
    thread = await office.new_thread()
    assert "*Blockers*\n• *Sam*: I am stuck on the VPN. (new)\n• *Kim*: Staging is down (new)" in thread.root
    kim = "_What have you done since last time?_ Release notes. / _Is anything blocking you?_ Staging is down"
    assert f"• *Kim*: {kim}" in thread.root and "*Away:* Alex" in thread.root
    assert "Standup: daily — Ship today?" in await office.command("/moot list")
    assert "Updates" not in await thread.verdict() and len(office.slack.messages(GENERAL)) == 1
    assert "Kim, on “Is anything blocking you?”" in office.prompts("skeptic")[0]
    assert "<background>This is a standup" in office.prompts("skeptic")[0]
    [run] = await office.runs()
    assert {fact["source"]["kind"] for fact in run["facts"]} == {"person"}
    assert [(one["person"], one["text"]) for one in run["blockers"]][1] == (KIM, "Staging is down")


async def test_a_crowd_shares_one_key_to_the_questions_and_one_fold_for_its_requests(office, monkeypatch):
    people = [f"U0P{number:02}" for number in range(16)]
    for user in people:
        office.slack.add_user(user, user)
        office.slack.invite(GENERAL, user)
    await add(office, f"--participants {' '.join(people)} --dm --digest-only --prompts Done?|Stuck?")
    await go_to(office, MONDAY + 9.5 * HOUR)
    for user in people:
        await office.answer(user, ASKED, why="Docs. " * 99, knows="No")
    await office.idle()
    folds, begin = [], snapshot.begin
    monkeypatch.setattr(snapshot, "begin", lambda *given: folds.append(1) or begin(*given))
    await go_to(office, office.clock.now() + 2 * MINUTE)
    digest = visible(office.slack.messages(GENERAL)[0])
    assert "*Updates*\n(1) _Done?_ (2) _Stuck?_\n• *U0P00*: (1) Docs." in digest
    assert digest.count("… / (2) No") == len(people)
    assert all("has your update" in visible(office.slack.dms(user)[0]) for user in people)
    folds.clear()
    await office.runtime.log.db.write(
        lambda db: posts.redraw(
            db, runs.thread_at(db, GENERAL, office.slack.messages(GENERAL)[0]["ts"]), ["request"]
        )
    )
    office.process.server.outbox.wake()
    await office.idle()
    assert len(folds) == 1


async def test_blockers_carry_over_with_their_age_until_they_are_cleared(office):
    await add(office, "--participants @team --dm --digest-only")
    await day(office, 0, {SAM: "I am stuck on the VPN.", KIM: "Staging is down.", ALEX: "Blocked by legal."})
    tuesday = await day(office, 1, {SAM: "Still stuck on that VPN.", KIM: "Wrote docs."})
    assert "• *Sam*: I am stuck on the VPN. (1 day)" in tuesday.root and "that VPN. (" not in tuesday.root
    assert "• *Kim*: Staging is down. (1 day)" in tuesday.root
    assert "Kim:" not in await tuesday.window(ALEX, "Clear a blocker")
    await office.slack.submit(ALEX)
    await office.until(lambda: "legal" not in tuesday.root)
    wednesday = await day(office, 2, {KIM: "Staging is solved."})
    assert "*Blockers*\n• *Sam*: I am stuck on the VPN. (2 days)\n*Updates*" in wednesday.root
    [still] = (await office.runs())[-1]["blockers"]
    assert still["since"].startswith("2030-01-07")

    await office.slack.delete(*written(office, "I am stuck"))
    await wednesday.root_shows("• *Sam*: Still stuck on that VPN. (2 days)")
    await office.slack.delete(*written(office, "Still"))
    await office.until(lambda: "VPN" not in tuesday.root + wednesday.root)


def written(office, start):
    return next((one["channel"], one["ts"]) for one in office.slack.dms(SAM) if one["text"].startswith(start))


async def open_blockers(office):
    await office.idle()
    return [one["text"] for one in (await office.runs())[-1]["blockers"]]


async def clear_the_blocker(office, thread):
    await thread.window(SAM, "Clear a blocker")
    await office.slack.submit(SAM)
    await office.until(lambda: "*Blockers*" not in thread.root)


@pytest.mark.parametrize("days", [1, 2])
async def test_a_cleared_blocker_stays_cleared_when_its_update_is_reworded(office, days):
    await add(office, "--participants @Sam --dm --digest-only")
    thread = await day(office, 0, {SAM: "Wrote dcos. I am stuck on the VPN"})
    if days == 2:
        thread = await day(office, 1, {SAM: "Load tests."})
    await clear_the_blocker(office, thread)
    edited = "Wrote the docs. Staging is down. No VPN access, so I am blocked."
    await office.slack.edit(*written(office, "Wrote"), edited)
    await thread.root_shows("Staging is down. (")
    assert await open_blockers(office) == ["Staging is down."]
    await day(office, 2, {SAM: "Reviews."})
    assert await open_blockers(office) == ["Staging is down."]


@pytest.mark.parametrize(
    ("after", "new"),
    [
        ("Docs. I am stuck on teh VPN.", "I am stuck on teh VPN."),
        ("Docs.\n- Waiting for VPN access", "Waiting for VPN access"),
        ("Docs. The build is broken.", None),
        ("Docs. I am stuck on the VPN. I am stuck on the DNS.", None),
    ],
)
def test_only_a_like_sentence_in_its_place_is_a_rewording(after, new):
    assert reworded("Docs. I am stuck on the VPN.", after).get("I am stuck on the VPN.") == new


async def test_so_does_one_that_a_later_update_cleared(office):
    await add(office, "--participants @Sam --dm --digest-only")
    await day(office, 0, {SAM: "Wrote dcos. I am stuck on the VPN."})
    await day(office, 1, {SAM: "The VPN is solved."})
    await day(office, 2, {SAM: "Reviews."})
    await office.slack.edit(*written(office, "Wrote"), "Wrote docs. I am stuck on the VPN.")
    await office.idle()
    assert [len(run["blockers"]) for run in await office.runs()] == [1, 0, 0]


@pytest.mark.parametrize(
    ("again", "answer"),
    [
        ("Still blocked.", {}),
        ("I am stuck on the VPN.", {"state": "unknown"}),
        ("Stuck as before. Blocked until IT answers.", {"state": "still", "S1": "same", "S2": "same"}),
    ],
)
async def test_a_repeated_blocker_is_listed_once_with_its_subject_and_cleared_once(office, again, answer):
    office.script = amended(lambda kind, request: answer if kind == "earlier_blocker" else None)
    await add(office, "--participants @Sam --dm --digest-only")
    await day(office, 0, {SAM: "I am stuck on the VPN. Wrote docs. I am stuck on the VPN!"})
    assert await open_blockers(office) == ["I am stuck on the VPN."]
    tuesday = await day(office, 1, {SAM: again})
    assert "*Blockers*\n• *Sam*: I am stuck on the VPN. (1 day)\n*Updates*" in tuesday.root
    await clear_the_blocker(office, tuesday)
    await office.slack.edit(*written(office, "I am stuck"), "I am stuck on the VPN. Wrote more docs.")
    assert await open_blockers(office) == []


async def test_a_blocker_stays_in_its_channel_when_the_standup_moves(office):
    await add(office, "--participants @Kim --dm --digest-only")
    await day(office, 0, {KIM: "Staging is down."})
    await office.runtime.log.write(
        lambda tx: registry.edit(tx, office.config, registry.find(tx, "daily"), {"move-to": LEADS})
    )
    await go_to(office, MONDAY + DAY + 9.6 * HOUR)
    assert [len(run["blockers"]) for run in await office.runs()] == [1, 0]


async def test_a_late_update_and_an_edit_amend_the_blockers_and_start_no_debate(office):
    await add(office, "--participants @team --dm")
    thread = await day(office, 0, {SAM: "Load tests."})
    await thread.verdict()
    turns = len(office.prompts("skeptic"))
    late = await office.write(KIM, "Sorry. Staging is down.")
    await office.press(KIM, "What is that message for?", DAILY)
    await thread.root_shows("• *Kim*: Staging is down. (new)")
    await office.slack.edit(office.slack.dms(KIM)[0]["channel"], late, "Sorry. I am stuck on the VPN.")
    await thread.root_shows("• *Kim*: I am stuck on the VPN. (new)")
    office.clock.advance(MINUTE)
    await office.idle()
    assert "Staging" not in thread.root and len(office.prompts("skeptic")) == turns


@pytest.mark.parametrize("flags", ["", "--digest-only"])
async def test_whoever_answered_in_time_can_add_to_the_digest(office, flags):
    await add(office, f"--participants @Sam @Kim --dm {flags}")
    thread = await day(office, 0, {SAM: "Load tests.", KIM: "Wrote docs."})
    turns = len(office.prompts("skeptic"))
    await office.write(SAM, "I am stuck on the VPN.")
    await office.dm(SAM, "What is that message for?")
    assert "VPN" not in thread.root
    await office.press(SAM, "What is that message for?", DAILY)
    await thread.root_shows("• *Sam*: I am stuck on the VPN. (new)")

    office.clock.advance(3 * HOUR)
    await office.write(KIM, "our queue decisions")
    await office.write(KIM, "Staging is down.", office.slack.dms(KIM)[0]["ts"])
    await thread.root_shows("• *Kim*: Staging is down. (new)")
    await office.idle()
    assert "Load tests." in thread.root and "Wrote docs." in thread.root and "queue" not in thread.root
    assert len(office.prompts("skeptic")) == turns


@pytest.mark.parametrize(
    ("first", "more", "other"),
    [
        ("Load tests.", "Forgot: I am stuck on the VPN, can someone help?", False),
        ("pass", "Actually I am stuck on the VPN.", False),
        ("Load tests.", "I am stuck on the VPN.", True),
    ],
)
async def test_just_after_the_digest_the_standup_is_offered_for_what_may_add_to_it(
    office, first, more, other
):
    await add(office, "--participants @Sam @Kim --dm --digest-only")
    thread = await day(office, 0, {SAM: first, KIM: "Wrote docs."})
    if other:
        await office.debate("Hire a DBA? --ask @Sam @Kim --wait 10m")
        await office.dm(SAM, "Hire a DBA?")
    await office.write(SAM, more)
    await office.press(SAM, "Or was that for" if more.endswith("?") else "What is that", DAILY)
    await thread.root_shows(f"• *Sam*: {more} (new)")


async def test_thanks_or_a_pass_under_the_closed_request_stay_out_of_the_digest(office):
    await add(office, "--participants @Sam --dm --digest-only")
    thread = await day(office, 0, {SAM: "Load tests."})
    digest = thread.root
    for text in ("thanks", "👍", "pass"):
        await office.write(SAM, text, office.slack.dms(SAM)[0]["ts"])
    await office.idle()
    assert sum("I did not take that" in visible(one) for one in office.slack.dms(SAM)) == 3
    assert thread.root == digest and not office.prompts("ask")


async def test_with_no_model_the_updates_are_shown_and_nothing_is_guessed(office):
    office.script = amended(lambda name, request: error(401, "Bad key."))
    await add(office, "--participants @Sam --dm --digest-only")
    await go_to(office, MONDAY + 9.5 * HOUR)
    await office.write(SAM, "I am blocked by the VPN.")
    await office.press(SAM, "No model could read it", "It is my update")
    await office.idle()
    office.clock.advance(MINUTE)
    thread = await office.new_thread()
    assert "• *Sam*: I am blocked by the VPN." in thread.root and "*Blockers*" not in thread.root
    assert "No model answered" in thread.root


async def test_an_answer_to_the_reminder_of_a_thread_standup_is_an_update(office):
    await add(office, "--participants @Sam --digest-only")
    office.clock.advance(30 * MINUTE)
    thread = await office.new_thread()
    await office.idle()
    office.clock.advance(16 * MINUTE)
    await office.dm(SAM, ASKED)
    await office.write(SAM, "Load tests.")
    await thread.root_shows("Everyone has answered")
    office.clock.advance(MINUTE)
    await thread.shows("*Sam*: Load tests.")


async def test_a_local_standup_that_is_skipped_or_changed_ahead_of_its_time_follows(office):
    said = await add(office, "--participants @Alex @Sam --local --digest-only")
    assert "Next runs (local time): Mon 7 Jan 2030, 09:30; Tue" in said
    await office.idle()
    assert "(local time): Tue 8 Jan" in await office.command("/moot standup skip")
    await go_to(office, MONDAY + 23 * HOUR)
    await office.command("/moot standup edit --prompts What is new?")
    assert not (office.slack.dms(ALEX) or office.slack.messages(GENERAL))
    await go_to(office, MONDAY + DAY + 9.5 * HOUR)
    await office.dm(ALEX, "1. What is new?")
    assert len(office.slack.dms(ALEX)) == 1 and not office.slack.dms(SAM)


async def test_private_standups_need_participants_and_take_no_ask(office):
    assert "needs `--participants`" in await add(office, "--dm")
    assert "add `--dm`" in await add(office, "--ask @Sam")
    await office.command("/moot standup add")
    await office.slack.submit(ALEX, {"participants": [SAM], "local": "yes"})
    await office.told(ALEX, "in their own zone")


@pytest.mark.slow
async def test_a_week_in_three_zones_asks_each_once_a_day_on_time_and_loses_no_answer(office):
    """With Slack's limits on, and a restart each day during which a third of one zone answers."""
    zones = ("Asia/Tokyo", "Europe/Berlin", "America/Los_Angeles")
    people = {f"U0P{n:02}": zones[n % 3] for n in range(25)}
    for user, zone in people.items():
        office.slack.add_user(user, f"Person {user[-2:]}", tz=zone)
        office.slack.invite(GENERAL, user)
    office.clock.advance(3 * DAY + 12 * HOUR + 3 * DAY - 2 * HOUR)
    await add(office, f"--participants {' '.join(people)} --local --digest-only --collect 2h")

    for number in range(14, 19):
        for index, zone in enumerate(zones):
            due = datetime(2030, 1, number, 9, 30, tzinfo=ZoneInfo(zone)).timestamp()
            await go_to(office, due - MINUTE)
            await go_to(office, due)
            here = [user for user in people if people[user] == zone]
            for user in here:
                [ts] = [float(m["ts"]) for m in office.slack.dms(user) if "metadata" in m][number - 14 :]
                assert due <= ts < due + 2 * MINUTE
            for user in here[3:]:
                await office.write(user, f"Work of {user} on the {number}th.")
            if index == number % 3:
                await office.stop()
            for user in here[:3]:
                await office.write(user, f"Work of {user} on the {number}th.")
            if index == number % 3:
                await office.start()
            await office.idle()
        await go_to(office, office.clock.now() + 2 * MINUTE)
        digest = visible(office.slack.messages(GENERAL)[-1])
        assert not [user for user in people if f"Work of {user} on the {number}th." not in digest], digest
    assert sum("bot_id" in message for message in office.slack.messages(GENERAL)) == 5
    assert not [call for call in office.slack.calls if call.error]
