import pytest

from tests.support.office import ALEX, GENERAL, KIM, LEADS, SAM, TOPIC
from tests.support.panel import scripted

MINUTE, DAY = 60, 86_400


@pytest.fixture
async def floor(office):
    thread = await office.debate(f"{TOPIC} --wait 10m")
    await thread.shows("The floor is open* until")
    await office.idle()
    return thread


@pytest.fixture
async def advised(office):
    thread = await office.debate(f"{TOPIC} --decider @Sam --wait 1h")
    await office.dm(SAM, "needs your decision")
    await office.idle()
    return thread


async def test_the_floor_says_where_the_panel_stands_and_the_judge_sees_the_votes(office, floor):
    said = await floor.shows("The floor is open")
    assert "Where the panel stands" in said and "What can you tell Skeptic?" in said
    await floor.click(SAM, "Vote: Yes")
    await floor.click(SAM, "Vote: No")
    await floor.click(KIM, "Vote: Yes")
    await floor.say(SAM, "We have no DBA.")
    await floor.shows("Answering Sam")
    await office.restart()
    assert not office.prompts("judge")
    office.clock.advance(10 * MINUTE)

    said = await floor.verdict()
    assert "no (1): Sam" in office.prompts("judge")[0]
    assert "*People:* No 1 (Sam)" in said and "Sam dissents." in said and "Vote: No" in said
    [run] = await office.runs()
    assert run["verdict"]["tally"] == {"yes": 3}
    assert run["verdict"]["people_dissent"] == [{"by": SAM, "name": "Sam", "option": "no"}]
    await floor.shows("The floor is closed")


async def test_decide_now_ends_the_wait(floor):
    await floor.click(ALEX, "Decide now")
    assert "Yes" in await floor.verdict()


async def test_a_result_ends_the_wait(office, floor):
    await floor.say(ALEX, "RESULT: no")
    await floor.shows("The floor is closed")
    assert (await office.runs())[0]["verdict"]["decided_by"] == ALEX


async def test_only_the_decider_decides_and_the_judge_advises(office, advised):
    assert "The judge only advises" in await advised.shows("Advice: Yes")
    await advised.say(ALEX, "RESULT: no")
    await advised.click(KIM, "Accept")
    await office.told(KIM, f"Only <@{SAM}>")
    [run] = await office.runs()
    assert (run["status"], run["verdict"]) == ("waiting", None)
    await advised.click(SAM, "Accept")
    await advised.root_shows("Decided by Sam: Yes")
    assert (await office.runs())[0]["verdict"]["accepted_by"] == SAM


async def test_silence_gets_one_reminder_then_stalls_and_a_late_result_follows(office, advised):
    office.clock.advance(31 * MINUTE)
    await office.dm(SAM, "Reminder")
    await office.restart()
    office.clock.advance(30 * MINUTE)
    await advised.shows("Stalled")
    assert len(office.slack.dms(SAM)) == 2
    await advised.say(SAM, "RESULT: no — too late in the quarter")
    await advised.root_shows("Decided by Sam: No")
    stalled, late = await office.runs()
    assert (stalled["status"], stalled["verdict"]) == ("stalled", None)
    assert (late["follows"], late["verdict"]["decision"]) == (stalled["id"], "no")


async def test_a_result_given_in_time_while_down_is_in_time(office, advised):
    await office.stop()
    await advised.say(SAM, "RESULT: no")
    office.clock.advance(DAY)
    await office.start()
    await advised.root_shows("Decided by Sam: No")
    assert [run["status"] for run in await office.runs()] == ["completed"]


async def test_extend_adds_to_the_window_once_for_a_double_click(office, advised):
    office.clock.short = 0
    await advised.click(SAM, "Extend")
    await advised.click(SAM, "Extend")
    office.clock.short = 15
    office.clock.advance(110 * MINUTE)
    await office.idle()
    assert (await office.runs())[0]["status"] == "waiting"
    office.clock.advance(10 * MINUTE)
    await advised.shows("Stalled")


async def test_without_a_wait_the_decider_has_one_working_day(office):
    friday_noon = 1_893_456_000 + 3 * DAY + 17 * 3600
    office.clock.advance(friday_noon - office.clock.now())
    thread = await office.debate(f"{TOPIC} --decider @Sam")
    await thread.shows("|7 Jan 2030 at 17:00 UTC>")


async def test_a_decider_who_cannot_read_the_channel_is_refused(office):
    await office.command(f"/debate {TOPIC} --decider @Sam", ALEX, LEADS)
    await office.told(ALEX, "is not in this channel")
    assert not office.slack.messages(LEADS) and not office.slack.messages(GENERAL)


async def test_a_new_fact_revises_the_advice_and_chatter_does_not(office, advised):
    office.script = scripted(substantial=False)
    await advised.say(KIM, "@Alex are you free for lunch?")
    await office.idle()
    assert len(advised.speakers) == 6
    office.script = scripted(decision="no")
    await advised.say(KIM, "The licence ends in May.")
    await advised.shows("Advice: No")
    await advised.click(SAM, "Accept")
    await advised.root_shows("Decided by Sam: No")
