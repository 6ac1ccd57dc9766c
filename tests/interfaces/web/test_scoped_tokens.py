"""A scoped token gets no more than docs/api.md says."""

import json
import re

import pytest

from bot.config.config import ScopedToken
from bot.config.file import load_config
from bot.config.settings import Settings
from handlers.mcp.tools import TOOLS
from handlers.web.app import OPERATIONS, PAGES
from tests.interfaces.mcp.test_tools import agent
from tests.stories.test_tools import calling, equip
from tests.support.office import LAUNCH, LEADS
from tests.support.site import RUNS, events, remotely

CI = ScopedToken("ci", "s" * 20, ("leads", LAUNCH))
AS_CI = {"headers": {"Authorization": f"Bearer {CI.secret}"}}
ITS_OWN = {
    ("GET", RUNS + "/{id}/brief"),
    ("POST", RUNS),
    ("GET", RUNS + "/{id}"),
    ("POST", RUNS + "/{id}/cancel"),
    ("GET", RUNS + "/{id}/events"),
}


@pytest.fixture(autouse=True)
async def scoped(office):
    await office.restart(tokens=(CI, ScopedToken("other", "o" * 20, ("leads",))))


def start(api, status=201, **fields):
    body = {"topic": "Which queue should we use?", "channel": "leads", "rounds": 1, **fields}
    return api.call("POST", RUNS, status, params={"block": 60}, json=body, **AS_CI)


async def test_every_other_route_and_page_is_refused_and_tells_nothing(office, api):
    own = await start(api)
    routes = {(one.method, one.path) for one in (*OPERATIONS, *PAGES) if one.path != "/signin"}
    routes |= {("GET", path) for path in ("/metrics", "/api/openapi.json", "/static/theme.css", "/nothing")}
    for method, path in routes - ITS_OWN:
        async with api.request(method, re.sub(r"\{[^}]+\}", own["id"], path), **AS_CI) as response:
            assert (response.status, [*await response.json()]) == (403, ["error", "field"]), path
    async with api.request("POST", "/signin", data={"token": CI.secret}, **AS_CI) as response:
        assert response.status == 401 and not response.cookies and "Playground" not in await response.text()


async def test_another_tokens_run_is_not_there_even_under_the_same_idempotency_key(api):
    ids = []
    for secret in (CI.secret, "o" * 20):
        headers = {"Authorization": f"Bearer {secret}", "Idempotency-Key": "build-1"}
        body = {"topic": "Ship?", "channel": "leads"}
        ids.append((await api.call("POST", RUNS, 201, json=body, headers=headers))["id"])
    for method, path in ITS_OWN - {("POST", RUNS)}:
        await api.call(method, path.format(id=ids[1]), 404, **AS_CI)


async def test_its_runs_recall_only_public_decisions(office, api):
    for channel, why in (("leads", "Acme is buying us."), ("general", "It is hosted.")):
        body = {"topic": "Which queue should we use?", "decision": "SQS", "why": why, "channel": channel}
        await api.call("POST", "/api/decisions", 201, json=body)
    run = await start(api)
    async with api.request("GET", f"{RUNS}/{run['id']}/events", **AS_CI) as response:
        seen = json.dumps([run, [event async for event in events(response)]])
    assert "It is hosted." in seen and "Acme" not in seen + "".join(office.prompts("judge"))
    assert "Acme" in json.dumps(await api.start("Which queue should we use?", channel=LEADS))


@pytest.mark.parametrize("tool", ["rows", "decisions.search", "discussion.run", "loop.run"])
async def test_it_seats_no_persona_with_a_tool_that_it_was_not_given(office, api, tool):
    await equip(office, f"{{tools: {tool}}}")
    await office.restart(tokens=(CI,))
    for fields in ({}, {"panelists": ["finance", "product"], "judge": "skeptic"}):
        assert f"`{tool}`" in (await start(api, 422, **fields))["error"]
    assert not await office.runs()
    assert (await start(api, panelists=["finance", "product"]))["verdict"]


async def test_a_tool_that_moot_yml_gives_it_is_used(office, api, tmp_path):
    (file := tmp_path / "tokens.yml").write_text(
        "tokens:\n  ci: {token_env: CI, channels: leads, tools: rows}"
    )
    (given,) = load_config(Settings(config_path=file, variables={"CI": CI.secret})).tokens
    await equip(office, "{tools: rows}", calling("rows", table="orders"))
    await office.restart(tokens=(given,))
    assert any(turn.get("tools") for turn in (await start(api))["turns"])


async def test_a_channel_named_like_the_id_that_it_was_given_is_not_its_own(office, api):
    office.slack.add_channel("C0OTHER", LAUNCH.lower(), private=True)
    assert (await start(api, channel=f"#{LAUNCH}"))["channel"] == LAUNCH


async def test_over_mcp_it_has_only_the_tools_for_its_own_debates(office, api, moot):
    other = await api.start(channel="leads")
    moot.env |= remotely(office) | {"MOOT_API_TOKEN": CI.secret}
    given = {"topic": "Ship?", "id": other["id"], "question": "Why?", "decision": "SQS", "name": "release"}
    async with agent(moot) as client:
        for tool in TOOLS:
            needed = {
                name: given[name] for name, one in tool.arguments.model_fields.items() if one.is_required()
            }
            result = await client.call_tool(tool.function.__name__, needed)
            assert result.is_error and "token `ci`" in result.content[0].text, tool.function.__name__
        own = (
            await client.call_tool("discussion_run", {"topic": "Ship?", "channel": "leads"})
        ).structured_content
        for name in ("discussion_get", "discussion_cancel"):
            assert not (await client.call_tool(name, {"id": own["id"]})).is_error
