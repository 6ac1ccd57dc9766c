import asyncio

import httpx2
import pytest
from aiohttp import web

from benchmarks.peers.resources import allow_open_files
from bot.clock import Clock
from bot.models.call import ModelError
from bot.models.connection import Connection
from bot.models.provider import Provider
from tests.support.model_server import completion


async def ask(url, key="key"):
    connection = Connection(Provider(base_url=url, api_key=key), Clock())
    try:
        return await connection.send({"model": "m", "messages": [{"role": "user", "content": "Grüß \ud83d"}]})
    finally:
        await connection.close()


async def test_a_compressed_answer_is_read(server):
    def compressed(request):
        response = completion("Schön.")
        response.enable_compression(web.ContentCoding.gzip)
        return response

    server.script = compressed
    assert (await ask(server.url)).content == "Schön." and server.requests[0].user == "Grüß ?"


async def test_a_redirect_to_another_server_is_followed_without_the_key(server, model):
    model.script = lambda request: "Moved."
    server.script = lambda request: web.Response(
        status=307, headers={"Location": f"{model.url}/chat/completions"}
    )
    assert (await ask(server.url)).content == "Moved."
    assert "authorization" in server.requests[0].headers and "authorization" not in model.requests[0].headers


async def test_a_login_in_the_address_is_sent_in_place_of_the_key(server):
    await ask(server.url.replace("//", "//moot:open@"))
    assert server.requests[0].headers["authorization"] == "Basic bW9vdDpvcGVu"


async def test_the_environments_proxy_is_used_except_for_loopback(server, model, monkeypatch):
    for name in ("NO_PROXY", "no_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1").removeprefix("http://"))
    assert (await ask("http://models.invalid/v1")).content == "Fine."
    await ask(model.url)
    assert [request.headers["host"] for request in server.requests] == ["models.invalid"]


async def test_a_login_in_the_proxys_address_goes_to_the_proxy(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "example.invalid")
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1").replace("//", "//moot:open@"))
    await ask("http://models.invalid/v1")
    assert server.requests[0].headers["proxy-authorization"] == "Basic bW9vdDpvcGVu"


async def test_a_proxy_of_an_unknown_kind_is_refused_with_the_fix(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "example.invalid")
    monkeypatch.setenv("http_proxy", server.url.replace("http", "socks"))
    with pytest.raises(ModelError, match="Set HTTP_PROXY"):
        await ask("http://models.invalid/v1")


async def test_a_server_that_falls_silent_is_given_up(server, monkeypatch):
    monkeypatch.setattr("bot.models.connection._TIMEOUT", httpx2.Timeout(10, read=0.05))

    server.script = lambda request: asyncio.Event().wait()
    failure = (await ask(server.url)).failure
    assert failure.message == "timed out" and failure.billed


async def test_600_calls_are_under_way_at_once(server):
    allow_open_files()
    everyone = asyncio.Barrier(600)

    async def together(request):
        await everyone.wait()
        return "Here."

    server.script, connection = together, Connection(Provider(base_url=server.url), Clock())
    body = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
    try:
        answers = await asyncio.wait_for(asyncio.gather(*(connection.send(body) for _ in range(600))), 60)
    finally:
        await connection.close()
    assert {answer.content for answer in answers} == {"Here."}
