import re
from html import unescape

import pytest
from playwright.async_api import expect

from handlers.web.app import PAGES
from storage import runs, spend
from tests.support.loops import begin, ended
from tests.support.office import ALEX, SAM
from tests.support.panel import scripted, speaker, verdict

expect.set_options(timeout=30_000)

MARKUP = '<img src="x"><b>bold</b>'


@pytest.fixture
async def site(office, page):
    """Signed in. No page may break its content security policy."""
    broken = []
    page.on("console", lambda said: "Content Security Policy" in said.text and broken.append(said.text))
    page.on("dialog", lambda dialog: dialog.accept())
    await page.goto(office.process.sign_in_link())
    yield page
    assert not broken


async def go(site, label):
    await site.get_by_role("navigation").get_by_role("link", name=label).click()


async def test_a_person_starts_a_debate_joins_in_and_watches_it_end(office, site):
    office.hold("legal", "judge")
    await expect(site.get_by_text("No debates yet")).to_be_visible()
    await go(site, "New")
    await site.get_by_label("Topic").fill(f"Ship {MARKUP}?")
    for name in ("Strategist", "Skeptic"):
        await site.get_by_role("checkbox", name=name).check()
    await site.get_by_label("One-off persona").fill("Legal")
    await site.get_by_label("What it looks at").fill("Contracts, and fines")
    await site.get_by_label("Rounds").fill("11")
    await site.keyboard.press("Enter")
    await expect(site.get_by_role("alert")).to_contain_text("1 to 10")
    await expect(site.get_by_label("Rounds")).to_be_focused()
    await site.get_by_label("Rounds").fill("2")
    await site.keyboard.press("Enter")

    talk, box = site.get_by_role("log"), site.get_by_label("Say something")
    await expect(talk).to_contain_text("Legal is thinking")
    await box.fill(f"What about {MARKUP}")
    office.release("legal")
    await expect(talk.get_by_role("article")).to_have_count(6)
    await expect(box).to_be_focused()
    await site.get_by_role("button", name="Send").click()
    await expect(talk).to_contain_text(f"What about {MARKUP}")
    office.release()
    await expect(site.get_by_role("region", name="Verdict")).to_contain_text("Go with yes.")
    await expect(site.get_by_role("img", name="Legal: Yes in round 1, Yes in round 2")).to_be_visible()
    await expect(site.get_by_role("heading", level=1)).to_have_text(f"Ship {MARKUP}?")
    await expect(site.locator("main img, #say, #cancel")).to_have_count(0)


async def test_debates_appear_live_and_one_is_cancelled_and_found_in_the_history(office, api, site):
    await api.start("Hire a DBA?", rounds=1)
    await go(site, "Active")
    await expect(site.get_by_text("All quiet")).to_be_visible()
    office.hold("skeptic")
    await office.debate("Move to Postgres?")
    card = site.get_by_role("region", name="Move to Postgres?")
    await expect(card).to_contain_text("Operator speaks")
    await card.get_by_role("button", name="Cancel").click()
    await expect(site.get_by_text("All quiet")).to_be_visible()
    office.release()

    await go(site, "Runs")
    rows = site.get_by_role("list", name="Runs").get_by_role("listitem")
    await expect(rows).to_have_count(2)
    await site.get_by_label("Status").select_option("cancelled")
    await site.get_by_role("button", name="Filter").click()
    await expect(rows).to_have_text([re.compile("Move to Postgres")])
    await site.get_by_label("Topic").fill("dba")
    await site.keyboard.press("Enter")
    await expect(site.get_by_text("No run matches")).to_be_visible()
    await site.get_by_role("link", name="Clear").click()
    await site.get_by_role("link", name="Move to Postgres?").click()
    await expect(site.get_by_role("link", name="Open the thread")).to_have_attribute(
        "href", re.compile("/archives/")
    )

    await site.set_viewport_size({"width": 360, "height": 700})
    for path in (site.url, *(office.process.url + page.path for page in PAGES if page.label)):
        await site.goto(path)
        assert await site.evaluate("document.documentElement.scrollWidth") <= 360, path


async def test_what_models_write_is_text_on_every_page(office, api):
    panel = scripted()

    async def script(request):
        if speaker(request) == "judge":
            return verdict("yes", recommendation=MARKUP, summary=MARKUP, caveats=[MARKUP], actions=[MARKUP])
        if speaker(request) == "reading":
            return f"{MARKUP} is unclear."
        return await panel(request) | {"text": MARKUP}

    office.script = script
    run = await api.start(MARKUP, rounds=1, context=MARKUP, options=["yes", MARKUP])
    for path in ("/", "/active", "/runs", "/decisions", f"/runs/{run['id']}"):
        html = await api.get(path)
        assert "&lt;img" in html and "<img" not in html
    assert "<img" not in await api.get("/runs", topic=f'">{MARKUP}') + await api.get("/runs/<img>", 404)


async def test_the_ledger_holds_child_runs_and_calls_of_any_kind(office, api):
    parent, child = await api.start("Parent?", rounds=1), await api.start("Child?", rounds=1)

    def link(db):
        runs.change(db, child["id"], parent=parent["id"])
        what = {
            "run_id": child["id"],
            "at": office.clock.now(),
            "kind": "tool",
            "speaker": "search",
            "model": "",
        }
        used = dict.fromkeys(("seconds", "calls", "input_tokens", "output_tokens", "priced_usd"), 0)
        spend.add(db, what | used | {"unpriced": False})

    await office.runtime.log.db.write(link)
    html = await api.get(f"/runs/{parent['id']}")
    tokens = sum(run["usage"][way] for run in (parent, child) for way in ("input_tokens", "output_tokens"))
    assert f'href="/runs/{child["id"]}"' in html and ">tool<" in html and f"{tokens:,}" in html


async def test_the_overview_counts_overrides(office, api):
    for reply in ("RESULT: yes", "RESULT: no — too dear", None):
        thread = await office.debate("Ship? --rounds 1")
        await thread.verdict()
        if reply:
            office.clock.advance(7200)
            await thread.say(ALEX, reply)
            await thread.shows("Decided by Alex")
    await api.call("POST", "/api/decisions", 201, json={"decision": "A record takes no time"})
    html = await api.get("/")
    assert "50%" in html and "1 of 2 decisions" in html and "<dd>2 h</dd>" in html
    overridden = await api.get(f"/runs/{(await office.runs())[1]['id']}")
    for words in ("Decided in 2 h", "too dear", "The judge had recommended: Yes", verdict()["reasoning"]):
        assert words in overridden


async def test_new_leaves_the_panel_to_the_channel_and_takes_people_by_name(office, site):
    await office.command("/moot defaults --panelists finance,security")
    await go(site, "New")
    await site.get_by_label("Topic").fill("Ship?")
    await site.get_by_label("Slack channel").fill("#general")
    await site.get_by_label("Decider").fill("Samm")
    await site.keyboard.press("Enter")
    await expect(site.get_by_role("alert")).to_contain_text("Nobody in Slack is called Samm")
    await site.get_by_label("Decider").fill("@sam")
    await site.keyboard.press("Enter")
    await expect(site.get_by_role("heading", name="Ship?")).to_be_visible()
    [run] = await office.runs()
    assert (run["panelists"], run["decider"]) == (["finance", "security"], SAM)


async def test_a_standup_set_by_cron_can_be_edited_but_not_moved_to_a_mistyped_channel(office, api, site):
    given = {"name": "twice", "channel": "general", "when": "0 9,15 * * 1-5", "tz": "UTC"}
    before = await api.call("POST", "/api/standups", 201, json=given | {"participants": [SAM]})
    await go(site, "Standups")
    await site.get_by_role("link", name="Edit").click()
    await expect(site.get_by_label("Participants")).to_have_value("Sam")
    await site.get_by_label("Slack channel").fill("#genral")
    await site.keyboard.press("Enter")
    await expect(site.get_by_label("Slack channel")).to_have_attribute("aria-invalid", "true")
    await site.get_by_label("Slack channel").fill("#general")
    await site.get_by_label("Question to decide").fill("Ship?")
    await site.keyboard.press("Enter")
    await expect(site.get_by_role("link", name="Edit")).to_be_visible()
    after = await api.get("/api/standups/twice")
    assert (after["question"], after["when"], after["participants"]) == ("Ship?", before["when"], [SAM])


async def test_a_decision_is_recorded_and_asked_about(office, site):
    await go(site, "Decisions")
    await site.get_by_role("link", name="Record a decision").click()
    await site.get_by_label("Question").fill("Which queue?")
    await site.get_by_label("Decision", exact=True).fill("SQS")
    await site.keyboard.press("Enter")
    await expect(site.get_by_role("region", name="Verdict")).to_contain_text("SQS")
    await go(site, "Decisions")
    await site.get_by_label("Ask the log").fill("Which queue did we choose?")
    await site.keyboard.press("Enter")
    await expect(site.get_by_role("heading", name="Which queue did we choose?")).to_be_visible()
    await expect(site.get_by_role("list", name="Answer")).to_contain_text("SQS")


async def test_days_are_the_viewers_and_pages_lead_back(office, api):
    runs = [await api.start(f"Topic {number}?", rounds=1) for number in range(3)]
    # The clock stands at 15:00 UTC, which is the next day in Auckland.
    day = runs[0]["created_at"][:10]
    assert "Topic 0" in await api.get("/runs", until=day, tz="America/Chicago")
    assert "Topic 0" not in await api.get("/runs", until=day, tz="Pacific/Auckland")
    html, seen = await api.get("/runs", limit=1), []
    for way in ("next", "next", "prev", "prev"):
        html = await api.call("GET", unescape(re.search(rf'rel="{way}" href="(.*?)"', html)[1]))
        seen += re.findall(r"Topic (\d)", html)
    assert seen == ["1", "0", "1", "2"] and 'rel="prev"' not in html


async def test_a_loops_page_stays_live_past_its_end_and_shows_a_late_override(office, site):
    office.hold("judge")
    run_id, thread = await begin(office)
    await site.goto(f"{office.process.url}/loops/runs/{run_id}")
    office.release()
    await ended(office, run_id)
    await expect(site.get_by_role("button", name="Cancel")).to_have_count(0)
    office.clock.advance(5)
    await thread.say(ALEX, "RESULT: hold — not yet")
    await expect(site.get_by_text("Overridden by Alex: hold")).to_be_visible()
    await expect(site.get_by_text("after the loop had ended")).to_be_visible()
    await expect(site.get_by_text("Moot is not answering")).to_be_hidden()
