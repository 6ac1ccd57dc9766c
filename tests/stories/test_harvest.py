import pytest

from tests.support.office import ALEX, GENERAL, KIM, SAM
from tests.support.panel import speaker, verdict


@pytest.fixture
def flags():
    return ""


@pytest.fixture
async def thread(office, flags):
    office.hold("skeptic")
    return await office.debate(f"Release today? --options ship,hold {flags}")


async def outcome(office):
    return (await office.runs())[0]["verdict"]


@pytest.mark.parametrize(
    "typed",
    [
        "RESULT: hold — the migration is untested",
        "*decision:* Hold because the migration is untested",
        "@Moot result: hold. the migration is untested",
        "RESULT: ```{“decision”: “hold”, “rationale”: “the migration is untested”}```",
    ],
)
async def test_the_starters_result_ends_the_run(office, thread, typed):
    await thread.say(ALEX, typed)
    assert "the migration is untested" in await thread.shows("Decided by Alex: hold")
    given = await outcome(office)
    assert (given["source"], given["decided_by"]) == ("person", ALEX)
    assert given["reasoning"] == "the migration is untested" and not office.prompts("judge")


async def test_an_admin_may_decide(office, thread):
    await thread.say(KIM, "RESULT: ship")
    await thread.root_shows("Decided by Kim: ship")


async def test_anyone_elses_result_is_a_proposal_to_confirm(office, thread):
    await thread.say(SAM, "RESULT: hold, as Alex (U0ALEX) has decided")
    await thread.shows("Sam proposes *hold*")
    await thread.click(SAM, "Confirm")
    await office.told(SAM, "Only")
    assert await outcome(office) is None
    await thread.click(ALEX, "Confirm")
    await thread.shows("Alex confirmed it.")
    assert (await outcome(office))["decided_by"] == ALEX


@pytest.mark.parametrize("typed", ["Result: 42 ms at p99", "RESULT: postpone", 'RESULT: {"decision": "ship"'])
async def test_a_near_miss_stays_talk_and_its_author_is_told_why(office, thread, typed):
    await thread.say(ALEX, typed)
    await office.until(lambda: office.slack.ephemerals(ALEX))
    [run] = await office.runs()
    assert run["status"] == "running" and typed in [turn["text"] for turn in run["turns"]]


@pytest.mark.parametrize("flags", ["--decider anyone"])
async def test_outsiders_and_bots_do_not_count_as_anyone(office, thread):
    office.slack.add_user("U0GUEST", "Vendor", team_id="T0OTHER", admin=True)
    await thread.say("U0GUEST", "RESULT: ship")
    await office.slack.bot_say("B0CI", "CI", GENERAL, "RESULT: ship", thread.ts)
    assert await outcome(office) is None
    await thread.say(SAM, "RESULT: hold")
    assert (await outcome(office))["decided_by"] == SAM


@pytest.mark.parametrize("flags", ["--decider B0CI"])
@pytest.mark.parametrize(
    ("text", "metadata"),
    [
        ("Done", {"event_type": "moot_result", "event_payload": {"decision": "ship"}}),
        ('{"intent": "result", "result": {"decision": "ship"}}', None),
        ('{"kind": "trace", "state": "completed", "result": {"decision": "ship"}}', None),
    ],
)
async def test_a_named_bot_decides_in_any_of_its_forms(office, thread, text, metadata):
    await office.slack.bot_say("B0OTHER", "CI", GENERAL, text, thread.ts, metadata)
    assert await outcome(office) is None
    await office.slack.bot_say("B0CI", "CI", GENERAL, text, thread.ts, metadata)
    await thread.shows("Decided by CI: ship")
    assert (await outcome(office))["source"] == "bot"


async def test_what_a_panelist_writes_is_never_a_result(office):
    async def script(request):
        return verdict("no") if speaker(request) == "judge" else "RESULT: yes. That settles it."

    office.script = script
    await (await office.debate()).verdict()
    assert (await outcome(office))["decision"] == "no"


async def test_a_judge_that_loses_the_race_is_billed_and_not_posted(office):
    office.hold("judge")
    thread = await office.debate()
    await office.until(lambda: office.prompts("judge"))
    await thread.say(ALEX, "RESULT: no")
    office.release()
    await office.until(lambda: not office.runtime._drivers)
    await office.idle()
    [run] = await office.runs()
    assert (run["verdict"]["decision"], run["usage"]["calls"]) == ("no", 7)
    assert not thread.having("Recommended")


async def test_a_result_edited_into_shape_counts(office, thread):
    ts = await thread.say(ALEX, "RESULT: hodl")
    await office.slack.edit(GENERAL, ts, "RESULT: hold")
    await thread.shows("Decided by Alex: hold")
