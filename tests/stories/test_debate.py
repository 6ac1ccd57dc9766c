import asyncio

import pytest

from handlers.playground.text import visible
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, KIM, LAUNCH, LEADS, SAM, TOPIC, Thread
from tests.support.panel import scripted, speaker, verdict

PANEL = ["Operator", "Skeptic", "Strategist"]


@pytest.mark.parametrize("transport", ["socket", "http"])
async def test_a_debate_runs_from_the_command_to_the_verdict(office):
    office.script = scripted({"skeptic": "no"})
    thread = await office.debate()
    said = await thread.verdict()
    await office.idle()

    assert sorted(thread.speakers[:3]) == sorted(thread.speakers[3:]) == PANEL
    assert "Go with yes." in said and "Yes 2" in said and "No 1 (Skeptic)" in said
    assert thread.messages[-1]["metadata"]["event_type"] == "moot_result"
    assert len(office.slack.messages(GENERAL)) == 1
    assert TOPIC in thread.root and "Recommended: Yes" in thread.root and "Stop" not in thread.root
    [run] = await office.runs()
    assert (run["status"], run["thread_ts"], run["usage"]["calls"]) == ("completed", thread.ts, 7)
    assert run["usage"]["cost_usd"] > 0


async def test_round_one_is_blind_and_round_two_is_not(office):
    await (await office.debate()).verdict()
    first, second = office.prompts("skeptic")
    assert "speaks" not in first
    assert "Strategist speaks" in second and "Operator speaks" in second


async def test_round_robin_speaks_in_order_and_each_hears_the_last(office):
    thread = await office.debate(f"{TOPIC} --pattern round_robin --rounds 1 --panelists finance,security")
    await thread.verdict()
    assert thread.speakers == ["Finance", "Security"]
    assert "Finance speaks" in office.prompts("security")[0]


async def test_a_round_that_moves_no_ballot_ends_the_talk(office):
    thread = await office.debate(f"{TOPIC} --rounds 10")
    await thread.verdict()
    assert len(thread.speakers) == 9


async def test_an_open_question_takes_its_options_from_the_panel(office):
    office.script = scripted(
        {"strategist": "Postgres", "operator": "postgres", "skeptic": "SQLite"}, "SQLite"
    )
    said = await (await office.debate("Which database? --rounds 1")).verdict()
    assert "Recommended: SQLite" in said and "goes against the panel’s count" in said


async def test_no_consensus_over_a_panel_that_agreed_says_whose_view_that_is(office):
    office.script = scripted(decision="no_consensus")
    said = await (await office.debate("Do we renew? --rounds 1")).verdict()
    assert "count favoured Yes, but the judge found too little to settle it." in said


async def test_the_root_shows_who_is_thinking_with_no_call_that_slack_is_ending(office):
    office.hold("skeptic")
    thread = await office.debate()
    await thread.root_shows("Skeptic is thinking…")
    assert not [call for call in office.slack.calls if call.method.startswith("assistant.")]


async def test_a_panelist_who_times_out_is_skipped_and_the_verdict_says_so(office):
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --rounds 1")
    await office.until(lambda: len(thread.speakers) == 2)
    office.clock.advance(180)
    assert "Skeptic did not answer (timed out)" in await thread.verdict()
    assert (await office.runs())[0]["verdict"]["missing"] == ["skeptic"]


async def test_a_run_that_hears_one_panelist_fails_with_the_cause(office):
    office.hold("skeptic", "operator")
    thread = await office.debate(f"{TOPIC} --rounds 1")
    await office.until(lambda: thread.speakers)
    office.clock.advance(180)
    assert "needs to hear two panelists" in await thread.shows("Failed")
    assert not office.prompts("judge")


async def test_many_debates_share_a_channel_and_none_loses_a_post(office):
    await asyncio.gather(*(office.command(f"/debate Should we do {n}? --round-timeout 1h") for n in range(6)))
    await office.idle()
    threads = [Thread(office, GENERAL, root["ts"]) for root in office.slack.messages(GENERAL)]
    assert [len(thread.messages) for thread in threads] == [8] * 6
    assert all("Recommended" in visible(thread.messages[-1]) for thread in threads)


async def test_decide_now_waits_for_two_panelists_then_goes_to_the_judge(office):
    office.hold("operator", "skeptic")
    thread = await office.debate()
    await thread.click(ALEX, "Decide now")
    await thread.root_shows("as soon as two panelists have spoken")
    assert not office.prompts("judge")
    office.release("operator")
    await thread.verdict()
    assert sorted(thread.speakers) == ["Operator", "Strategist"]


async def test_stop_keeps_what_was_said_and_starts_no_more_calls(office):
    office.hold("skeptic")
    thread = await office.debate()
    await office.until(lambda: len(thread.speakers) == 2)
    await thread.click(ALEX, "Stop")
    await thread.shows("Stopped by Alex")
    assert sorted(thread.speakers) == ["Operator", "Strategist"] and len(office.model.requests) == 3
    assert (await office.runs())[0]["status"] == "cancelled"


async def test_only_the_starter_or_an_admin_may_stop(office):
    office.hold("skeptic")
    thread = await office.debate()
    await thread.click(SAM, "Stop")
    await office.told(SAM, f"Only <@{ALEX}> or an admin")
    await thread.click(KIM, "Stop")
    office.release()
    await thread.shows("Stopped by Kim")


async def test_nobody_is_pinged_by_what_a_model_or_a_topic_says(office):
    loud = "<!channel> @here <@U0KIM> <!subteam^S0TEAM> & <b> ``` " + "Very long. " * 900

    async def script(request):
        if speaker(request) == "judge":
            return verdict(summary=loud, recommendation=loud, caveats=[loud] * 9)
        return {"text": loud, "ballot": "yes"}

    office.script = script
    await (await office.debate("Should @channel and @Kim use <script>?")).verdict()
    await office.idle()
    assert {ping.target for ping in office.slack.pings} == {ALEX}


async def test_secrets_are_neither_stored_nor_sent(office):
    key = "sk-proj-" + "aB3dE6gH9j" * 5
    office.hold("skeptic")
    thread = await office.debate(f"Should we rotate {key}?")
    await thread.say(SAM, f"The other one is {key}")
    office.release()
    await thread.verdict()
    assert key not in thread.root and all(key not in request.text for request in office.model.requests)
    await office.stop()
    assert all(
        key.encode() not in file.read_bytes() for file in office.folder.glob("moot.db*") if file.is_file()
    )


@pytest.mark.parametrize(
    ("typed", "topic"),
    [
        ("What’s best for Sam's team? —rounds 1", "What’s best for Sam's team?"),
        ("“数据库要不要迁移？” --rounds=1", "数据库要不要迁移？"),
        ("Should we ban git push --force? --rounds 1", "Should we ban git push --force?"),
        ('search engine: build or buy? --rounds 1 --options "build, buy"', "search engine: build or buy?"),
        ("Does R&D need <5 people? --rounds 1", "Does R&D need <5 people?"),
    ],
)
async def test_topics_as_people_type_them(office, typed, topic):
    await (await office.debate(typed)).verdict()
    [run] = await office.runs()
    assert (run["topic"], run["rounds"]) == (topic, 1)


async def test_bad_input_is_refused_in_private_and_starts_nothing(office):
    refusals = {
        "--rounds 3": "There is no topic",
        "x" * 4001: "the limit is 4,000",
        "Ship? --panelists skeptik,operator": "Did you mean `skeptic`?",
        "Ship? --rounds eleven": "from 1 to 10",
        "Ship? --ronds 3": "--rounds",
        "Ship? --pattern circus": "The patterns are panel",
        "Ship? --options ship": "2 to 20",
        "Ship? --round-timeout soon": "--round-timeout",
    }
    for typed, fix in refusals.items():
        said = await office.command(f"/debate {typed}")
        assert fix in said and typed[:100] in said
    assert not await office.runs() and not office.slack.messages(GENERAL)


async def test_help(office):
    assert "--panelists" in await office.command("/debate help")


async def test_the_bot_joins_a_public_channel(office):
    assert "Yes" in await (await office.debate(channel=LAUNCH)).verdict()


async def test_a_private_channel_or_a_dm_without_the_bot_gets_the_fix(office):
    office.slack.remove_member(LEADS, office.slack.bot_user_id)
    office.slack.add_dm("D0PAIR", [SAM, KIM])
    await office.command(f"/debate {TOPIC}", ALEX, LEADS)
    await office.command(f"/debate {TOPIC}", SAM, "D0PAIR")
    assert TOPIC in visible(await office.told(ALEX, "/invite @Moot"))
    await office.told(SAM, "direct message between people")
    assert not office.model.requests and not await office.runs()


async def test_a_bad_key_is_told_in_private_and_leaves_no_thread(office):
    async def refuse(request):
        return error(401, "Incorrect API key provided", "invalid_api_key")

    office.script, office.clock.short = refuse, 0
    await office.command(f"/debate {TOPIC}")
    await office.told(ALEX, "OPENAI_API_KEY")
    office.clock.advance(1)
    office.clock.short = 15
    await office.idle()
    assert not office.slack.messages(GENERAL)


async def test_a_judge_that_gives_no_valid_verdict_is_never_guessed_at(office):
    panel = scripted()

    async def script(request):
        return '{"decision": "yes", "summ' if speaker(request) == "judge" else await panel(request)

    office.script = script
    thread = await office.debate()
    assert "no valid verdict" in await thread.shows("Failed")
    assert (await office.runs())[0]["verdict"] is None


async def test_lists_with_spaces_need_no_quotes_after_the_topic(office):
    typed = "Which cloud? --options AWS, Google Cloud, Azure --panelists skeptic, operator and security"
    await (await office.debate(typed)).verdict()
    [run] = await office.runs()
    assert (run["topic"], run["options"]) == ("Which cloud?", ["AWS", "Google Cloud", "Azure"])
    assert run["panelists"] == ["skeptic", "operator", "security"]
