"""What hosted providers and gateways are reported to do."""

import json

import pytest
from aiohttp import web

from bot.agents.turn import read_turn
from bot.models.call import Answer, ModelError, Prompt, ToolSpec
from bot.models.schemas import object_of
from tests.support.model_server import calling, completion, error, in_turn
from tests.support.schemas import TEXT

SCHEMA = object_of({"ballot": TEXT})
WITH_TOOL = Prompt("", "Sum it.", 200, tools=(ToolSpec("sum", "Adds.", {"type": "object"}),))
NO_REASONING = "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'."


@pytest.mark.parametrize(("model", "calls"), [("gpt-6-luna", 2), ("house-model", 3)])
async def test_tools_go_without_reasoning_where_they_must(server, models, meter, model, calls):
    server.script = lambda r: (
        calling("sum") if r.body.get("reasoning_effort") == "none" else error(400, NO_REASONING)
    )
    for _ in range(2):
        assert (await models.complete(lambda _: WITH_TOOL, meter, model=model)).requests == (("sum", "{}"),)
    assert len(server.requests) == calls


async def test_a_model_that_cannot_stop_reasoning_answers_without_its_tools(server, models, meter):
    def script(request):
        if request.body.get("reasoning_effort") == "none":
            return error(400, "Unsupported value: 'reasoning_effort' does not support 'none'.")
        return error(400, NO_REASONING) if "tools" in request.body else "Four."

    server.script = script
    answer = await models.complete(lambda _: WITH_TOOL, meter)
    assert (answer.text, answer.toolless) == ("Four.", True)


@pytest.mark.parametrize(
    ("usage", "billed"),
    [
        ({"total_tokens": 1020}, 920),
        ({"total_tokens": 130, "completion_tokens_details": {"reasoning_tokens": 10}}, 30),
        ({"completion_tokens_details": {"reasoning_tokens": 900}}, 920),
        ({"total_tokens": 120, "completion_tokens_details": {"reasoning_tokens": 10}}, 20),
    ],
)
async def test_all_that_is_billed_is_counted(server, ask, meter, usage, billed):
    body = json.loads(completion("Yes.").text)
    server.script = lambda _: web.json_response(body | {"usage": body["usage"] | usage})
    await ask()
    assert (meter.usage.input_tokens, meter.usage.output_tokens) == (100, billed)


@pytest.mark.parametrize(
    ("said", "wait"),
    [
        ({"message": "You exceeded your current quota.", "details": [{"retryDelay": "50s"}]}, 50),
        ({"message": "Quota exceeded. Please retry in 50.5s."}, 50.5),
        ({"message": "Rate limit reached. Please try again in 1m30s."}, 90),
        ({"message": "Rate limit reached. Please try again in 250ms."}, 0.25),
        ({"message": "Please retry after 1 minute."}, 60),
        ({"message": "Slow down.", "retry_after": 50}, 50),
        ({"message": "Max retry: 3 models tried.", "retry_after_ms": 50000}, 50),
        ({"message": "Please wait 50 seconds, or try again after 2027-01-01."}, 50),
        ({"message": "The limit resets in about 50 seconds."}, 50),
    ],
)
async def test_a_wait_that_is_only_in_the_body_is_kept(server, ask, clock, said, wait):
    clock.short = 100
    server.script = in_turn(web.json_response([{"error": said}], status=429), "Yes.")
    assert ((await ask()).text, clock.slept) == ("Yes.", [wait])


async def test_an_answer_in_the_reasoning_field_is_used_or_asked_for_again(server, ask):
    server.script = lambda _: completion("", reasoning_content='{"ballot": "yes"}')
    assert (await ask(schema=SCHEMA)).text == '{"ballot": "yes"}'
    musing = completion("", reasoning_content='Perhaps {"ballot": "no"}')
    server.script = lambda r: musing if r.format == "json_schema" else '{"ballot": "yes"}'
    assert (await ask(schema=SCHEMA)).text == '{"ballot": "yes"}'


def test_of_a_draft_and_a_turn_in_no_known_wrapper_the_last_counts():
    said = (
        'Musing {so}: {"text": "Hold.", "ballot": "no"} Done.\n```json\n{"text": "Go.", "ballot": "yes"}\n```'
    )
    assert read_turn(Answer(said)) == ("Go.", False, {"text": "Go.", "ballot": "yes"})


@pytest.mark.parametrize("status", [400, 422, 500])
async def test_a_long_prompt_that_is_refused_in_unknown_words_is_tried_shorter(server, models, meter, status):
    server.script = lambda r: error(status, "Eingabe zu groß") if len(r.text) > 9000 else "Yes."
    answer = await models.complete(lambda budget: Prompt("", ("word " * 8000)[:budget], 200), meter)
    assert answer.text == "Yes." and 4500 < len(server.requests[-1].text) <= 9000


async def test_a_refusal_that_no_shortening_mends_is_reported_as_it_came(server, models, meter):
    server.script = lambda _: error(400, "Region closed")
    for build in (lambda budget: Prompt("", "x" * min(budget, 9000), 9), lambda _: Prompt("", "x" * 9000, 9)):
        with pytest.raises(ModelError, match="Region closed"):
            await models.complete(build, meter)
    assert len(server.requests) == 4


@pytest.mark.parametrize("after", ["\n\ndata: [DONE]\n\n", "\x00\x00", '\n{"cost": 1}'])
async def test_bytes_after_the_json_are_ignored(server, ask, after):
    server.script = lambda _: web.Response(text=completion("Yes.").text + after)
    assert (await ask()).text == "Yes."


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
async def test_an_address_keeps_its_query(server, ask, connect, path):
    await ask(connect(base_url=f"{server.url}{path}?api-version=2024-10-21", api_key="key"))
    [request] = server.requests
    assert (request.query, request.headers["api-key"]) == ({"api-version": "2024-10-21"}, "key")


@pytest.mark.parametrize("status", [400, 401, 404, 503])
async def test_an_error_holds_no_address(server, ask, status):
    server.script = lambda _: error(status, f"{server.url} could not reach gpu-7.corp:8000 or 10.0.0.7")
    with pytest.raises(ModelError) as raised:
        await ask()
    assert not any(part in str(raised.value) for part in ("127.0", "gpu-7", "10.0"))
