import asyncio
import time

from tests.support.clock import SkippingClock
from tests.support.office import GENERAL, Office
from tests.support.site import remotely

ADD = ("standup", "add", "--name", "daily", "--channel", "#general", "--when", "weekdays 9:30")
BERLIN = ("--tz", "Europe/Berlin")


async def preview(moot, when, *words):
    return (await moot.run("standup", "preview", when, *words, "--json")).json


async def test_preview_keeps_wall_time_and_weekdays_across_a_clock_change_and_holidays(moot):
    times = await preview(
        moot, "weekdays 9:30", *BERLIN, "--from", "2027-03-25", "--count", "2", "--holidays", "DE-BE"
    )
    assert times == ["2027-03-25T09:30:00+01:00", "2027-03-30T09:30:00+02:00"]
    times = await preview(moot, "0 0 * * *", "--tz", "UTC", "--from", "2020-02-28", "--count", "2")
    assert times == ["2020-02-28T00:00:00+00:00", "2020-02-29T00:00:00+00:00"]
    refused = await moot.run("standup", "preview", "sometimes", *BERLIN, "--json")
    assert (refused.code, refused.out) == (2, "") and "weekdays 9:30" in refused.err


async def test_a_standup_is_kept_without_a_server(moot):
    added = (await moot.run(*ADD, *BERLIN, "--rounds", "1", "--show-debate", "--json")).json
    assert (len(added["next"]), added["flags"], added["show_debate"]) == (3, {"rounds": "1"}, True)
    edited = (
        await moot.run("standup", "edit", "daily", "--rounds", "none", "--no-show-debate", "--json")
    ).json
    assert edited == added | {"flags": {}, "show_debate": False}
    assert (await moot.run("standup", "edit", "daily", "--quiet", "--json")).json["flags"] == {"quiet": "yes"}
    assert (await moot.run("standup", "skip", "daily", "--json")).json["next"][0] != added["next"][0]
    assert "moot serve" in (await moot.run("standup", "run", "daily")).err
    assert "Did you mean `daily`?" in (await moot.run("standup", "pause", "dayly")).err
    await moot.run("standup", "remove", "daily")
    assert (await moot.run("standup", "list", "--json")).json == {"standups": []}


async def test_a_running_server_takes_up_what_the_command_line_starts(moot):
    office = await Office(moot.folder).open()
    try:
        await moot.run(*ADD, *BERLIN, "--collect", "0")
        assert (await moot.run("standup", "run", "daily")).code == 0
        await (await office.new_thread()).verdict()
        [listed] = (await moot.run("standup", "list", "--json")).json["standups"]
        assert (listed["channel"], listed["recent"][0]["outcome"]) == (GENERAL, "completed")
    finally:
        await office.close()


async def test_standups_and_decisions_work_against_a_remote_server(moot):
    # The command with no server lists the next runs by the real clock.
    office = await Office(moot.folder, clock=SkippingClock(time.time())).open()
    try:
        remote = remotely(office)
        added = (await moot.run(*ADD, *BERLIN, "--collect", "0", "--show-debate", "--json", **remote)).json
        assert (added["collect"], added["show_debate"]) == (0, True)
        edited = (await moot.run("standup", "edit", "daily", "--no-quiet", "--json", **remote)).json
        assert edited["flags"] == {"quiet": "no"}
        assert (await moot.run("standup", "skip", "daily", "--json", **remote)).json["skip"]
        assert "Started `daily`" in (await moot.run("standup", "run", "daily", **remote)).out
        await (await office.new_thread()).verdict()
        await office.idle()
        for words in (("standup", "list"), ("decisions", "search", "matters"), ("decisions", "export")):
            here, there = await asyncio.gather(moot.run(*words), moot.run(*words, **remote))
            assert here == there and "matters" in there.out
    finally:
        await office.close()
