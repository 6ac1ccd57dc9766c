"""Private answers as people give them: in haste, in pieces, and corrected afterwards."""

import pytest

from handlers.playground.text import visible
from tests.stories.test_asking import asking
from tests.stories.test_readings import (
    closed,
    conversation,
    digest,
    last_dm,
    reading,
    standup,
    votes,
    without_a_model,
)
from tests.support.office import KIM, SAM


async def lunch(office, vote):
    thread = await office.debate(f"Lunch? --options Pizza,Sushi,Thai --vote {vote} --ask @Sam @Kim")
    await office.idle()
    return thread


async def test_an_option_added_before_the_first_message_is_read_does_not_replace_it(office):
    thread = await lunch(office, "multiple")
    reading(office, fine=["Pizza", "Sushi"], Thai=["Pizza", "Sushi", "Thai"])
    office.hold("stance")
    await office.write(SAM, "Pizza and Sushi are both fine")
    await office.write(SAM, "Thai")
    await office.until(lambda: office.prompts("stance"))
    office.release()
    await closed(office, thread)
    assert await votes(office) == {SAM: ["Pizza", "Sushi", "Thai"]}


@pytest.mark.parametrize(
    "texts", [["1. Thai", "2. Sushi"], ["2. Sushi\n1. Thai"], ["Thai", "> Sushi"], ["1. Thai", "2) Sushi"]]
)
async def test_a_ranking_in_pieces_or_out_of_order_is_read_whole(office, texts):
    thread = await lunch(office, "ranked")
    reading(office, Sushi=["Thai", "Sushi"])
    for text in texts:
        await office.write(SAM, text)
    await closed(office, thread)
    assert await votes(office) == {SAM: ["Thai", "Sushi"]}


async def test_a_bare_option_edited_into_another_needs_no_model(office):
    thread = await lunch(office, "multiple")
    ts = await office.write(SAM, "Thai")
    await office.slack.edit(conversation(office, SAM), ts, "Sushi")
    await closed(office, thread)
    assert await votes(office) == {SAM: ["Sushi"]} and not office.prompts("stance")


async def test_a_change_of_mind_outlasts_the_deleted_first_choice_with_no_model(office):
    thread = await asking(office)
    first = await office.write(SAM, "hold")
    await office.write(SAM, "On second thought I choose ship.")
    await closed(office, thread)
    without_a_model(office, "stance")
    await office.slack.delete(conversation(office, SAM), first)
    assert await votes(office) == {SAM: ["ship"]}


async def test_votes_for_an_own_option_in_two_spellings_follow_their_answers(office):
    thread = await office.debate("Which database? --ask @Sam @Kim")
    await office.idle()
    await office.write(KIM, "I choose Postgres")
    ts = await office.write(SAM, "I choose postgres")
    await closed(office, thread)
    assert await votes(office) == {KIM: ["Postgres"], SAM: ["Postgres"]}
    assert (await thread.shows("What people answered")).count("chose *Postgres*") == 2
    await office.slack.delete(conversation(office, SAM), ts)
    assert await votes(office) == {KIM: ["Postgres"]}


async def test_a_reply_under_the_request_can_be_called_an_answer(office):
    thread = await asking(office)
    await office.write(SAM, "Is QA not out that week?", office.slack.dms(SAM)[0]["ts"])
    await office.press(SAM, "I did not take that", "It is my answer")
    await closed(office, thread)
    assert "Is QA not out" in await thread.shows("What people answered")


async def test_a_change_of_mind_under_the_receipt_is_not_lost(office):
    thread = await asking(office)
    await office.write(SAM, "hold")
    await office.write(SAM, "Sorry, I choose ship.", (await office.dm(SAM, "Counted"))["ts"])
    await office.press(SAM, "What is that message for?", "answer_to:0")
    await closed(office, thread)
    assert await votes(office) == {SAM: ["ship"]}


async def test_a_decider_can_correct_a_mistyped_result(office):
    thread = await office.debate("Ship? --options ship,hold --decider @Kim")
    await office.dm(KIM, "needs your decision")
    ts = await office.write(KIM, "RESULT: hodl — QA is out")
    await office.idle()
    await office.slack.edit(conversation(office, KIM), ts, "RESULT: hold — QA is out")
    await office.press(KIM, "What is that message for?", "answer_to:0")
    await thread.shows("Decided by Kim")


async def test_a_late_update_that_is_edited_while_it_is_read_goes_into_the_digest(office):
    await standup(office)
    await office.write(KIM, "Fixed the login.")
    await digest(office)
    ts = await office.write(SAM, "Shipped the invoces.")
    await office.idle()
    office.hold("stance")
    await office.press(SAM, "What is that message for?", "answer_to:0")
    await office.until(lambda: len(office.prompts("stance")) == 2)
    await office.slack.edit(conversation(office, SAM), ts, "Shipped the invoices.")
    office.release()
    assert "Shipped the invoices." in await digest(office)


async def test_a_promise_that_is_edited_into_a_late_update_is_offered_to_the_digest(office):
    await standup(office)
    await office.write(KIM, "Fixed the login.")
    ts = await office.write(SAM, "will do")
    await digest(office)
    await office.slack.edit(conversation(office, SAM), ts, "Shipped the invoices.")
    assert "What is that message for?" in await last_dm(office, SAM)
    await office.press(SAM, "What is that message for?", "answer_to:0")
    assert "Shipped the invoices." in await digest(office)


async def test_a_promise_that_is_edited_into_an_answer_too_late_is_refused_aloud(office):
    thread = await asking(office)
    ts = await office.write(SAM, "will do")
    await closed(office, thread)
    await office.slack.edit(conversation(office, SAM), ts, "hold")
    assert await votes(office) == {}
    assert any("That has closed" in visible(m) for m in office.slack.dms(SAM) + office.slack.ephemerals(SAM))


async def test_a_pass_that_is_deleted_too_late_brings_back_no_answer(office):
    thread = await asking(office)
    await office.write(KIM, "ship")
    await office.write(SAM, "hold")
    ts = await office.write(SAM, "pass")
    await closed(office, thread)
    await office.slack.delete(conversation(office, SAM), ts)
    assert await votes(office) == {KIM: ["ship"]}
    assert "Counted: hold" not in await last_dm(office, SAM)
    assert "*Passed:* Sam" in await thread.verdict()
