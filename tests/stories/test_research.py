"""Long sources are read once, panelists look things up, and code does the sums."""

import json
import re
from functools import partial

import aiohttp
import pytest

from bot.agents import room
from bot.config.config import Limits, ScopedToken
from bot.decisions import removal
from bot.engine import lookups
from tests.stories.test_erasure import holders
from tests.stories.test_sources import pointing_at
from tests.support.model_server import completion, error
from tests.support.office import ALEX, GENERAL, LEADS, SAM, TOPIC, Thread
from tests.support.panel import amended, scripted, speaker
from tests.support.site import RUNS

EXIT = "Leaving early costs a penalty of nine months."
AUDIT = "The auditors visit the warehouse each spring."
FILLER = "Paragraph {} describes the routine of the office, at some length and to no purpose. " * 3


def long_text(paragraphs=60):
    lines = [FILLER.format(n, n, n) for n in range(paragraphs)]
    lines[20], lines[40] = f"{EXIT} {lines[20]}", f"{AUDIT} {lines[40]}"
    return "\n\n".join(lines).encode()


def looking(*lookups, who="skeptic"):
    def change(name, request):
        if name == who and '"lookups"' in request.user and "What you looked up" not in request.user:
            return {"lookups": list(lookups), "text": ""}

    return amended(change, pointing_at(EXIT))


async def debate_on(office, files, flags="", text=TOPIC):
    root = await office.slack.say(ALEX, GENERAL, f"@Moot debate {text} {flags}", files=files)
    await office.until(lambda: office.model.requests)
    return root


async def result(office):
    await office.until(lambda: office.prompts("judge"))
    await office.idle()
    return (await office.runs())[-1]


def texts(run, kind):
    return [fact["text"] for fact in run["facts"] if fact["source"]["kind"] == kind]


async def test_a_long_source_is_read_once_and_a_lookup_finds_what_was_left_across_a_restart(office):
    office.script = looking({"where": "sources", "query": "auditor visits"})
    office.hold("sift")
    await debate_on(office, {"terms.txt": long_text()})
    await office.restart()
    office.hold("skeptic")
    office.release("sift")
    await office.until(lambda: office.prompts("skeptic"))
    await office.restart()
    office.release()
    run = await result(office)

    first, second = texts(run, "file")
    assert EXIT in first and AUDIT in second and run["sources"][0]["status"] == "read"
    assert all(f"Paragraph {n} " in office.prompts("sift")[-1] for n in range(60))
    assert {speaker(one) for one in office.model.requests if "Paragraph 5 " in one.user} == {"sift"}
    assert AUDIT not in office.prompts("skeptic")[0] and AUDIT in office.prompts("judge")[0]
    assert [turn["speaker"] for turn in run["turns"]].count("skeptic") == 2


async def test_a_document_under_review_goes_whole_to_the_panel(office):
    office.script = amended(
        lambda name, _: {"under_review": True, "passages": []} if name == "sift" else None, pointing_at(EXIT)
    )
    await debate_on(office, {"design.txt": long_text()})
    await result(office)
    for name in ("skeptic", "judge"):
        assert all(f"Paragraph {n} " in office.prompts(name)[0] for n in range(60))


async def test_a_document_too_long_to_review_whole_is_reviewed_by_what_the_model_points_at(office):
    office.script = amended(
        lambda name, _: {"under_review": True} if name == "sift" else None, pointing_at(EXIT)
    )
    await debate_on(office, {"design.txt": long_text(700)}, text="Review this design")
    run = await result(office)
    assert EXIT in office.prompts("skeptic")[0] and "too long to review whole" in run["sources"][0]["why"]


def counting(script):
    """A provider that counts a token for three bytes."""

    async def counted(request):
        return completion(await script(request), usage=(len(request.text.encode()) // 3, 200))

    return counted


async def test_reading_leaves_the_judge_its_share_of_the_cap_in_dollars(office):
    await office.restart(limits=Limits(run_usd=0.015))
    office.script = counting(scripted())
    await debate_on(office, {"terms.txt": long_text(1200)})
    await office.idle()
    assert (await office.runs())[-1]["verdict"]


async def test_a_panelist_that_only_repeats_its_lookup_is_asked_to_speak(office):
    again = {"lookups": [{"where": "sources", "query": "auditor visits"}], "text": ""}
    office.script = amended(
        lambda _, asked: again if '\n"lookups":' in asked.user else None, pointing_at(EXIT)
    )
    await debate_on(office, {"terms.txt": long_text()}, "--rounds 1")
    await office.idle()
    assert [turn["kind"] for turn in (await office.runs())[-1]["turns"]].count("agent") == 3


async def test_what_is_past_the_cap_is_said_and_what_is_past_the_context_is_read_in_pieces(office):
    office.script = pointing_at(EXIT)
    await debate_on(office, {"terms.txt": long_text(2500)}, text="What does leaving early cost?")
    run = await result(office)
    assert len(office.prompts("sift")) == 3 and [EXIT in text for text in texts(run, "file")] == [True]
    assert re.match(r"It is long, so \d\d% of it was not read", run["sources"][0]["why"]) and run["verdict"]


async def test_with_no_model_to_read_it_passages_are_picked_by_their_words(office):
    office.script = amended(lambda name, _: error(400, "No.") if name == "sift" else None, pointing_at(EXIT))
    await debate_on(office, {"terms.txt": long_text(200)}, text="What does leaving early cost?")
    run = await result(office)
    assert EXIT in str(texts(run, "file")) and run["sources"][0]["why"].startswith("No model read it")


async def test_a_query_totals_every_row_of_a_table_and_a_bad_one_is_explained(office):
    rows = "".join(f"{'AB'[n % 2]},{n}\n" for n in range(1, 1001))
    total = {
        "where": "calculation",
        "name": "Spent",
        "query": "SELECT Team, sum(Cost) AS c FROM t1 GROUP BY 1",
    }
    office.script = looking(total, total | {"query": "SELECT sum(Price) FROM t1"})
    await debate_on(office, {"costs.csv": f"Team,Cost\n{rows}B,TBD\n".encode()})
    run = await result(office)
    assert texts(run, "calculation") == [
        "Spent:\nTeam | c\nA | 250,500\nB | 250,000\n(1 of the 1,001 cells under “Cost” hold no number.)"
    ]
    assert 't1("Team", "Cost")' in office.prompts("skeptic")[0]
    assert "no such column: Price" in office.prompts("skeptic")[1]


async def test_a_sum_that_takes_in_the_tables_own_total_is_refused(office):
    total = {"where": "calculation", "name": "Spent", "query": "SELECT sum(Cost) FROM t1"}
    office.script = looking(total, total | {"query": "SELECT sum(Cost) FROM t1 WHERE Team != 'Total'"})
    await debate_on(office, {"costs.csv": b"Team,Cost\nA,300\nB,405\nTotal,705\n"})
    assert texts(await result(office), "calculation") == ["Spent: 705"]
    assert "Leave that row out" in office.prompts("skeptic")[1]


async def test_a_brief_cites_a_document_by_its_place_and_leaves_formulas_to_the_sheet(office):
    total = json.dumps({"sum": "Spent", "formula": "SELECT sum(Cost) FROM t1"})

    def judged(request):
        *_, row, spent = re.findall(r'<fact id="(F\d+)"', request.user)
        cells = [{"option": "A", "finding": "705", "facts": [row, spent], "status": "met"}]
        return {
            "comparison": [{"criterion": "Cost", "cells": cells}],
            "body": f"| Part |\n|---|\n| 300 [{row}] |\n\nIt is 705 [{spent}].",
        }

    answers = {"reading": lambda _: f'{total}\n{{"answer": null}}', "judge": judged}
    office.script = amended(lambda name, request: answers[name](request) if name in answers else None)
    await debate_on(office, {"*a*|b.csv": b"Team,Cost\nA,300\nB,405\n"})
    text, name = (await result(office))["brief"]["text"], r"\*a\*\|b.csv"
    assert "| Cost | ✓ 705 |" in text and r"The table’s sources: Cost (\*a\*|b.csv, row 3)." in text
    assert f"| 300 ({name}, row 3) |\n\nIt is 705." in text and "SELECT" not in text


@pytest.mark.parametrize("is_wanted", [True, False])
async def test_a_small_model_gets_one_total_of_a_table_before_its_reading(office, monkeypatch, is_wanted):
    monkeypatch.setattr(room, "SMALL_CONTEXT", 10**9)
    figure = 'Total of “Cost "net"” in costs.csv' if is_wanted else "None of these"
    office.script = amended(lambda name, _: {"figure": figure} if name == "total" else None)
    await debate_on(office, {"costs.csv": b'Team,"Cost ""net"""\nA,300\nB,405\n'})
    run = await result(office)
    assert texts(run, "calculation") == [f"{figure}: 705"] * is_wanted and run["verdict"]
    assert ("705" in office.prompts("reading")[0]) == is_wanted and "Team”" not in office.prompts("total")[0]


@pytest.mark.parametrize("edit", ["The licence is 500 a month.", None])
async def test_the_first_readings_sum_is_a_fact_that_goes_with_what_it_uses(office, edit):
    line = json.dumps({"sum": "Three years, in euros", "formula": "4321 * 12 * 3", "uses": ["F1"]})
    office.script = amended(
        lambda name, _: {
            "reading": f'It adds up.\n{line}\n{{"answer": "yes"}}',
            "judge": {"reasoning": "That is 155,556."},
        }.get(name)
    )
    thread = await office.debate(f"{TOPIC} --rounds 1 --wait 1h")
    said = await thread.say(SAM, "The licence is 4,321 a month.")
    await office.idle()
    office.clock.advance(3700)
    run = await result(office)
    assert run["facts"][-1] == {
        "id": "F2",
        "text": "Three years, in euros: 155,556 (assuming 3)",
        "source": {"kind": "calculation", "name": "a calculation", "url": None},
        "formula": "4321 * 12 * 3",
        "uses": ["F1"],
    }
    assert len(office.prompts("reading")) == 1 and "found in no fact" not in await thread.verdict()

    await (office.slack.edit(GENERAL, said, edit) if edit else office.slack.delete(GENERAL, said))
    assert await holders(office, "4321 * 12") == [] and not texts((await office.runs())[0], "calculation")


async def test_a_panelist_finds_only_decisions_that_the_thread_may_hear_of(office):
    for channel, text in ((GENERAL, "Mail goes through Postmark"), (LEADS, "Postmark is being sued")):
        assert await office.command(f"/moot record {text}", ALEX, channel) == ""
    await office.idle()
    office.script = looking({"where": "decisions", "query": "postmark"})
    thread = await office.debate()
    await thread.verdict()
    assert "through Postmark" in office.prompts("judge")[0] and thread.having("decisions: postmark")
    assert not any("sued" in request.user for request in office.model.requests)


async def test_a_decision_that_is_removed_as_it_is_found_is_not_kept(office, monkeypatch):
    assert await office.command("/moot record Mail goes through Postmark") == ""
    await office.idle()
    cite = lookups.cite

    async def removing(host, state, rows):
        for row in rows:
            await host.log.write(partial(removal.remove, given=row.run_id, by=None))
        return await cite(host, state, rows)

    monkeypatch.setattr(lookups, "cite", removing)
    office.script = looking({"where": "decisions", "query": "postmark"})
    await (await office.debate()).verdict()
    assert await holders(office, "through Postmark") == []


async def test_a_scoped_tokens_follow_up_finds_no_decision_of_its_private_channel(office):
    token = ScopedToken("ci", "s" * 20, ("leads",))
    await office.restart(tokens=(token,))
    assert await office.command("/moot record Postmark is being sued", ALEX, LEADS) == ""
    await office.idle()
    before = {message["ts"] for message in office.slack.messages(LEADS)}
    office.script = looking({"where": "decisions", "query": "postmark"})
    body, headers = {"topic": TOPIC, "channel": "leads"}, {"Authorization": f"Bearer {token.secret}"}
    async with aiohttp.request("POST", office.process.url + RUNS, json=body, headers=headers) as response:
        assert response.status == 201
    thread = await office.new_thread(LEADS, before)
    await thread.verdict()
    await thread.say(ALEX, "Skeptic, what of our mail?")
    await thread.shows("Answering")
    assert not any("sued" in request.user for request in office.model.requests)


async def test_a_run_near_its_cap_ends_the_talk_and_still_gets_a_verdict(office):
    script = scripted()

    async def costly(request):
        return completion(await script(request), usage=(1000, 100))

    await office.restart(limits=Limits(run_tokens=4000))
    office.script = costly
    thread = await office.debate(f"{TOPIC} --rounds 3")
    assert "The talk ended early" in await thread.verdict() and len(office.model.requests) == 4


async def test_with_search_a_panelist_finds_a_message_in_other_words_than_the_questions(office):
    await office.slack.say(SAM, GENERAL, "The auditors freeze all systems in May.")
    for number in range(20):
        await office.slack.say(SAM, GENERAL, f"Lunch is at table {number}.")
    office.script = looking({"where": "channel", "query": "auditors freeze"})
    await (await office.debate(f"{TOPIC} --search --rounds 1")).verdict()
    before, after = office.prompts("skeptic")
    assert "all systems" not in before and "all systems" in after


async def test_a_query_or_an_assumed_figure_goes_with_the_message_that_it_came_from(office):
    await office.slack.say(SAM, GENERAL, "Hello.")
    office.script = looking(
        {"where": "sources", "query": "zanzibar"},
        {"where": "sources", "query": "auditors"},
        {"where": "channel", "query": "Zanzibar"},
        {"where": "calculation", "query": "SELECT sum(Cost) + 97531 FROM t1"},
        {"where": "calculation", "query": "97531 +"},
    )
    root = await office.slack.say(ALEX, GENERAL, "A question is coming.")
    thread = Thread(office, GENERAL, root)
    said = await thread.say(SAM, "Dana leaves for Zanzibar, with 97,531 in severance.")
    files = {"terms.txt": long_text(), "costs.csv": b"Team,Cost\nA,10\nB,20\n"}
    await thread.say(ALEX, f"@Moot debate {TOPIC} --search --rounds 1", files=files)
    await result(office)
    assert thread.having("anzibar") and thread.having("97,561")

    await office.slack.delete(GENERAL, said)
    assert await holders(office, "anzibar") == await holders(office, "97531") == []
    assert thread.having("auditors") and not (thread.having("anzibar") or thread.having("97,561"))
