import asyncio
from email.utils import formatdate

import pytest
from aiohttp import web

from bot.models.call import ModelError, Outage
from tests.support.model_server import completion, error, in_turn, stream

KEY = "sk-test-0123456789abcdef"


@pytest.mark.parametrize(
    ("status", "message", "code", "fix"),
    [
        (401, f"Incorrect API key provided: {KEY}", "invalid_api_key", "Set TEAM_KEY"),
        (400, f"API key not valid: {KEY}", None, "Set TEAM_KEY"),
        (403, f"{KEY} (sk-test***cdef) is blocked", None, "Set TEAM_KEY"),
        (429, "You exceeded your current quota.", "insufficient_quota", "Add credit"),
        (429, "余额不足或无可用资源包,请充值。", "1113", "Add credit"),
        (402, "Insufficient Balance", None, "Add credit"),
        (400, "Your credit balance is too low.", None, "Add credit"),
        (400, "You have reached your specified API usage limits.", None, "Add credit"),
        (400, "You have reached your specified workspace API usage limits.", None, "Add credit"),
        (429, "Your prepayment credits are depleted.", "RESOURCE_EXHAUSTED", "Add credit"),
        (429, "Your project has exceeded its monthly spending cap.", "RESOURCE_EXHAUSTED", "Add credit"),
        (404, "The API deployment for this resource does not exist.", "DeploymentNotFound", "Set MOOT_MODEL"),
        (404, "The model `old` does not exist.", "model_not_found", "Set MOOT_MODEL"),
        (404, "model 'old' not found, try pulling it first", None, "Set MOOT_MODEL"),
        (400, "The model `old` has been decommissioned.", None, "Set MOOT_MODEL"),
        (404, "Not Found", None, "/v1"),
        (200, "No auth credentials found", 401, "Set TEAM_KEY"),
    ],
)
async def test_what_a_person_must_fix_fails_at_once(server, ask, connect, meter, status, message, code, fix):
    server.script = lambda request: error(status, message, code)
    with pytest.raises(ModelError, match=fix) as raised:
        await ask(connect(api_key=KEY, key_name="TEAM_KEY"))
    assert raised.value.permanent
    assert "cdef" not in str(raised.value)
    assert (len(server.requests), meter.usage.calls) == (1, 0)


async def test_a_permanent_error_is_a_problem_for_a_minute_or_until_a_call_works(server, ask, models, clock):
    server.script = in_turn(error(402, "No credit"), error(402, "No credit"), "Yes.")
    with pytest.raises(ModelError):
        await ask()
    assert "no credit" in models.problem()
    assert models.problem(model="another") is None
    clock.advance(61)
    assert models.problem() is None
    with pytest.raises(ModelError):
        await ask()
    await ask()
    assert models.problem() is None


@pytest.mark.parametrize(
    "fault",
    [
        lambda: error(500, "Oops"),
        lambda: error(429, "You exceeded your current quota. Please retry in 2s."),
        lambda: error(200, "Overloaded", 503),
        lambda: error(200, "Slow down", "rate_limit_exceeded"),
        lambda: web.Response(status=502, text="<html>Bad gateway</html>"),
        lambda: web.Response(text=""),
        lambda: web.json_response({"choices": None}),
        lambda: web.json_response({"choices": [{"message": 7}], "usage": {"prompt_tokens": "many"}}),
        lambda: stream({"choices": [{"delta": {"content": "Sh"}}]}, done=False),
    ],
)
async def test_a_passing_fault_is_retried(server, ask, fault):
    server.script = in_turn(fault(), "Yes.")
    assert (await ask()).text == "Yes."


async def test_retries_end(server, ask, models, meter):
    server.script = lambda request: error(503, "Overloaded")
    with pytest.raises(ModelError, match="HTTP 503: Overloaded") as raised:
        await ask()
    assert (raised.value.permanent, models.problem()) == (False, None)
    assert (len(server.requests), meter.usage.calls) == (5, 0) and isinstance(raised.value, Outage)


async def test_retry_after_is_honoured_in_each_form(server, ask, clock):
    waits = [{"retry-after": formatdate(clock.now() + 9)}, {"retry-after": "7"}, {"retry-after-ms": "250"}]
    server.script = in_turn(*(error(429, "Slow down", headers=wait) for wait in waits), "Yes.")
    await ask()
    assert clock.slept == [pytest.approx(8.5, abs=0.51), 7, 0.25]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (lambda: error(429, "Slow down", headers={"retry-after": "3600"}), "rate limiting"),
        (lambda: error(400, "Something else"), "Something else"),
        (lambda: completion(None, refusal="I can't."), "declined"),
        (lambda: web.Response(text="<html>Sign in</html>", content_type="text/html"), "/v1"),
    ],
)
async def test_what_a_retry_would_not_help_is_not_retried(server, ask, fault, said):
    server.script = lambda request: fault()
    with pytest.raises(ModelError, match=said):
        await ask()
    assert len(server.requests) == 1


async def test_a_server_that_goes_away_is_reported(server, ask, meter):
    arrived = asyncio.Event()

    async def hang(request):
        arrived.set()
        await asyncio.Event().wait()

    server.script = hang
    call = asyncio.create_task(ask())
    await arrived.wait()
    await server.stop()
    with pytest.raises(ModelError, match=r"No answer came from the model server.*could not connect"):
        await call
    assert meter.usage.calls == 1


async def test_a_stream_is_read_though_none_was_asked_for(server, ask, meter):
    server.script = lambda request: stream(
        {"choices": []},
        {"choices": [{"delta": {"content": "<thi"}}]},
        {"choices": [{"delta": {"content": "nk>Hmm.</think>Ship"}}]},
        {"choices": [{"delta": {"content": " it."}, "finish_reason": "stop"}]},
    )
    assert (await ask()).text == "Ship it."
    assert meter.usage.estimated


async def test_content_in_parts_and_half_an_emoji(server, ask):
    parts = [{"type": "thinking", "text": "Hmm."}, {"type": "text", "text": "Ship it.\ud83d"}]
    server.script = in_turn(completion(parts))
    assert (await ask()).text == "Ship it."
