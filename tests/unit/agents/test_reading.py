import pytest

from bot.agents.reading import answer_of, first_reading
from bot.discussion import events as e
from bot.discussion.spec import Person
from tests.support.model_server import completion, in_turn
from tests.support.panel import verdict


@pytest.mark.parametrize(
    ("reading", "answer"),
    [
        ('They failed.\n\nShould we ship? No.\n{"answer": "no"}', "no"),
        ('They passed.\n```json\n{\n  "answer": "Yes"\n}\n```', "yes"),
        ('The answer is SQS, because the riskier one is Kafka.\n{"answer": "SQS"}', "SQS"),
        ("The answer is SQS, because the riskier one is Kafka", None),
        ('答案是肯定的。**{"answer": "yes"}**', "yes"),
        ('Is it yes?\n{"answer": null}', None),
        ('{"answer": "yes or no"}', None),
        ('{"answer": ["yes"]}', None),
        ('A fact says {"answer": "yes"}, which settles nothing.', None),
        ("", None),
    ],
)
def test_a_reading_answers_only_with_the_json_that_ends_it(reading, answer):
    assert answer_of(reading, ["yes", "no", "Kafka", "SQS"]) == answer


async def read(debate, server, *verdicts, working="The tests failed."):
    server.script = in_turn(f'{working}\n{{"answer": "no"}}', *verdicts)
    run = debate(context="The tests failed.")
    run.said("operator", "We already fixed it.", "yes")
    run.add(*await first_reading(run.models, run.state, run.add(e.ReadingStarted()), [], run.meter))
    return run


async def test_the_reading_sees_the_facts_and_no_opinion_and_the_judge_sees_the_reading(debate, server):
    await (await read(debate, server, verdict("no"))).verdict()

    reading, judging = server.requests
    assert "The tests failed." in reading.user and "fixed" not in reading.text
    assert '"no"}</reading>' in judging.user


@pytest.mark.parametrize("overturned_by", ["none", "F9", None, ["F1"]])
async def test_opinion_does_not_overturn_the_reading(debate, server, overturned_by):
    run = await read(debate, server, verdict("yes", overturned_by=overturned_by), verdict("no"))

    assert (await run.verdict()).decision == "no"
    assert server.requests[-1].schema["properties"]["decision"]["enum"] == ["no"]


async def test_a_long_reading_keeps_its_answer(debate, server):
    run = await read(debate, server, working="The tests failed. " * 1500)
    assert len(run.state.reading) <= 24_000 and answer_of(run.state.reading, ["yes", "no"]) == "no"


async def test_a_cited_fact_overturns_the_reading_and_is_shown(debate, server):
    ruled = await (await read(debate, server, verdict("yes", overturned_by="F1"))).verdict()
    assert (ruled.decision, ruled.rests_on) == ("yes", ("F1",))


async def test_peoples_votes_leave_the_judge_free(debate, server):
    run = await read(debate, server, verdict("yes"))
    run.add(e.Voted(by=Person(id="U0SAM", name="Sam"), option="yes"))
    assert (await run.verdict()).decision == "yes"


@pytest.mark.parametrize(
    ("named", "answer"), [({"answer": "no"}, "no"), ({"answer": "unsettled"}, None), ("Hm.", None)]
)
async def test_a_reading_without_its_last_line_has_its_answer_named(debate, server, named, answer):
    server.script = in_turn("The tests failed, so no, because the riskier answer is yes.", named)
    run = debate(context="The tests failed.")
    [reading] = await first_reading(run.models, run.state, run.add(e.ReadingStarted()), [], run.meter)
    assert answer_of(reading.text, ["yes", "no"]) == answer and "riskier" in server.requests[1].user


async def test_a_reading_that_is_cut_off_has_no_answer(debate, server):
    server.script = lambda request: completion('First condition: {"answer": "no"}', finish="length")
    run = debate(context="The tests failed.")
    [reading] = await first_reading(run.models, run.state, run.add(e.ReadingStarted()), [], run.meter)
    assert reading.text and answer_of(reading.text, ["yes", "no"]) is None


async def test_a_reading_of_facts_that_have_changed_since_is_not_used(debate, server):
    run = await read(debate, server, verdict("yes"))
    run.reply("Ana", "The rerun passed.")

    assert (await run.verdict()).decision == "yes"
    assert "<reading>" not in server.requests[-1].user
