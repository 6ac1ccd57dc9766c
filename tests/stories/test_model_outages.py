"""The model is down, or hangs."""

import pytest

from bot.discussion.outage import OUTAGE_SECONDS
from handlers.playground.text import visible
from tests.stories.test_tools import equip
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, SAM, TOPIC
from tests.support.panel import amended

WAITING = "The model is not answering"


def down(office, when=lambda name, request: True, status=503):
    """The wait between tries then passes only when a test says so."""
    office.usual, office.clock.short = office.script, 9
    office.script = amended(
        lambda name, request: error(status, "Overloaded") if when(name, request) else None, office.usual
    )


def back(office):
    # A call that is failing just now starts its wait after this.
    office.script, office.clock.short = office.usual, 15
    office.clock.advance(60)


@pytest.mark.parametrize("pattern", ["panel", "round_robin", "manager"])
async def test_a_debate_waits_says_so_once_and_goes_on(office, pattern):
    down(office, lambda *_: len(office.model.requests) > 3)
    thread = await office.debate(f"{TOPIC} --pattern {pattern}")
    await thread.root_shows(WAITING)
    await office.restart()
    office.clock.advance(40)
    back(office)
    assert "did not" not in await thread.verdict()
    await office.idle()
    assert len(thread.speakers) == 6 and WAITING not in thread.root and not thread.having(WAITING)


async def test_after_a_quarter_of_an_hour_it_fails_once_and_for_all(office):
    down(office, lambda *_: len(office.model.requests) > 3)
    thread = await office.debate()
    await thread.root_shows(WAITING)
    office.clock.advance(OUTAGE_SECONDS - 120)
    assert (await office.runs())[0]["status"] == "running"
    office.clock.short = 15
    assert "Overloaded" in await thread.shows("The judge could not rule")


async def test_a_refused_key_fails_at_once(office):
    down(office, lambda *_: len(office.model.requests) > 3, status=401)
    assert "API key" in await (await office.debate()).shows("Failed")


async def test_a_fault_of_one_prompt_is_no_outage(office):
    down(office, lambda name, _: name == "strategist")
    thread = await office.debate(f"{TOPIC} --pattern round_robin --rounds 1")
    assert "Strategist did not answer" in await thread.verdict()


async def test_a_panelists_own_model_holds_up_nobody(office):
    await equip(office, "{model: other}")
    down(office, lambda _, request: request.model == "other")
    assert "did not answer" in await (await office.debate(f"{TOPIC} --rounds 1")).verdict()


async def test_an_objection_that_could_not_be_sorted_is_sorted_later(office):
    thread = await office.debate(f"{TOPIC} --rounds 1")
    await thread.verdict()
    down(office, lambda name, _: name == "triage")
    await thread.say(SAM, "No, the licence forbids it.")
    await office.until(lambda: 10 in office.clock.slept or len(office.prompts("triage")) > 4)
    assert len(thread.speakers) == 3
    back(office)
    office.clock.short = 15
    await thread.shows("unchanged")
    assert "licence forbids" in office.prompts("judge")[-1]


@pytest.mark.parametrize("status", [503, 401])
async def test_a_standups_digest_needs_no_model(office, status):
    await office.command("/moot standup add daily --when daily 9:30 --participants @Sam")
    down(office, status=status)
    await office.command("/moot standup run daily")
    thread = await office.new_thread()
    await thread.say(SAM, "Load tests. I'm blocked on staging.")
    await thread.root_shows("Everyone has answered")
    office.clock.advance(60)
    assert "blocked on staging" in await thread.shows("No model answered")
    if status == 503:
        back(office)
        await thread.verdict()
        await office.idle()
        assert ["Recommended" in visible(message) for message in thread.having("Updates")] == [True]


@pytest.mark.parametrize("hanging", ["skeptic", "judge"])
async def test_stop_does_not_wait_for_a_call(office, hanging):
    office.hold(hanging)
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    await office.until(lambda: office.prompts(hanging))
    await thread.click(ALEX, "Stop")
    await thread.shows("Stopped by Alex")
    await office.until(lambda: not office.runtime._drivers)
    [run] = await office.runs()
    assert run["usage"]["calls"] == len(office.model.requests) and len(office.slack.messages(GENERAL)) == 1
