import asyncio
import subprocess
import sys
from typing import get_args

import pytest

from bot.discussion.usage import Usage
from bot.models.call import ModelError, Prompt
from bot.models.prices import price
from bot.models.provider import DEFAULT_MODEL, OPENAI_URL
from bot.models.response import Tokens
from tests.support.model_server import completion, in_turn


def test_importing_the_client_leaves_the_slow_libraries_alone():
    code = "import sys, bot.models.client; assert not {'openai', 'genai_prices', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_default_model_is_known_to_the_sdk_and_has_a_price():
    from openai.types import ChatModel

    assert DEFAULT_MODEL in get_args(ChatModel)
    whole = price(OPENAI_URL, DEFAULT_MODEL, Tokens(1000, 100))
    assert 0 < price(OPENAI_URL, DEFAULT_MODEL, Tokens(1000, 100, cached=900)) < whole


async def test_preparing_sends_nothing(server, models):
    await models.prepare([(None, None), ("missing", None)])
    assert server.requests == []


async def test_the_environment_never_reaches_a_server(server, ask, connect, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    await ask(connect())
    await ask(connect(api_key="given\n"))
    assert [request.headers.get("authorization") for request in server.requests] == [None, "Bearer given"]
    assert "ambient" not in str([request.headers for request in server.requests])


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"base_url": None}, "Set OPENAI_API_KEY"),
        ({"base_url": "localhost:11434"}, "not a URL"),
        ({"base_url": "http://localhost:port"}, "not a URL"),
        ({"api_key": "“key”"}, "Copy the key again"),
    ],
)
def test_bad_settings_are_a_problem_before_any_call(connect, settings, fix):
    assert fix in connect(**settings).problem()


async def test_an_unknown_provider(models, meter):
    assert "no provider named acme" in models.problem("acme")
    assert not models.is_built_in("acme")
    with pytest.raises(ModelError) as raised:
        await models.complete(lambda budget: Prompt("a", "b", 1), meter, provider="acme")
    assert raised.value.permanent


def test_names(connect):
    assert connect().name() == "house-model"
    assert connect().name(model="other") == "other"
    assert connect(model=None).name() == DEFAULT_MODEL


async def test_every_billed_request_counts(server, ask, meter):
    server.script = in_turn(completion("", usage=(1000, 500)), completion("Yes.", usage=(1000, 500)))
    await ask(model="gpt-4.1-mini")
    assert (meter.usage.calls, meter.usage.tokens, meter.usage.cost_usd) == (2, 3000, 0.0024)
    assert not meter.usage.estimated


@pytest.mark.parametrize("model", ["house-model", "deepseek-r1", "gpt-oss-20b"])
async def test_a_self_hosted_model_has_no_price(ask, meter, model):
    await ask(model=model)
    assert meter.usage.cost_usd is None


async def test_missing_usage_is_estimated(server, ask, meter):
    server.script = in_turn(completion("Ship it.", usage=None))
    await ask()
    assert meter.usage == Usage(
        calls=1, input_tokens=5, input_characters=17, output_tokens=2, unpriced=True, estimated=True
    )


async def test_a_call_cancelled_in_flight_counts_and_a_queued_one_does_not(server, ask, connect, meter):
    arrived = asyncio.Event()

    async def hang(request):
        arrived.set()
        await asyncio.Event().wait()

    server.script = hang
    models = connect(max_concurrent=1)
    calls = [asyncio.create_task(ask(models)) for _ in range(2)]
    await arrived.wait()
    for call in calls:
        call.cancel()
    await asyncio.wait(calls)
    assert all(call.cancelled() for call in calls)
    assert meter.usage == Usage(calls=1, input_tokens=5, input_characters=17, unpriced=True, estimated=True)
    # Whatever was still queued would go before this.
    server.script = lambda request: "Yes."
    await ask(models)
    assert len(server.requests) == 2


async def test_calls_do_not_queue_for_a_connection(server, ask):
    # Over aiohttp's default pool of 100, and under the 256 open files that macOS allows.
    everyone = asyncio.Barrier(105)

    async def script(request):
        await everyone.wait()
        return "Yes."

    server.script = script
    await asyncio.gather(*(ask() for _ in range(everyone.parties)))


async def test_a_closed_client_stays_closed(ask, models):
    await ask()
    await models.close()
    with pytest.raises(ModelError, match="shutting down"):
        await ask()
