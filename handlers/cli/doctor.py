"""`moot doctor`: tries the settings, the database, Slack, the models and the MCP servers."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable
from dataclasses import asdict, dataclass

import platformdirs

from bot.clock import Clock
from bot.config.config import Config
from bot.config.file import load_config
from bot.config.settings import Settings, load_settings
from bot.debates.team_settings import check_writable
from bot.discussion.persona import models_of
from bot.errors import Refusal
from bot.models.call import Meter, ModelError, Prompt, ToolSpec
from bot.models.client import Models
from bot.slack.api import SlackApi
from bot.slack.errors import SlackError
from bot.tools.servers import McpConnection
from bot.tools.tool import ToolError
from handlers.app import identify
from handlers.cli import shell
from handlers.cli.terminal import Terminal, loading
from handlers.slack.manifest import optional_scope_notice, scope_problem
from handlers.slack.socket import socket_url
from storage.database import Database
from storage.errors import StorageError

MODEL_SECONDS = 90
_PROMPT = Prompt("Answer in one word.", "Say hello.", 20)
_CLOCK = ToolSpec("clock", "Tells the time.", {"type": "object", "properties": {}})
_TOOL_PROMPT = Prompt("Use your tools.", "What time is it?", 100, tools=(_CLOCK,))


@dataclass(frozen=True)
class Check:
    """The result of one check. A failure's `detail` is the cause and the fix."""

    name: str
    ok: bool
    detail: str


async def run_doctor(as_json: bool) -> int:
    """Run every check, print the results, and return the exit code."""
    terminal, found = Terminal(), []
    async for check in _checks():
        found.append(check)
        if not as_json:
            mark = ("ok    ", "green") if check.ok else ("FAIL  ", "bold red")
            terminal.line(mark, (f"{check.name}: ", "bold"), check.detail)
    well = all(check.ok for check in found)
    if as_json:
        shell.print_json({"ok": well, "checks": [asdict(check) for check in found]})
    return 0 if well else 1


async def _checks() -> AsyncIterator[Check]:
    try:
        settings = load_settings()
        config = load_config(settings)
    except Refusal as refusal:
        yield Check("settings", False, str(refusal))
        return
    yield Check("settings", True, f"{len(config.personas)} personas")
    yield await _tried("database", _database(settings))
    async for check in _slack(settings):
        yield check
    async for check in check_models(config):
        yield check
    for name, server in config.mcp_servers.items():
        yield await _tried(f"MCP server {name}", _mcp(McpConnection(name, server)))


async def _tried(name: str, attempt: Awaitable[str]) -> Check:
    try:
        return Check(name, True, await attempt)
    except (Refusal, StorageError, ModelError, ToolError) as error:
        return Check(name, False, str(error))
    except SlackError as error:
        return Check(name, False, f"{error}. Check the network, and try again.")


async def _mcp(connection: McpConnection) -> str:
    try:
        return ", ".join(tool.name + " (read-only)" * tool.read_only for tool in await connection.tools())
    finally:
        await connection.close()


async def _database(settings: Settings) -> str:
    database = await Database.open(settings.database_url)
    try:
        await database.write(check_writable)
    finally:
        await database.close()
    return database.backend.name


async def _slack(settings: Settings) -> AsyncIterator[Check]:
    if problem := settings.slack_problem():
        yield Check("slack", False, problem)
    if not settings.slack_bot_token:
        return
    clock = Clock()
    api = SlackApi(settings.slack_bot_token, settings.slack_api_url, clock)

    async def bot_token() -> str:
        await identify(api, clock, attempts=1)
        return f"installed in {api.me.team_name}"

    async def app_token(token: str) -> str:
        await socket_url(api, token)
        return "Socket Mode is on"

    try:
        yield (bot := await _tried("bot token", bot_token()))
        if bot.ok:
            unlisted = api.me.scopes is None
            fine = "Slack did not list them, so they were not checked" if unlisted else "all there"
            problem = scope_problem(api.me.scopes)
            yield Check("scopes", not problem, problem or optional_scope_notice(api.me.scopes) or fine)
        if settings.slack_app_token:
            yield await _tried("app token", app_token(settings.slack_app_token))
        elif settings.slack_signing_secret:
            yield Check("signing secret", True, "set; only a request from Slack can show that it is right")
    finally:
        await api.close()


async def check_models(config: Config) -> AsyncIterator[Check]:
    """Ask each model that a persona uses for a word, and for a tool call."""
    models = Models(config.providers, Clock(), platformdirs.user_cache_path("moot"))

    async def tools(provider: str | None, model: str | None) -> str:
        users = [
            p.name for p in config.personas.values() if p.tools and models_of([p]) == [(provider, model)]
        ]
        try:
            answer = await models.ask(lambda _: _TOOL_PROMPT, Meter(), provider=provider, model=model)
        except ModelError as error:
            if users:
                raise
            return f"a call with a tool failed, which no persona needs yet: {error}"
        if answer.toolless and users:
            raise ModelError(f"It cannot call tools, which {users[0]} has. Give that persona another model.")
        if answer.toolless:
            return "it cannot call tools, which no persona needs yet"
        return "it calls tools" if answer.requests else "it was offered a tool, and did not call it"

    async def ask(provider: str | None, model: str | None) -> str:
        if problem := models.problem(provider, model):
            raise ModelError(problem)
        with loading() as progress:
            await models.prepare([(provider, model)], progress)
        began = time.monotonic()
        try:
            async with asyncio.timeout(MODEL_SECONDS):
                await models.ask(lambda _: _PROMPT, Meter(), provider=provider, model=model)
                took = time.monotonic() - began
                used = await tools(provider, model)
        except TimeoutError:
            raise ModelError(f"No answer in {MODEL_SECONDS} s. Check that the model server is up.") from None
        return f"answered in {took:.1f} s; {used}"

    try:
        for provider, model in config.models:
            name = f"model {models.name(provider, model)}" + (f" at {provider}" if provider else "")
            yield await _tried(name, ask(provider, model))
    finally:
        await models.close()
