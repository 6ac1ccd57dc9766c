import pytest

from bot.config.config import Limits
from tests.support.log import recommended
from tests.support.office import ALEX, GENERAL, LAUNCH, LEADS, SAM, TOPIC
from tests.support.shell import eventually

DAY = 86_400


async def test_moot_works_only_in_allowed_channels(office):
    await office.restart(allowed_channels=("leads", GENERAL))
    await office.command(f"/debate {TOPIC}", channel=LAUNCH)
    await office.told(ALEX, "not switched on in #launch")
    for line in ("search postgres", "context We sell tea.", "persona add legal cares"):
        assert "not switched on in #launch" in await office.command(f"/moot {line}", channel=LAUNCH)
    assert "/moot search" in await office.command("/moot help", channel=LAUNCH)
    assert not office.model.requests and "conversations.join" not in [c.method for c in office.slack.calls]
    for channel in (LEADS, GENERAL):
        await recommended(office, TOPIC, channel=channel)
        assert TOPIC in await office.command("/moot list", channel=channel)


@pytest.mark.parametrize(
    "cap", [{"run_tokens": 100}, {"run_usd": 0.00001}, {"day_tokens": 100}, {"day_usd": 0.00001}], ids=str
)
async def test_a_cap_ends_the_run_exhausted_and_names_itself(office, cap):
    await office.restart(limits=Limits(**cap))
    thread = await office.debate()
    assert f"limits.{next(iter(cap))}" in await thread.shows("Out of budget")
    assert [run["status"] for run in await office.runs()] == ["exhausted"] and len(office.model.requests) == 3


async def test_the_daily_cap_outlives_a_restart_and_lifts_the_next_day(office):
    await office.restart(limits=Limits(day_tokens=100))
    await (await office.debate()).shows("Out of budget")
    await office.restart()
    assert "daily cap of 100 tokens" in await office.command("/debate Again?", SAM)
    office.clock.advance(DAY)
    await office.debate("Again?", SAM)


async def test_a_person_runs_only_so_many_debates_at_once(office):
    await office.restart(limits=Limits(runs_per_person=2))
    first = await office.debate("First? --wait 1h")
    await office.debate("Second? --wait 1h")
    assert "You have 2 debates running" in await office.command("/debate Third?")
    await office.debate("Mine?", SAM)
    await first.click(ALEX, "Stop")
    await first.shows("Stopped")
    await office.debate("Third?")


async def test_a_transcript_is_erased_after_its_days_and_the_decision_stays(office):
    async def said():
        return [turn["text"] for turn in (await office.runs())[0]["turns"] if turn["text"]]

    await office.restart(retention_days=30)
    thread = await office.debate(f"{TOPIC} --wait 1h")
    await thread.say(SAM, "Our DBA is leaving.")
    await office.idle()
    await thread.say(ALEX, "RESULT: no — the quote was too high")
    await office.idle()
    office.clock.advance(29 * DAY)
    await office.restart()
    await office.idle()
    assert "Our DBA is leaving." in await said()
    office.clock.advance(2 * DAY)
    await eventually(said, is_true=False)
    assert "the quote was too high" in await office.command("/moot search quote")
