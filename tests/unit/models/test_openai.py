"""OpenAI's own models, at OpenAI and at Azure."""

import json
import re
from dataclasses import replace

import pytest
from aiohttp import web

from bot.models import provider
from bot.models.call import ModelError, Prompt, SharedStart, ToolSpec
from bot.models.provider import DEFAULT_MODEL, Provider
from bot.models.schemas import object_of
from tests.support.model_server import calling, completion, error, in_turn
from tests.support.responses_api import function_call, message, reasoning, refusal, response, usage
from tests.support.schemas import TEXT

SCHEMA = object_of({"text": TEXT})
SUM = ToolSpec("sum", "Adds.", {"type": "object", "properties": {"to": {"type": "integer"}}})
PLAIN = Prompt("Be brief.", "Ship it?", 200)
WITH_TOOL = Prompt("Be brief.", "Sum it.\n", 200, SCHEMA, "turn", (SUM,), turn="run:4")
NO_REASONING = "Function tools with reasoning_effort are not supported. Use /v1/responses."
DATED = "/openai/deployments/{}?api-version=2024-10-21"


@pytest.fixture
def asker(connect, meter):
    def asker(**settings):
        models = connect(**{"api_key": "key", "model": None, **settings})
        return lambda prompt=PLAIN, model=None: models.complete(lambda budget: prompt, meter, model=model)

    return asker


@pytest.fixture
def openai(server, asker, monkeypatch):
    monkeypatch.setattr(provider, "OPENAI_URL", server.url)
    return asker()


@pytest.fixture
def azure(server, asker, monkeypatch):
    root = server.url.removesuffix("/v1")
    monkeypatch.setattr(provider, "_AZURE_HOST", re.compile(re.escape(root)))
    return lambda path, **settings: asker(base_url=root + path, **settings)


def after(*results, **changes):
    pieces = tuple((result,) for result in results)
    return replace(WITH_TOOL, user=f"Sum it.\n{''.join(results)}", results=pieces, **changes)


def output_of(call, text):
    return {"type": "function_call_output", "call_id": call["call_id"], "output": text}


def apis(server):
    return [request.path.rpartition("/")[2] for request in server.requests]


@pytest.mark.parametrize(
    ("url", "whose"),
    [
        (None, "openai"),
        ("https://eu.api.openai.com/v1/", "openai"),
        ("https://acme.openai.azure.com/openai/v1/", "azure"),
        ("https://acme-2.services.ai.azure.com/openai/v1", "azure"),
        ("https://acme.cognitiveservices.azure.com/openai/v1", "azure"),
        ("https://gateway.example/openai/deployments/prod?api-version=2024-10-21", "azure"),
        ("https://api.groq.com/openai/v1", None),
        ("https://api.openai.com.example/v1", None),
    ],
)
def test_whose_address_it_is(url, whose):
    assert (Provider(url).is_openai, Provider(url).is_azure) == (whose == "openai", whose == "azure")


def test_the_scripted_answers_fit_the_sdks_types():
    from openai.types.responses import Response

    answer = response(reasoning("x"), message("One moment."), function_call("sum"))
    assert len(Response.model_validate_json(answer.text).output) == 3


@pytest.mark.parametrize(
    "change",
    [
        {"max_tokens": 99},
        {"max_output_tokens": 5},
        {"reasoning": {"effort": "some"}},
        {"tools": [{"type": "function", "function": {"name": "sum"}}]},
        {"input": [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}]},
        {"input": [function_call("sum")]},
        {"input": [reasoning(None), message("Hi")]},
        {"input": [reasoning("x")]},
        {"text": {"format": {"type": "json_object"}}},
    ],
)
def test_the_scripted_server_refuses_what_openai_does(change):
    body = {"model": "m", "input": [{"role": "user", "content": "Hi"}], "store": False}
    assert refusal(body) is None and refusal(body | change)


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "gpt-6-astra"])
async def test_a_model_reasons_beside_its_tools_and_nothing_is_stored(server, openai, model):
    server.script = in_turn(response(reasoning("x"), function_call("sum", to=3)))
    assert (await openai(WITH_TOOL, model)).requests == (("sum", '{"to": 3}'),)
    tool = {"name": "sum", "description": "Adds.", "parameters": SUM.parameters}
    assert server.requests[0].body == {
        "model": model,
        "input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Sum it.\n"}],
        "store": False,
        "stream": False,
        "max_output_tokens": 4200,
        "reasoning": {"effort": "low"},
        "include": ["reasoning.encrypted_content"],
        "tools": [{"type": "function", **tool, "strict": False}],
        "text": {"format": {"type": "json_schema", "name": "turn", "strict": True, "schema": SCHEMA}},
        "prompt_cache_options": {"mode": "explicit"},
    }


async def test_an_older_model_is_sent_nothing_that_it_lacks(server, openai):
    await openai(replace(WITH_TOOL, max_tokens=5, shared=SharedStart(3, None)), "gpt-4.1")
    assert not {"reasoning", "include", "prompt_cache_options"} & server.requests[0].body.keys()
    assert "breakpoint" not in json.dumps(server.requests[0].body)


async def test_an_image_is_sent(server, openai):
    await openai(replace(PLAIN, image="data:image/png;base64,AA=="))
    assert server.requests[0].body["input"][1]["content"][1]["image_url"] == "data:image/png;base64,AA=="


async def test_reasoning_is_handed_back_with_each_result(server, openai):
    first = [
        reasoning("a"),
        message("Adding.", phase="commentary"),
        function_call("sum"),
        function_call("sum"),
    ]
    second = [reasoning("b"), function_call("sum"), function_call("sum")]
    server.script = in_turn(response(*first), response(*second), "Six.")
    for prompt in (WITH_TOOL, after("1\n", "2\n"), after("1\n", "2\n", "3\n", tools=())):
        answer = await openai(prompt)
    assert answer.text == "Six."
    assert server.requests[-1].body["input"][1:] == [
        {"role": "user", "content": "Sum it.\n"},
        *first,
        output_of(first[2], "1\n"),
        output_of(first[3], "2\n"),
        *second,
        output_of(second[1], "3\n"),
        output_of(second[2], "There is no result for this call."),
    ]


@pytest.mark.parametrize(("encrypted", "turn"), [("x", "run:5"), (None, "run:4")])
async def test_without_its_reasoning_a_model_reads_the_results_in_the_prompt(server, openai, encrypted, turn):
    server.script = in_turn(response(reasoning(encrypted), function_call("sum")), "One.")
    await openai(WITH_TOOL)
    await openai(after("1\n", turn=turn))
    assert server.requests[-1].body["input"][1:] == [{"role": "user", "content": "Sum it.\n1\n"}]


async def test_reasoning_that_is_refused_is_left_out(server, openai):
    refused = error(400, "The encrypted content could not be verified.", "invalid_encrypted_content")
    server.script = in_turn(response(reasoning("x"), function_call("sum")), refused, "One.")
    await openai(WITH_TOOL)
    assert (await openai(after("1\n"))).text == "One."
    assert server.requests[-1].user == "Sum it.\n1\n" and "reasoning" in server.requests[-1].body


async def test_commentary_is_not_the_answer(server, openai):
    server.script = in_turn(response(message("Yes."), message("Let me see.", phase="commentary")))
    assert (await openai()).text == "Yes."


@pytest.mark.parametrize("cut", [reasoning("x"), message("Ye"), function_call("sum") | {"arguments": '{"t'}])
async def test_an_answer_that_spent_its_cap_gets_a_higher_one(server, openai, meter, cut):
    spent = response(cut, status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    server.script = in_turn(spent, "Yes.")
    assert (await openai(WITH_TOOL)).text == "Yes."
    assert ([request.cap for request in server.requests], meter.usage.calls) == ([4200, 16200], 2)


def failed(code, said="It failed."):
    return response(status="failed", error={"code": code, "message": said}, usage=None)


@pytest.mark.parametrize(
    ("reply", "said", "is_permanent"),
    [
        (response(message("", content=[{"type": "refusal", "refusal": "No."}])), "declined", False),
        (
            response(message("Ye"), status="incomplete", incomplete_details={"reason": "content_filter"}),
            "declined",
            False,
        ),
        (failed("invalid_prompt"), "refused the request", False),
        (failed("insufficient_quota"), "Add credit", True),
        (error(401, "Incorrect API key provided", "invalid_api_key"), "Set OPENAI_API_KEY", True),
        (error(404, "The model does not exist.", "model_not_found"), "Set MOOT_MODEL", True),
    ],
)
async def test_what_no_retry_would_mend_fails_at_once(server, openai, reply, said, is_permanent):
    server.script = in_turn(reply)
    with pytest.raises(ModelError, match=said) as raised:
        await openai()
    assert (raised.value.permanent, len(server.requests)) == (is_permanent, 1)


async def test_a_prompt_that_is_too_long_is_rebuilt_shorter(server, openai, connect, meter):
    server.script = in_turn(failed("context_length_exceeded"), "Yes.")
    await connect(api_key="key").complete(lambda budget: Prompt("", "x" * budget, 200), meter)
    first, second = server.requests
    assert second.is_responses and len(second.user) < len(first.user)


@pytest.mark.parametrize(
    "fault",
    [
        failed("server_error"),
        failed("rate_limit_exceeded", "Please try again in 250ms."),
        response(message("Ye"), status="in_progress"),
        response(output=[7, {"type": "message", "content": "?"}], usage="none"),
        response(reasoning("x")),
    ],
)
async def test_a_passing_fault_is_retried(server, openai, fault):
    server.script = in_turn(fault, "Yes.")
    assert (await openai()).text == "Yes." and apis(server) == ["responses"] * 2


@pytest.mark.parametrize(
    ("said", "gone"),
    [
        ("Unsupported parameter: 'reasoning.effort' is not supported with this model.", "effort"),
        ("prompt_cache_breakpoint is not supported on this model", "prompt_cache"),
        ("Invalid parameter: 'text.format' of type 'json_schema' is not supported.", "json_schema"),
    ],
)
async def test_a_refused_parameter_is_left_out_from_then_on(server, openai, said, gone):
    server.script = lambda request: error(400, said) if gone in json.dumps(request.body) else "{}"
    for _ in range(2):
        await openai(Prompt("Answer in JSON.", "Ship it?", 9, SCHEMA, shared=SharedStart(4, SCHEMA)))
    assert apis(server) == ["responses"] * 3


@pytest.mark.parametrize(
    ("status", "said"), [(401, "Missing scopes: api.responses.write."), (404, "Not found")]
)
async def test_a_key_that_may_not_use_the_responses_api_goes_on_working(server, openai, status, said):
    server.script = lambda request: error(status, said) if request.is_responses else "Yes."
    for _ in range(2):
        assert (await openai(replace(PLAIN, shared=SharedStart(4, None)))).text == "Yes."
    assert apis(server) == ["responses", "completions", "completions"]
    body = server.requests[-1].body
    assert body["max_completion_tokens"] and "prompt_cache_breakpoint" in body["messages"][1]["content"][0]


async def test_a_refusal_by_both_apis_is_no_reason_to_change(server, openai):
    server.script = in_turn(error(403, "Region closed"), error(403, "Region closed"), "Yes.")
    with pytest.raises(ModelError, match="Region closed"):
        await openai()
    await openai()
    assert apis(server) == ["responses", "completions", "responses"]


async def test_the_cost_counts_cache_writes_and_reads(server, openai, meter):
    server.script = in_turn(response(message("Yes."), usage=usage(10_000, 100, cached=2000, written=4000)))
    await openai()
    # At $0.10 for a million tokens in and $0.50 out, a write costs 1.25 times, and a read a tenth.
    assert meter.usage.cost_usd == pytest.approx((4000 + 4000 * 1.25 + 2000 * 0.1 + 100 * 5) * 1e-7)


async def test_a_gateway_stays_on_chat_completions_and_its_cache_writes_count(server, asker, meter):
    counts = {"prompt_tokens": 10_000, "completion_tokens": 100}
    counts["prompt_tokens_details"] = {"cache_write_tokens": 10_000}
    server.script = in_turn(web.json_response(json.loads(completion("Yes.").text) | {"usage": counts}))
    await asker()(replace(PLAIN, shared=SharedStart(4, None)))
    assert apis(server) == ["completions"] and "prompt_cache" not in json.dumps(server.requests[0].body)
    assert meter.usage.cost_usd == pytest.approx((10_000 * 1.25 + 100 * 5) * 1e-7)


@pytest.mark.parametrize(
    ("path", "model", "sent"),
    [
        ("/openai/v1/", "gpt-6-astra", "gpt-6-astra"),
        ("/openai/v1/responses", "gpt-6-astra", "gpt-6-astra"),
        (DATED.format("gpt-6-astra"), None, "gpt-6-astra"),
        (DATED.format("prod/chat/completions"), "gpt-6-astra", "prod"),
    ],
)
async def test_azures_openai_models_are_treated_as_openais(server, azure, meter, path, model, sent):
    served = {"x-ms-served-model": "gpt-6-astra"}
    server.script = in_turn(response(function_call("sum"), model=sent, headers=served))
    assert (await azure(path, model=model)(WITH_TOOL)).requests
    [request] = server.requests
    assert (request.path, request.query, request.model) == ("/openai/v1/responses", {}, sent)
    assert request.body["reasoning"] == {"effort": "low"} and request.format == "json_schema"
    assert meter.usage.cost_usd == pytest.approx(100 * 10e-6 + 20 * 50e-6)


@pytest.mark.parametrize(("path", "model"), [("/openai/v1", "prod"), (DATED.format("prod"), None)])
@pytest.mark.parametrize(("served", "then"), [("gpt-6-sol", "responses"), ("DeepSeek-V3", "completions")])
async def test_a_deployment_of_any_name_is_known_by_its_first_answer(
    server, azure, path, model, served, then
):
    server.script = in_turn(
        web.json_response(json.loads(completion("Yes.").text) | {"model": served}), "Yes."
    )
    ask = azure(path, model=model)
    await ask()
    await ask()
    assert apis(server) == ["completions", then]


async def test_or_by_refusing_to_reason_beside_tools(server, azure):
    server.script = lambda r: response(function_call("sum")) if r.is_responses else error(400, NO_REASONING)
    assert (await azure("/openai/v1", model="prod")(WITH_TOOL)).requests
    assert apis(server) == ["completions", "responses"]


async def test_a_gateway_to_azure_may_pass_on_only_the_dated_address(server, azure):
    server.script = lambda r: error(404, "Resource not found") if r.is_responses else calling("sum")
    assert (await azure(DATED.format(DEFAULT_MODEL))(WITH_TOOL)).requests
    last = server.requests[-1]
    assert (last.query, last.headers["api-key"]) == ({"api-version": "2024-10-21"}, "key")
    assert last.body["reasoning_effort"] == "none"
