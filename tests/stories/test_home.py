from bot.config.config import Limits
from handlers.service.local import LocalService
from tests.support.log import decided, home, recommended
from tests.support.office import ALEX, KIM, SAM, TOPIC


def waiting(shown):
    return shown.partition("Running")[0].partition("Recent decisions")[0]


async def test_an_empty_home_says_how_to_start(office):
    assert "@Moot should we" in await home(office, ALEX)


async def test_the_messages_tab_draws_nothing(office):
    await office.slack.open_home(ALEX, tab="messages")
    assert office.slack.home(ALEX) is None


async def test_a_verdict_waits_for_its_starter_until_it_is_accepted(office):
    thread = await recommended(office, TOPIC)
    assert "Accept or override" in waiting(await home(office, ALEX))
    assert "Nothing waits for you" in await home(office, SAM)
    await thread.click(ALEX, "Accept")
    shown = await home(office, ALEX)
    assert "Nothing waits for you" in shown and "Decided by Alex" in shown


async def test_a_debate_waits_for_its_decider_even_once_it_has_stalled(office):
    thread = await office.debate(f"{TOPIC} --decider @Sam --wait 1h")
    await office.idle()
    assert "You decide. The judge advises *Yes*" in waiting(await home(office, SAM))
    assert f"Waiting for <@{SAM}>" in (await home(office, KIM)).partition("Running")[2]
    office.clock.advance(3700)
    await thread.shows("Stalled")
    assert "a late result still counts" in await home(office, SAM)
    await thread.say(SAM, "RESULT: no")
    await office.idle()
    assert "Nothing waits for you" in await home(office, SAM)


async def test_a_next_step_waits_for_its_owner_while_the_decision_stands(office):
    thread = await decided(office, TOPIC)
    await thread.click(ALEX, "Next steps")
    await office.slack.submit(ALEX, {"owner:0": SAM})
    assert "Your next step: Write the plan." in await home(office, SAM)
    assert "Your next step" not in await home(office, KIM)
    await thread.say(ALEX, "RESULT: no")
    await office.idle()
    assert "Your next step" not in await home(office, SAM)


async def test_a_busy_home_says_that_there_is_more(office):
    await office.restart(limits=Limits(runs_per_person=20))
    office.hold("strategist", "operator", "skeptic")
    for number in range(11):
        await office.debate(f"Question {number}? --decider @Sam")
    shown = await home(office, SAM)
    assert "Question 10?" in shown and "Question 0?" not in shown and "Older ones are not shown" in shown
    assert "Older ones are not shown" in await office.command("/moot list")


async def test_imported_records_push_no_decision_off_home(office, tmp_path):
    await office.command("/moot record Tabs")
    await office.idle()
    (folder := tmp_path / "adr").mkdir()
    for number in range(10):
        record = f"# Rule {number}\n\nDate: {2050 - number}-03-04\n\n## Decision\n\nWe do it."
        (folder / f"{number}.md").write_text(record)
    await LocalService(office.runtime).import_decisions(folder)
    shown = await home(office, ALEX)
    assert shown.index("Tabs") < shown.index("Rule 0") < shown.index("2050-03-04") < shown.index("Rule 6")
    assert "Rule 7" not in shown
