import pytest

from bot.discussion import events as e
from bot.models.call import ModelError
from tests.support.model_server import in_turn


@pytest.fixture
def objected(debate):
    def objected(**settings):
        run = debate(**settings)
        run.reply("Ana", "We have no DBA.")
        return run

    return objected


@pytest.mark.parametrize(
    ("answer", "substantial"),
    [({"substantial": True}, True), ({"substantial": "false"}, False), ("**Yes.**", True), ("no", False)],
)
async def test_the_answer_is_read_with_or_without_json(objected, server, answer, substantial):
    server.script = lambda request: answer
    assert await objected().triage() is substantial


@pytest.mark.parametrize(("kind", "substantial"), [("objection", True), ("thanks", False)])
async def test_the_built_in_model_only_names_the_kind_of_message(objected, server, kind, substantial):
    server.script = lambda request: {"kind": kind}
    assert await objected(small=True).triage() is substantial
    assert kind in server.requests[0].schema["properties"]["kind"]["enum"]


async def test_an_unclear_answer_is_asked_for_again_and_never_guessed(objected, server):
    server.script = in_turn("Hard to say.", {"substantial": True}, "Not true.", {"substantial": None})
    assert await objected().triage()
    with pytest.raises(ModelError, match="Mention the bot"):
        await objected().triage()


async def test_nothing_to_weigh_costs_no_call(debate, server):
    assert not await debate().triage()
    assert not server.requests


async def test_replies_are_weighed_against_the_verdict_without_the_turns(debate, objected, server):
    first = debate()
    first.said("operator", "It is cheap.", "yes")
    first.add(e.Ruled(verdict=await first.verdict()), e.Ended(type="completed"))
    await objected(run="run-2", history=[first.state]).triage()

    prompt = server.requests[-1].user
    assert '<verdict decision="yes" status="recommended">Go with yes.' in prompt
    assert '<reply by="Ana">We have no DBA.</reply>' in prompt
    assert "It is cheap." not in prompt
