"""Setting a standup up, changing it, and when it runs."""

from handlers.playground.text import visible
from tests.stories.test_standups import DAILY, DAY, HOUR, MINUTE, monday, next_one, standup  # noqa: F401
from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM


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


async def test_digest_only_is_refused_with_what_would_leave_it_nothing_to_do(office):
    for flag, fix in {"--collect 0": "needs time for updates", "--decide-anyway": "decides nothing"}.items():
        assert fix in await office.command(f"/moot standup add {DAILY} --digest-only {flag}")
    await office.command("/moot standup add")
    await office.slack.submit(ALEX, {"digest-only": "yes"})
    await office.told(ALEX, "with no debate")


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


async def test_an_archived_channel_pauses_its_standup_and_the_others_go_on(office):
    await office.command(f"/moot standup add {DAILY}", channel=LEADS)
    office.slack.archive(LEADS)
    await standup(office)
    assert "#leads is archived" in visible(await office.dm(ALEX, "Your standup `daily` is paused"))
    await next_one(office, DAY)
    assert [run["channel"] for run in await office.runs()].count(LEADS) == 1


async def test_a_channel_that_the_bot_was_removed_from_is_not_rejoined(office):
    await office.command(f"/moot standup add {DAILY}")
    office.slack.remove_member(GENERAL, office.slack.bot_user_id)
    office.clock.advance(30 * MINUTE)
    await office.dm(ALEX, "is paused. I was removed from #general")


async def test_a_day_just_past_is_not_taken_for_next_years(office):
    assert "1 to 300 days from today" in await office.command("/moot away 6 Jan")
