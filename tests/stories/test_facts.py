import re

import pytest

from bot.config.config import ChannelConfig
from bot.discussion.patterns import PATTERNS
from tests.stories.test_tools import equip
from tests.support.log import decided, recommended
from tests.support.model_server import calling, error
from tests.support.office import ALEX, GENERAL, KIM, SAM, TOPIC
from tests.support.panel import amended, offered, speaker
from tests.support.shell import eventually

DAY = 86_400
LICENCE, DBA, QUOTE = "The licence ends in May.", "We have no DBA.", "The quote is $9,000 a year."
SECRET = "The vendor will double its price."
BRIEFED = f"{{briefing: {SECRET}}}"
HANDBOOK = [f"Locker {number} belongs to the night shift." for number in range(40)]


def on_the_sheet(prompt):
    return {
        number: text.strip()
        for number, text in re.findall(r'^<fact id="(F\d+)"[^>]*>(.*?)</fact>', prompt, re.M | re.S)
    }


async def debate_with(office, *said, flags=""):
    """Sam says these while the judge cannot yet be asked. `finish` lets the debate go on."""
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} {flags}")
    return thread, [await thread.say(SAM, words) for words in said]


async def finish(office, thread):
    office.release()
    await thread.verdict()
    await office.idle()
    return await thread.verdict()


async def test_the_verdict_quotes_people_by_name_with_a_link(office):
    thread, [ts] = await debate_with(office, LICENCE)
    await thread.say(KIM, DBA)
    verdict = await finish(office, thread)
    link = rf"<[^|]+/p{ts.replace('.', '')}\?thread_ts={thread.ts}[^|]*\|Sam>"
    assert re.search(f"“{LICENCE}” — {link}", verdict) and re.search(rf"“{DBA}” — <[^|]+\|Kim>", verdict)
    assert "*What would change it:* A failed trial." in verdict
    assert on_the_sheet(office.prompts("judge")[-1]) == {"F1": LICENCE, "F2": DBA}


async def test_show_facts_has_the_whole_sheet_and_the_cost(office):
    said = [LICENCE, DBA, QUOTE, "The office moves in June."]
    thread, _ = await debate_with(office, *said, "Thanks!")
    verdict = await finish(office, thread)
    sheet = await thread.window(KIM, "Show facts")
    assert all(f"“{words}”" in sheet for words in said) and "Thanks" not in sheet
    assert sheet.count(":pushpin:") == 3 and "June" not in verdict
    assert "tokens" in sheet and "tokens" not in verdict


@pytest.mark.parametrize(
    ("root", "is_fact"), [(TOPIC, False), (f"{LICENCE} {TOPIC}", True), ("It is slow, so do we move?", True)]
)
async def test_a_first_message_that_only_asks_the_question_is_no_fact(office, root, is_fact):
    ts = await office.slack.say(ALEX, GENERAL, root)
    for words in (DBA, "@Moot debate"):
        await office.slack.say(SAM, GENERAL, words, thread_ts=ts)
    await office.until(lambda: office.prompts("judge"))
    assert [*on_the_sheet(office.prompts("judge")[-1]).values()] == [root] * is_fact + [DBA]


async def test_what_a_panelist_claims_is_no_fact(office):
    office.script = amended(lambda who, request: {"text": "We fixed it."} if who == "operator" else None)
    thread = await recommended(office, TOPIC)
    assert "the panel’s opinion, and cites no fact" in await thread.verdict()
    assert not any(on_the_sheet(request.user) for request in office.model.requests)
    assert "Nobody gave the panel any facts." in await thread.window(SAM, "Details")


async def test_the_context_the_channels_context_and_a_recalled_decision_are_facts(office):
    await decided(office, "Is Postgres affordable?")
    await office.command("/moot context We are twelve people.")
    before = {message["ts"] for message in office.slack.messages(GENERAL)}
    await office.command("/debate")
    await office.slack.submit(ALEX, {"topic": TOPIC, "context": LICENCE})
    thread = await office.new_thread(before=before)
    verdict = await thread.verdict()
    assert f"“{LICENCE}” — the context" in verdict
    assert "“We are twelve people.” — the channel’s context" in verdict
    assert re.search(r"\|the decision on “Is Postgres affordable\?”>, <!date\^", verdict)


async def test_openings_are_blind_and_round_2_has_the_briefing(office):
    await equip(office, BRIEFED)
    thread = await recommended(office, TOPIC)
    opening, check = office.prompts("operator")
    assert SECRET not in opening and on_the_sheet(check) == {"F1": SECRET}
    assert f"“{SECRET}” — Skeptic’s briefing" in await thread.verdict()
    assert [message.get("username") for message in thread.having(SECRET)] == ["Skeptic", None]


async def test_an_opening_that_is_asked_for_again_after_a_restart_is_still_blind(office):
    await equip(office, BRIEFED)
    office.hold("operator")
    thread = await office.debate()
    await thread.shows(SECRET)
    await office.restart()
    await finish(office, thread)
    *openings, check = office.prompts("operator")
    assert [SECRET in opening for opening in openings] == [False, False] and SECRET in check


@pytest.mark.parametrize("pattern", sorted(PATTERNS))
async def test_every_pattern_gets_the_sheet(office, pattern):
    await equip(office, BRIEFED)
    await office.command(f"/moot context {DBA}")
    thread = await office.debate(f"{TOPIC} --pattern {pattern} --panelists skeptic,operator")
    if pattern == "manual":
        for name in ("Skeptic", "Operator"):
            await thread.click(ALEX, name)
            await thread.shows(f"{name} speaks")
            await office.idle()
    await office.idle()
    assert list(on_the_sheet(office.prompts("operator")[-1]).values()) == [DBA, SECRET]


async def test_a_tools_result_is_a_fact(office):
    await equip(office, "{tools: rows}", calling("rows", table="orders"))
    thread = await recommended(office, TOPIC)
    assert on_the_sheet(office.prompts("operator")[-1]) == {"F1": '{"rows":9000}'}
    assert '“{"rows":9000}” — rows' in await thread.verdict()


@pytest.mark.parametrize("points", [False, True])
async def test_a_long_briefing_gives_what_bears_on_the_question_and_is_not_dumped(office, points):
    needle = "Postgres cannot run our reports."
    await equip(office, f"{{briefing: {' '.join([*HANDBOOK[:20], needle, *HANDBOOK[20:]])}}}")
    office.script = amended(lambda who, request: {"share": offered(request, "share")} if points else None)
    thread = await recommended(office, f"{TOPIC} --rounds 4")
    shown = office.slack.dump() + await thread.window(SAM, "Show facts")
    assert needle in shown
    assert sum(line in shown for line in HANDBOOK) == (7 if points else 0)


async def test_an_edit_and_a_deletion_before_the_verdict_renumber_nothing(office):
    thread, [deleted, edited, _] = await debate_with(office, DBA, LICENCE, QUOTE)
    await office.slack.delete(GENERAL, deleted)
    await office.slack.edit(GENERAL, edited, "The licence ends in July.")
    verdict = await finish(office, thread)
    assert on_the_sheet(office.prompts("judge")[-1]) == {"F2": "The licence ends in July.", "F3": QUOTE}
    assert "July" in verdict and "May" not in verdict and "DBA" not in verdict


@pytest.mark.parametrize("accepted", [False, True])
async def test_an_edit_and_a_deletion_after_the_verdict_change_it_and_renumber_nothing(office, accepted):
    thread, [deleted, edited, _] = await debate_with(office, DBA, LICENCE, QUOTE)
    await finish(office, thread)
    if accepted:
        await thread.click(ALEX, "Accept")
    await office.slack.edit(GENERAL, edited, "The licence ends in July.")
    await thread.shows("“The licence ends in July.”")
    await office.slack.delete(GENERAL, deleted)
    await thread.shows("since been deleted")
    await office.restart()
    sheet = await thread.window(SAM, "Show facts")
    assert re.findall(r"\*(F\d)\*.*“(.*)”", sheet) == [("F2", "The licence ends in July."), ("F3", QUOTE)]
    assert DBA not in office.slack.dump() and LICENCE not in office.slack.dump()


async def test_a_deletion_reaches_advice_that_awaits_its_decider(office):
    thread, [ts] = await debate_with(office, DBA, flags="--decider @Kim")
    office.release()
    await thread.shows(f"“{DBA}”")
    await office.idle()
    await office.slack.delete(GENERAL, ts)
    await office.idle()
    assert thread.having("since been deleted") and DBA not in office.slack.dump()


async def test_a_follow_up_carries_on_the_sheet_and_shares_no_briefing_twice(office):
    await equip(office, BRIEFED)
    await office.command(f"/moot context {QUOTE}")
    thread = await recommended(office, TOPIC)
    ts = await thread.say(SAM, LICENCE)
    await thread.shows("unchanged")
    await office.idle()
    assert on_the_sheet(office.prompts("judge")[-1]) == {"F1": QUOTE, "F2": SECRET, "F3": LICENCE}
    assert f"“{LICENCE}”" in await thread.shows("unchanged")
    await office.slack.delete(GENERAL, ts)
    await office.idle()
    assert LICENCE not in office.slack.dump()


async def test_a_deletion_reaches_a_decision_that_stands_above_a_newer_verdict(office):
    thread, [ts] = await debate_with(office, DBA)
    await finish(office, thread)
    await thread.click(ALEX, "Accept")
    for _ in range(2):
        await thread.click(SAM, "Reopen")
        await office.idle()
    assert len(thread.having(f"“{DBA}”")) > 1
    await office.slack.delete(GENERAL, ts)
    await office.idle()
    assert DBA not in office.slack.dump()


async def test_retention_leaves_no_fact(office):
    await equip(office, BRIEFED)
    await office.command(f"/moot context {QUOTE}")
    thread, _ = await debate_with(office, LICENCE)
    await finish(office, thread)
    await office.stop()
    office.clock.advance(31 * DAY)
    await office.restart(retention_days=30)

    async def is_erased():
        return LICENCE not in str(await office.runs())

    await eventually(is_erased)
    sheet = await thread.window(SAM, "Show facts")
    assert "“" not in sheet and (await office.runs())[0]["facts"] == []


async def test_a_figure_that_nobody_gave_is_marked(office):
    sums = {"reasoning": "It costs $9k a year, and saves $14,000."}
    office.script = amended(lambda who, request: sums if who == "judge" else {"text": "It saves $14,000."})
    thread, _ = await debate_with(office, QUOTE)
    assert "found in no fact: 14,000." in await finish(office, thread)


async def test_the_first_reading_runs_beside_the_last_round_and_only_if_there_are_facts(office):
    await recommended(office, TOPIC)
    assert not office.prompts("reading")

    await office.command(f"/moot context {DBA}")
    office.hold("reading")
    thread = await office.debate("Should we hire?")
    await office.until(lambda: len(thread.speakers) == 6 and office.prompts("reading"))
    calls = [speaker(request) for request in office.model.requests[7:]]
    assert sorted(calls[3:]) == ["operator", "reading", "skeptic", "strategist"]
    office.release()
    await thread.verdict()


async def test_a_reading_that_fails_does_not_cost_the_verdict(office):
    office.script = amended(lambda who, request: error(400, "Not now") if who == "reading" else None)
    thread, _ = await debate_with(office, DBA)
    assert DBA in await finish(office, thread)


async def test_a_deletion_erases_the_reading_that_copied_it(office):
    office.script = amended(lambda who, request: f"Sam says: {DBA}" if who == "reading" else None)
    thread, [ts] = await debate_with(office, DBA)
    await finish(office, thread)
    [run] = await office.runs()
    assert DBA in (await office.runtime.log.state(run["id"])).reading
    await office.slack.delete(GENERAL, ts)
    assert not (await office.runtime.log.state(run["id"])).reading


async def test_news_for_one_persona_earns_a_round_even_if_its_ballot_stays(office):
    thread = await recommended(office, TOPIC)
    await thread.say(SAM, f"Skeptic, {DBA}")
    assert DBA in await thread.shows("unchanged")


async def test_deleting_an_earlier_fact_during_a_follow_up_has_the_facts_read_again(office):
    thread, [ts] = await debate_with(office, DBA)
    await finish(office, thread)
    office.hold("judge")
    await thread.say(KIM, LICENCE)
    await office.until(lambda: len(office.prompts("judge")) == 2)
    await office.slack.delete(GENERAL, ts)
    office.release()
    await thread.shows("unchanged")
    assert DBA not in office.prompts("reading")[-1] + office.prompts("judge")[-1]


async def test_a_secret_in_the_channels_context_of_moot_yml_is_masked(office):
    await office.restart(
        channels={GENERAL: ChannelConfig(context="Staging has password=hunter2hunter2 set.")}
    )
    thread = await recommended(office, TOPIC)
    shown = await thread.window(SAM, "Show facts")
    assert "Staging" in shown and "hunter2" not in shown
