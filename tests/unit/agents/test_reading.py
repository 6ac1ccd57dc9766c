import pytest

from bot.agents.reading import answer_of, first_reading
from bot.discussion import events as e
from bot.discussion.spec import Person
from tests.support.model_server import completion, in_turn
from tests.support.panel import verdict


@pytest.mark.parametrize(
    ("reading", "answer"),
    [
        ("They failed.\n\nShould we ship? No.", "no"),
        ("They passed.\n\n**Yes**", "yes"),
        ('So the answer is "ship it".', "ship it"),
        ("答案：no。", "no"),
        ("Should we ship? Open", None),
        ("Answer: yes\nBut it depends on the tests.", None),
        ("It could be yes or no", None),
        ('It could be "yes" or "no".', None),
        ("Ask Bruno", None),
        ("", None),
    ],
)
def test_a_reading_answers_with_the_option_that_it_ends_on(reading, answer):
    assert answer_of(reading, ["yes", "no", "ship it"]) == answer


async def read(debate, server, *verdicts):
    server.script = in_turn("The tests failed.\nAnswer: no", *verdicts)
    run = debate(context="The tests failed.")
    run.said("operator", "We already fixed it.", "yes")
    run.add(await first_reading(run.models, run.state, run.add(e.ReadingStarted()), [], run.meter))
    return run


async def test_the_reading_sees_the_facts_and_no_opinion_and_the_judge_sees_the_reading(debate, server):
    await (await read(debate, server, verdict("no"))).verdict()

    reading, judging = server.requests
    assert "The tests failed." in reading.user and "fixed" not in reading.text
    assert "Answer: no</reading>" in judging.user


@pytest.mark.parametrize("overturned_by", ["none", "F9", None, ["F1"]])
async def test_opinion_does_not_overturn_the_reading(debate, server, overturned_by):
    run = await read(debate, server, verdict("yes", overturned_by=overturned_by), verdict("no"))

    assert (await run.verdict()).decision == "no"
    assert server.requests[-1].schema["properties"]["decision"]["enum"] == ["no"]


async def test_a_cited_fact_overturns_the_reading_and_is_shown(debate, server):
    ruled = await (await read(debate, server, verdict("yes", overturned_by="F1"))).verdict()
    assert (ruled.decision, ruled.rests_on) == ("yes", ("F1",))


async def test_peoples_votes_leave_the_judge_free(debate, server):
    run = await read(debate, server, verdict("yes"))
    run.add(e.Voted(by=Person(id="U0SAM", name="Sam"), option="yes"))
    assert (await run.verdict()).decision == "yes"


async def test_a_reading_that_is_cut_off_has_no_answer(debate, server):
    server.script = lambda request: completion("For the first condition the answer is no.", finish="length")
    run = debate(context="The tests failed.")
    reading = await first_reading(run.models, run.state, run.add(e.ReadingStarted()), [], run.meter)
    assert reading.text and answer_of(reading.text, ["yes", "no"]) is None


async def test_a_reading_of_facts_that_have_changed_since_is_not_used(debate, server):
    run = await read(debate, server, verdict("yes"))
    run.reply("Ana", "The rerun passed.")

    assert (await run.verdict()).decision == "yes"
    assert "<reading>" not in server.requests[-1].user
