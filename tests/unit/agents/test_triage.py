import pytest

from bot.discussion import events as e
from bot.discussion.spec import Standup
from tests.support.model_server import in_turn


@pytest.fixture
def objected(debate):
    def objected(**settings):
        run = debate(**settings)
        run.reply("Ana", "We have no DBA.")
        return run

    return objected


async def test_each_reply_gets_a_kind_of_its_own_in_one_call(objected, server):
    run = objected()
    run.reply("Bo", "Thanks")
    assert await run.triage() == ["fact", "thanks"] and len(server.requests) == 1


async def test_an_unclear_answer_is_asked_for_again_and_never_guessed(objected, server):
    server.script = in_turn("Hard to say.", {"M1": "objection"}, "No question.", {"M1": None})
    assert await objected().triage() == ["objection"]
    assert await objected().triage() == ["unclear"]


async def test_a_long_message_is_never_taken_for_thanks(debate, server):
    server.script = lambda request: {"M1": "thanks"}
    run = debate()
    run.reply("Ana", "Agreed. " + "The licence ends in May. " * 10)
    assert await run.triage() == ["chatter"]


async def test_nothing_to_weigh_costs_no_call(debate, server):
    assert await debate().triage() == [] and not server.requests


async def test_replies_are_weighed_against_the_verdict_and_the_last_few_messages(debate, objected, server):
    first = debate()
    for text in ("It is cheap.", "It is quick.", "It is safe.", "Do we have a DBA?"):
        first.said("operator", text, "yes")
    first.add(e.Ruled(verdict=await first.verdict()), e.Ended(type="completed"))
    await objected(run="run-2", history=[first.state]).triage()

    prompt = server.requests[-1].user
    assert '<verdict decision="yes" status="recommended">Go with yes.' in prompt
    assert '<reply id="M1" by="Ana">We have no DBA.</reply>' in prompt
    assert "It is cheap." not in prompt and "Do we have a DBA?" in prompt


async def test_only_a_reply_that_may_be_an_update_is_taken_for_one(objected, server):
    server.script = lambda request: {"M1": "update", "M2": "update"}
    run = objected()
    assert await run.triage() == ["unclear"]
    run.state.spec = run.state.spec.model_copy(
        update={"standup": Standup.model_construct(name="daily", prompts=())}
    )
    run.reply("Bo", "Shipped the invoices.", update=True)
    assert await run.triage() == ["unclear", "update"]
