"""`moot doctor`: tries the settings, the database, Slack, the models and the MCP servers."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import asdict
from importlib.metadata import version

import platformdirs

from bot.clock import Clock
from bot.config.config import Config
from bot.config.file import load_config
from bot.config.settings import Settings, load_settings
from bot.discussion.persona import models_of
from bot.errors import Refusal
from bot.models.call import Meter, ModelError, Prompt, ToolSpec
from bot.models.client import Models
from bot.server.presence import is_served
from bot.team.team_settings import check_writable
from bot.tools.servers import McpConnection
from handlers.cli import shell
from handlers.cli.terminal import Terminal, loading
from handlers.doctor.checks import Check, Report, Status, tried
from handlers.doctor.slack import check_slack
from storage.database import Database

MODEL_SECONDS = 90
_PROMPT = Prompt("Answer in one word.", "Say hello.", 20)
_CLOCK = ToolSpec("clock", "Tells the time.", {"type": "object", "properties": {}})
_TOOL_PROMPT = Prompt("Use your tools.", "What time is it?", 100, tools=(_CLOCK,))


_MARKS: dict[Status, tuple[str, str]] = {
    "ok": ("ok    ", "green"),
    "note": ("note  ", "yellow"),
    "skipped": ("skip  ", "dim"),
    "failed": ("FAIL  ", "bold red"),
}


async def run_doctor(channel: str | None, as_json: bool) -> int:
    """Run every check, print the results, and return the exit code."""
    if channel is not None and not channel.strip(" #"):
        raise Refusal("`--channel` takes a channel's name or id, as in `--channel general`.")
    report = Report(lambda _: None) if as_json else printed_report()
    try:
        settings = load_settings()
        config = load_config(settings)
    except Refusal as refusal:
        report.add(Check("settings", "failed", str(refusal)))
    else:
        report.add(Check("settings", "ok", f"Moot {version('moot')}, {len(config.personas)} personas"))
        await check_install(settings, config, report, channel)
        async for check in check_models(config):
            report.add(check)
        for name, server in config.mcp_servers.items():
            report.add(await tried(f"MCP server {name}", _mcp(McpConnection(name, server))))
    if as_json:
        shell.print_json({"ok": report.ok, "checks": [{**asdict(c), "ok": c.ok} for c in report.checks]})
    elif channel is None and report.ok:
        Terminal().line("\nTo try Moot in Slack itself, run: ", ("moot doctor --channel CHANNEL", "bold"))
    return 0 if report.ok else 1


def printed_report() -> Report:
    """Return a report that prints a line for each check."""
    terminal = Terminal()
    return Report(
        lambda check: terminal.line(_MARKS[check.status], (f"{check.name}: ", "bold"), check.detail)
    )


async def check_install(settings: Settings, config: Config, report: Report, channel: str | None) -> None:
    """Check the database and Slack. With `channel`, post a thread there and delete it again."""
    served = None

    async def database() -> str:
        nonlocal served
        db = await Database.open(settings.database_url)
        try:
            await db.write(check_writable)
            # The server that MOOT_URL names has a database of its own.
            served = await is_served(db) or (None if settings.url else False)
        finally:
            await db.close()
        return db.backend.name

    report.hide(settings, config)
    report.add(await tried("database", database()))
    await check_slack(settings, config, report, channel, served=served)


async def _mcp(connection: McpConnection) -> str:
    try:
        return ", ".join(tool.name + " (read-only)" * tool.read_only for tool in await connection.tools())
    finally:
        await connection.close()


async def check_models(config: Config) -> AsyncIterator[Check]:
    """Ask each model that a persona uses for a word, and for a tool call."""
    models = Models(config.providers, Clock(), platformdirs.user_cache_path("moot"))

    async def tools(provider: str | None, model: str | None) -> str:
        users = [
            p.name for p in config.personas.values() if p.tools and models_of([p]) == [(provider, model)]
        ]
        try:
            answer = await models.complete(lambda _: _TOOL_PROMPT, Meter(), provider=provider, model=model)
        except ModelError as error:
            if users:
                raise
            return f"a call with a tool failed, which no persona needs yet: {error}"
        if answer.toolless and users:
            raise ModelError(
                f"It cannot call tools, which {users[0]} has, so it can use only the read-only ones. "
                "Give that persona another model."
            )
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
                await models.complete(lambda _: _PROMPT, Meter(), provider=provider, model=model)
                took = time.monotonic() - began
                used = await tools(provider, model)
        except TimeoutError:
            raise ModelError(f"No answer in {MODEL_SECONDS} s. Check that the model server is up.") from None
        return f"answered in {took:.1f} s; {used}"

    try:
        for provider, model in config.models:
            name = f"model {models.name(provider, model)}" + (f" at {provider}" if provider else "")
            yield await tried(name, ask(provider, model))
    finally:
        await models.close()
