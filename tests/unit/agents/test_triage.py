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
    ("answer", "substantial", "only_asks"),
    [
        ({"kind": "new fact"}, True, False),
        ({"kind": "Objection"}, True, False),
        ("**Question.**", True, True),
        ({"kind": "agreement"}, False, False),
        ("chatter", False, False),
    ],
)
async def test_the_kind_is_read_with_or_without_json(objected, server, answer, substantial, only_asks):
    server.script = lambda request: answer
    sorted_as = await objected().triage()
    assert (sorted_as.substantial, sorted_as.only_asks) == (substantial, only_asks)


async def test_an_unclear_answer_is_asked_for_again_and_never_guessed(objected, server):
    server.script = in_turn("Hard to say.", {"kind": "objection"}, "No question.", {"kind": None})
    assert (await objected().triage()).substantial
    with pytest.raises(ModelError, match="Mention the bot"):
        await objected().triage()


async def test_nothing_to_weigh_costs_no_call(debate, server):
    assert not (await debate().triage()).substantial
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
