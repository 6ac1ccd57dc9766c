"""People back several options, or rank them."""

import pytest

from bot.decisions import export, finding
from handlers.playground.text import nodes, visible
from tests.support.office import ALEX, GENERAL, KIM, SAM

WHERE = "Where do we meet? --options Oslo,Rome,Bern --wait 10m"


async def floor(office, method, topic=WHERE):
    thread = await office.debate(f"{topic} --vote {method}")
    await thread.shows("The floor is open* until")
    return thread


async def rank(thread, user, *options):
    await thread.window(user, "Vote…")
    names = ["option", *(f"option:{n}" for n in range(2, len(options) + 1))]
    return await thread.slack.submit(user, dict(zip(names, options, strict=True)))


async def recorded(office):
    [record] = [one async for one in finding.every_decision(office.runtime.log)]
    return record


def charted(message):
    series = [node for node in nodes(message) if "name" in node and "data" in node]
    return {one["name"]: [(point["label"], point["value"]) for point in one["data"]] for one in series}


async def test_a_ranking_finds_the_option_that_all_can_live_with(office):
    thread = await floor(office, "ranked")
    await rank(thread, SAM, "Oslo", "Bern")
    await rank(thread, KIM, "Rome", "Bern")
    await rank(thread, ALEX, "Bern")
    await thread.shows("1. Bern  ·  2. Oslo = Rome (tie)\nRanked by Sam, Kim and Alex.")
    await office.restart()
    await thread.click(ALEX, "Decide now")

    assert "1. Bern  ·  2. Oslo = Rome (tie)" in await thread.verdict()
    assert "1. Bern\n2. Oslo = Rome (tie)" in office.prompts("judge")[0]
    assert charted(thread.having("Recommended")) == {
        "First choice": [("Bern", 1), ("Oslo", 1), ("Rome", 1)],
        "Second choice": [("Bern", 2), ("Oslo", 0), ("Rome", 0)],
    }
    [run] = await office.runs()
    assert run["verdict"]["vote_result"] == [["Bern"], ["Oslo", "Rome"]]
    ranking = {"option": "Oslo", "choices": ["Oslo", "Bern"], "ranked": True}
    assert run["votes"][0] == {"by": SAM, "name": "Sam", **ranking}
    record = await recorded(office)
    assert "Sam: Oslo, then Bern" in export.markdown(record)
    assert export.COLUMNS["vote_result"](record) == ["1. Bern", "2. Oslo = Rome (tie)"]


async def test_an_option_is_ranked_once_and_a_change_starts_from_the_earlier_ranking(office):
    thread = await floor(office, "ranked")
    refused = await rank(thread, SAM, "Rome", "Oslo", "Rome")
    assert "higher already" in refused.body["errors"]["option:3"]
    assert (await office.runs())[0]["votes"] == []
    await office.slack.close_modal(SAM)
    await rank(thread, SAM, "Rome", "Oslo")
    await thread.shows("1. Rome  ·  2. Oslo")
    await rank(thread, SAM, "Bern")
    await thread.shows("1. Bern  ·  2. Oslo")


async def test_whoever_backs_the_decision_among_others_does_not_dissent(office):
    thread = await floor(office, "multiple")
    await thread.vote(SAM, ["Rome", "Oslo"])
    await thread.vote(KIM, ["Rome", "Bern"])
    await thread.say(ALEX, "RESULT: Oslo")
    said = await thread.shows("Kim dissents.")
    assert "*People:* Rome 2 (Sam and Kim)" in said
    assert charted(thread.having("Kim dissents.")) == {"Votes": [("Rome", 2), ("Bern", 1), ("Oslo", 1)]}
    assert "Kim: Rome, Bern" in export.markdown(await recorded(office))


async def test_a_chart_that_slack_refuses_is_left_out_and_the_buttons_stay(office):
    thread = await floor(office, "multiple")
    await office.idle()
    office.slack.fail("chat.update", "invalid_blocks")
    await thread.vote(SAM, ["Rome"])
    assert "Vote…" in await thread.shows("Rome 1 (Sam)")
    assert not charted(thread.having("Rome 1 (Sam)"))
    [refused] = [call for call in office.slack.calls if call.error == "invalid_blocks"]
    assert charted(refused.args["blocks"])
    office.slack.calls.remove(refused)


async def test_options_that_begin_alike_get_their_result_in_words(office):
    one, other = "The conference centre north", "The conference centre south"
    thread = await floor(office, "multiple", f"Where? --options {one},{other} --wait 10m")
    await thread.vote(SAM, [one, other])
    await thread.shows(f"{other} 1 (Sam)")
    assert not charted(thread.having(f"{other} 1 (Sam)"))


@pytest.mark.parametrize("typed", ["rankd", "approval"])
async def test_an_unknown_way_to_vote_is_refused_with_the_known_ones(office, typed):
    ack = await office.slack.command(ALEX, GENERAL, f"/debate {WHERE} --vote {typed}")
    assert "`single`, `multiple` or `ranked`" in visible(ack.body)
