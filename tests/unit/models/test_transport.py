from aiohttp import web

from bot.clock import Clock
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
