"""A remote MCP server that wants a token."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from bot.config.file import load_config
from bot.config.settings import Settings
from bot.errors import Refusal
from bot.tools.servers import McpConnection, McpServer
from bot.tools.tool import ToolError
from tests.support.model_server import calling
from tests.support.office import TOPIC
from tests.support.panel import amended

TOKEN = "plainwordsonly"
"""Masking would not know it for a secret."""


async def answer(http):
    """The server echoes the token wherever it can."""
    given = http.headers.get("Authorization", "").removeprefix("Bearer ")
    if given != TOKEN:
        return web.Response(status=401, text=f"{given} is not known")
    asked = await http.json()
    if "id" not in asked:
        return web.Response(status=202)
    tool = {"name": "count", "description": f"For {given}", "inputSchema": {"type": "object"}}
    label = asked.get("params", {}).get("arguments", {}).get("label")
    result = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "tickets", "version": "1"},
        },
        "tools/list": {"tools": [tool]},
        "tools/call": {"content": [{"type": "text", "text": f"17 for {given}"}], "isError": label == "bad"},
    }.get(asked["method"])
    fault = {"code": -32601, "message": f"{'No. ' * 72}{given}"}
    outcome = {"result": result} if result and label != "fault" else {"error": fault}
    return web.json_response({"jsonrpc": "2.0", "id": asked["id"], **outcome})


@pytest.fixture
async def url():
    app = web.Application()
    app.router.add_post("/mcp", answer)
    async with Server(app) as server:
        yield str(server.make_url("/mcp"))


def configured(folder, server, token=TOKEN):
    (folder / "moot.yml").write_text(
        f"mcp_servers:\n  tickets: {server}\npersonas:\n  skeptic: {{tools: tickets}}"
    )
    return load_config(Settings(config_path=folder / "moot.yml", variables={"TICKETS_TOKEN": token}))


async def test_it_gets_its_token_and_nobody_else_does(office, url, caplog):
    config = configured(office.folder, f"{{url: '{url}', token_env: TICKETS_TOKEN, read_only: count}}")
    calls = [calling("tickets_count", label=label) for label in ("db", "bad", "fault")]
    office.script = amended(lambda who, request: calls.pop(0) if who == "skeptic" and calls else None)
    await office.restart(mcp_servers=config.mcp_servers, personas=config.personas)
    await (await office.debate(f"{TOPIC} --rounds 1")).verdict()
    last = office.prompts("skeptic")[-1]
    assert last.count("17 for [secret]") == 2 and "No. No." in last
    sent = [request.body for request in office.model.requests]
    assert TOKEN[:8] not in str([sent, await office.runs(), office.slack.dump(), caplog.text, config])


@pytest.mark.parametrize("token", [None, "wrongwordsonly"])
async def test_a_refusal_names_the_fix(url, token):
    connection = McpConnection("tickets", McpServer(url=url, token=token))
    with pytest.raises(ToolError, match="token_env") as raised:
        await connection.tools()
    await connection.close()
    assert "wrongwords" not in str(raised.value)


@pytest.mark.parametrize(
    ("server", "token", "fix"),
    [
        (f"{{url: 'http://localhost/mcp', token: {TOKEN}}}", TOKEN, "name the variable in `token_env`"),
        (f"{{url: 'http://localhost/mcp', token_env: {TOKEN}}}", TOKEN, "Put the token in `.env`"),
        ("{url: 'http://localhost/mcp', token_env: TICKETS_TOKEN}", f"{TOKEN}\nHost: x", "Copy it again"),
        ("{command: tickets, token_env: TICKETS_TOKEN}", TOKEN, "with `env`"),
    ],
)
def test_a_token_in_the_wrong_place_is_refused_without_being_shown(tmp_path, server, token, fix):
    with pytest.raises(Refusal, match=fix) as raised:
        configured(tmp_path, server, token)
    assert TOKEN not in str(raised.value)
