import csv
import io
import json

import pytest
from docx import Document
from playwright.async_api import expect

from bot.decisions import export, finding
from storage import runs
from tests.support.office import ALEX, KIM, SAM
from tests.support.panel import amended, scripted
from tests.support.site import RUNS, events, remotely

SAID = "The licence costs 900 a month <b>[not](bold)</b>."
LATER = "Correction: our only DBA leaves in March."


@pytest.fixture
async def follow_up(office):
    """The id of a follow-up, whose verdict cites Sam from the run before it and Kim from its own."""
    office.hold("skeptic")
    office.thread = thread = await office.debate("Adopt Postgres? --rounds 1")
    office.said = await thread.say(SAM, SAID)
    await office.until(lambda: "Operator" in thread.speakers)
    office.release()
    await thread.verdict()
    await office.idle()
    office.script = scripted(decision="no")
    await thread.say(KIM, f"@Moot {LATER}")
    await office.until(lambda: len(office.prompts("judge")) > 1 and thread.having("Superseded"))
    await office.idle()
    return (await office.runs())[-1]["id"]


async def exported(office, form):
    file = io.StringIO()
    await export.write(finding.every_decision(office.runtime.log), form, file)
    return file.getvalue()


async def test_a_follow_up_has_its_threads_facts_wherever_it_is_read(office, api, moot, follow_up):
    run = await api.get(f"{RUNS}/{follow_up}")
    first, second = run["facts"]
    assert run["follows"] and (first["text"], first["source"]["name"]) == (SAID, "Sam")
    assert LATER in second["text"] and run["verdict"]["rests_on"] == [first["id"], second["id"]]
    assert (await api.call("POST", f"{RUNS}/{follow_up}/cancel"))["facts"] == run["facts"]
    assert "facts" not in (await api.get("/api/decisions"))["decisions"][0]
    assert (await api.get("/api/decisions", facts="true"))["decisions"][0]["facts"] == run["facts"]

    moot.env["MOOT_DATABASE_URL"] = office.database_url
    shown = (await moot.run("discussion", "verdict", follow_up)).out
    assert f"Rests on\n- F1 “{SAID}” — Sam {first['source']['url']}\n" in shown
    assert "What would change it\n- A failed trial." in shown
    moot.env |= remotely(office)
    assert (await moot.run("decisions", "export", "--json")).json["decisions"][-1]["facts"] == run["facts"]

    assert await api.get(f"{RUNS}/{run['follows']}/brief") == run["brief"]
    assert (await moot.run("discussion", "brief", run["follows"])).out == run["brief"]["text"]
    assert (await moot.run("discussion", "brief", follow_up, "--output", "brief.docx")).code == 0
    assert SAID in "".join(one.text for one in Document(moot.folder / "brief.docx").paragraphs)
    assert await api.get(f"/runs/{follow_up}/brief.md") == run["brief"]["text"]


async def test_exports_quote_a_message_until_it_is_deleted(office, follow_up):
    [*_, row] = csv.DictReader(io.StringIO(await exported(office, "csv")))
    assert ",".join(row).endswith(
        "link,rests_on,would_change,facts,vote_result,premises,question,doubts,brief"
    )
    assert f"Sam](<{office.slack.url}" in row["brief"]
    assert f"F1 “{SAID}” — Sam http" in row["rests_on"] and row["would_change"] == "A failed trial."
    markdown = await exported(office, "markdown")
    assert "### Rests on\n\n- F1 “The licence costs 900 a month \\<b\\>\\[not\\](bold)" in markdown
    assert "### Brief\n\n#### No\n" in markdown and "<b>" not in markdown

    await office.slack.delete(office.thread.channel, office.said)
    for _ in range(100):
        await office.idle()
        if "licence" not in await exported(office, "json"):
            break
    for form in ("json", "csv", "markdown"):
        text = await exported(office, form)
        assert "licence" not in text and LATER in text


async def test_the_run_page_links_each_cited_fact_to_its_row(office, page, follow_up):
    await page.goto(office.process.sign_in_link())
    await page.goto(f"{office.process.url}/runs/{follow_up}")
    await page.get_by_role("list", name="Rests on").get_by_role("link", name="F1").click()
    await expect(page.locator(":target")).to_contain_text(SAID)
    assert "/archives/" in await page.locator(":target").get_by_role("link", name="Sam").get_attribute("href")
    await expect(page.get_by_role("region", name="Verdict")).to_contain_text("A failed trial.")
    await expect(page.get_by_role("region", name="Brief")).to_contain_text(SAID)


async def test_a_long_sheet_is_cut_on_the_page_and_whole_in_the_api(api, monkeypatch):
    monkeypatch.setattr("handlers.web.pages.run.MAX_FACTS", 4)
    run = await api.start(rounds=1, context="\n\n".join(f"Site {n} has {n} desks. " * 9 for n in range(30)))
    html = await api.get(f"/runs/{run['id']}")
    assert html.count('id="fact-') == 4 and f"{len(run['facts']) - 4} more" in html
    assert all(f'id="fact-{cited}"' in html for cited in run["verdict"]["rests_on"])


async def test_turns_name_their_model_and_repeats_are_folded(office, api):
    same = {"text": "We should ship it, since the trial went well and nobody has objected."}
    office.script = amended(lambda name, request: None if name == "judge" else same)
    run = await api.start(rounds=1)
    async with api.request("GET", f"{RUNS}/{run['id']}/events") as response:
        turns = [data async for _, name, data in events(response) if name == "discussion.turn_completed"]
    assert [(turn["model"], turn.get("repeats")) for turn in turns] == [
        ("gpt-4o-mini", repeats) for repeats in (None, True, True)
    ]
    html = await api.get(f"/runs/{run['id']}")
    assert html.count("<summary>Repeats an earlier turn") == 2 and html.count('wrote it">gpt-4o-mini') == 3


async def test_summaries_from_before_there_were_facts_still_open(office, api):
    await api.start(rounds=1)
    [run] = (await api.get(RUNS))["runs"]
    del run["verdict"]["rests_on"], run["verdict"]["would_change"]
    await office.runtime.log.db.write(lambda db: runs.change(db, run["id"], summary=json.dumps(run)))
    [listed], [decision] = (await api.get(RUNS))["runs"], (await api.get("/api/decisions"))["decisions"]
    for verdict in (listed["verdict"], decision):
        assert (verdict["rests_on"], verdict["would_change"]) == ([], "")
    for form in ("json", "csv", "markdown"):
        assert run["id"] in await exported(office, form)


async def test_quiet_is_a_boolean_a_choice_on_the_form_and_a_channels_default(office, api, page):
    await api.start(rounds=1, channel="#launch", quiet=True)
    await page.goto(office.process.sign_in_link())
    await page.goto(f"{office.process.url}/new")
    await page.get_by_label("Topic").fill("Ship?")
    await page.get_by_label("Post in Slack").select_option("Only the verdict")
    await page.get_by_role("button", name="Start the debate").click()
    await page.wait_for_url("**/runs/*")
    assert "`--quiet` yes" in await office.command("/moot defaults --quiet", ALEX)
    await api.start(rounds=1, channel="#general")
    await api.start(rounds=1, channel="#general", quiet=False)
    states = [await office.runtime.log.state(run["id"]) for run in await office.runs()]
    assert [state.spec.quiet for state in states] == [True, True, True, False]


async def test_a_standup_that_shows_its_debate_does_so_in_a_quiet_channel(office, api):
    await office.command("/moot defaults --quiet")
    when = {"channel": "#general", "when": "weekdays 9:30", "tz": "UTC", "show_debate": True}
    await api.call("POST", "/api/standups", 201, json={"name": "daily", **when})
    run = await api.call("POST", "/api/standups/daily/run", 201)
    assert not (await office.runtime.log.state(run["id"])).quiet
