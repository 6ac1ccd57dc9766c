import asyncio

import pytest

from bot.models.call import ModelError, Prompt
from bot.models.schemas import object_of
from tests.support.model_server import completion, error, in_turn
from tests.support.schemas import TEXT

SCHEMA = object_of({"text": TEXT, "ballot": TEXT})
NO_MAX_TOKENS = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."


async def test_a_request_is_two_unnamed_messages_with_max_tokens_and_no_temperature(server, ask):
    await ask()
    assert server.requests[0].body == {
        "model": "house-model",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Ship it?"}],
        "max_tokens": 200,
        "stream": False,
    }


async def test_a_schema_keeps_its_order(server, ask):
    await ask(schema=SCHEMA)
    assert server.requests[0].schema_name == "turn"
    assert list(server.requests[0].schema["properties"]) == ["text", "ballot"]


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "System role not supported"),
        (500, "Conversation roles must alternate user/assistant/user/assistant/..."),
        (400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        (400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
    ],
)
async def test_a_refused_system_message_is_folded_into_the_users(server, ask, status, message):
    server.script = lambda request: error(status, message) if request.system else "Yes."
    await ask()
    await ask()
    assert [request.user for request in server.requests] == ["Ship it?"] + ["Be brief.\n\nShip it?"] * 2


async def test_max_completion_tokens_is_used_once_max_tokens_is_refused(server, ask, meter):
    server.script = in_turn(error(400, NO_MAX_TOKENS), "Yes.", "Yes.")
    await ask()
    await ask()
    assert [request.body.get("max_completion_tokens") for request in server.requests] == [None, 200, 200]
    assert meter.usage.calls == 2


async def test_a_refused_temperature_is_dropped(server, ask, connect):
    server.script = in_turn(error(400, "Unsupported value: 'temperature' does not support 0."), "Yes.")
    await ask(connect(temperature=0))
    assert [request.body.get("temperature") for request in server.requests] == [0, None]


async def test_a_cap_over_the_models_limit_is_lowered(server, ask):
    server.script = in_turn(error(400, "max_tokens is too large: 4200. At most 4096 are allowed."), "Yes.")
    await ask(model="qwq")
    assert server.requests[1].body["max_tokens"] == 4096


async def test_formats_are_tried_in_order_for_each_model(server, ask):
    server.script = lambda r: error(400, "This response_format type is unavailable") if r.format else "{}"
    for model in ("one", "one", "two"):
        await ask(schema=SCHEMA, model=model)
    ladder = ["json_schema", "json_object", None]
    assert [request.format for request in server.requests] == [*ladder, None, *ladder]


async def test_one_bad_schema_does_not_cost_later_calls_theirs(server, ask):
    server.script = in_turn(error(400, "Invalid schema for response_format 'turn'"), "{}", "{}")
    await ask(schema=SCHEMA)
    await ask(schema=SCHEMA)
    assert [request.format for request in server.requests] == ["json_schema", "json_object", "json_schema"]


async def test_an_ignored_schema_is_left_to_the_caller(server, ask):
    server.script = in_turn("Just prose.")
    assert (await ask(schema=SCHEMA)).text == "Just prose."


async def test_calls_that_meet_a_quirk_together_step_down_once(server, ask):
    together = asyncio.Barrier(5)

    async def script(request):
        if "max_tokens" in request.body:
            return error(400, NO_MAX_TOKENS)
        if request.format == "json_schema":
            await together.wait()
            return error(400, "response_format json_schema is unavailable")
        return request.format

    server.script = script
    answers = await asyncio.gather(*(ask(schema=SCHEMA) for _ in range(5)))
    assert {answer.text for answer in answers} == {"json_object"}


def filling(word):
    return lambda budget: Prompt("", (word * budget)[:budget], 200)


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 4096 tokens. However, you requested 42000 tokens.",
        "request (42000 tokens) exceeds the available context size (4096 tokens), try increasing it",
        "prompt is too long: 42000 tokens > 4096 maximum",
        "Input is too long for requested model.",
    ],
)
async def test_a_prompt_that_is_refused_as_too_long_is_rebuilt_shorter(server, models, meter, message):
    server.script = lambda r: error(400, message) if len(r.text) / 4 + r.cap > 4096 else "Yes."
    await models.complete(filling("word "), meter)
    server.requests.clear()
    await models.complete(filling("word "), meter)
    assert [8000 < len(request.text) < 16000 for request in server.requests] == [True]


async def test_a_prompt_that_is_silently_cut_is_rebuilt_shorter(server, models, meter):
    def script(request):
        tokens = len(request.text) // 5
        return completion("Cut." if tokens > 2048 else "Whole.", usage=(min(tokens, 2048), 2))

    server.script = script
    assert (await models.complete(filling("word "), meter)).text == "Whole."
    assert meter.usage.calls == 2


async def test_padding_is_not_taken_for_a_cut(server, models, meter):
    server.script = in_turn(completion("Yes.", usage=(3000, 2)))
    await models.complete(lambda budget: Prompt("", ("a" + " " * 30) * 1500, 200), meter)


async def test_a_prompt_that_cannot_shrink_fails_with_the_fix(server, ask):
    server.script = lambda request: error(400, "Too long", "context_length_exceeded")
    with pytest.raises(ModelError, match="larger context"):
        await ask()
    assert len(server.requests) == 1


async def test_the_budget_allows_for_the_script_and_the_answer(server, connect, meter):
    await connect(context_tokens=4096).complete(filling("数据库"), meter)
    assert 3000 < len(server.requests[0].text) < 4400
