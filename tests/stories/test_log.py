import pytest

from tests.support.log import decided, recommended, told_to_the_panel
from tests.support.office import ALEX, KIM, LAUNCH, SAM, TOPIC
from tests.support.panel import scripted, speaker, verdict

pytestmark = pytest.mark.databases


@pytest.mark.parametrize("line", ["/moot", "/moot HELP", "/moot —help", "/moot ?"])
async def test_help_lists_the_subcommands(office, line):
    assert "/moot search WORDS" in await office.command(line)


async def test_a_mistyped_subcommand_gets_the_nearest(office):
    assert "Did you mean `search`?" in await office.command("/moot serach postgres")
    assert "Say what to look for" in await office.command("/moot search")


async def test_search_finds_a_decision_and_links_to_its_thread(office):
    thread = await decided(office, "Should we migrate billing to Postgres?")
    await recommended(office, "Should we hire a designer?")
    found = await office.command("/moot Search “migrating” POSTGRES", SAM)
    assert "1 decision for" in found and "Decided by Alex: *Yes*" in found and "designer" not in found
    assert f"p{thread.ts.replace('.', '')}|Should we migrate billing to Postgres?>" in found
    assert "Recommended: *Yes*" in await office.command("/moot search designers")
    assert "No decision that you can see" in await office.command("/moot search kafka")


async def test_search_follows_an_override(office):
    thread = await recommended(office, TOPIC)
    await thread.say(ALEX, "RESULT: no — the licence is too dear")
    await office.idle()
    assert "Decided by Alex: *No*" in await office.command("/moot search licence")
    assert "No decision" in await office.command("/moot search unanswered")


async def test_a_superseded_verdict_is_labelled_and_last(office):
    thread = await recommended(office, TOPIC)
    office.script = scripted(decision="no")
    await thread.say(SAM, "We have no DBA.")
    await thread.shows("Superseded")
    await office.idle()
    found = await office.command("/moot search postgres")
    assert found.index("Recommended") < found.index("Superseded")


async def test_what_people_typed_stays_text(office):
    await recommended(office, "Should <b>we</b> tell @channel about *Postgres* & co?")
    for line in ("/moot search postgres @here", "/moot search postgres", "/moot list"):
        ack = await office.slack.command(SAM, LAUNCH, line)
        assert not any(live in str(ack.body) for live in ("<!channel", "<!here", "@channel", "<b>"))


async def test_list_shows_what_runs_and_what_ended(office):
    assert "No debates yet" in await office.command("/moot list")
    thread = await decided(office, TOPIC)
    await thread.say(SAM, "thanks!")
    await office.debate("Ship on Friday? --wait 1h")
    await office.idle()
    listed = await office.command("/moot list", SAM)
    assert (
        listed.index("Running")
        < listed.index("Ship on Friday?")
        < listed.index("Ended")
        < listed.index(TOPIC)
    )
    assert "Open for replies and votes" in listed and listed.count(TOPIC) == 1


async def test_bare_cancel_stops_ones_only_debate(office):
    assert "no debate running" in await office.command("/moot cancel")
    thread = await office.debate(f"{TOPIC} --wait 1h")
    assert "no debate running" in await office.command("/moot cancel", SAM)
    assert "Which one?" in await office.command("/moot cancel", KIM)
    assert f"Stopping: {TOPIC}" in await office.command("/moot cancel")
    await thread.shows("Stopped by Alex")


async def test_cancel_by_id_has_the_authority_of_the_stop_button(office):
    thread = await office.debate("First? --wait 1h")
    await office.debate("Second? --wait 1h")
    first, second = (run["id"] for run in await office.runs())
    choice = await office.command("/moot cancel")
    assert first in choice and second in choice
    assert f"Only <@{ALEX}> or an admin" in await office.command(f"/moot cancel {first}", SAM)
    assert "Stopping: First?" in await office.command(f"/moot cancel `{first[:8].upper()}`", KIM)
    await thread.shows("Stopped by Kim")
    assert "ended already" in await office.command(f"/moot cancel {first}")
    assert "can't find a debate" in await office.command("/moot cancel %")


async def test_usage_shows_today_against_the_caps(office):
    assert "nothing" in await office.command("/moot usage")
    await recommended(office, TOPIC)
    [run] = await office.runs()
    tokens = run["usage"]["input_tokens"] + run["usage"]["output_tokens"]
    shown = await office.command("/moot usage")
    assert f"{tokens:,} of 5,000,000 tokens" in shown and "1 debate, 7 calls" in shown


async def test_a_verdict_links_to_the_earlier_decision_that_it_contradicts(office):
    earlier, panel = await decided(office, "Should we move billing to Postgres?"), office.script

    async def script(request):
        return verdict("no", contradicts="F1") if speaker(request) == "judge" else await panel(request)

    office.script = script
    shown = await (await office.debate("Should reports move off Postgres?")).verdict()
    assert "Contradicts:" in shown and earlier.ts.replace(".", "") in shown
    assert "Should we move billing to Postgres?" in office.prompts("skeptic")[-1]


async def test_only_related_decisions_of_people_are_recalled(office):
    await recommended(office, "Is Postgres affordable?")
    await decided(office, "Should we move the office to Berlin?")
    told = await told_to_the_panel(office, TOPIC)
    assert "affordable" not in told and "Berlin" not in told


async def test_recall_from_the_same_channel_asks_slack_nothing(office):
    await decided(office, "Is Postgres affordable?")
    assert "Is Postgres affordable?" in await told_to_the_panel(office, TOPIC)
    assert not {"conversations.members", "users.conversations"} & {call.method for call in office.slack.calls}
