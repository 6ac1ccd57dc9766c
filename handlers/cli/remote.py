"""`moot discussion …` against the server in MOOT_URL. Output and exit codes are those of a local run."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, aclosing
from typing import Any

from bot.config.settings import load_settings
from bot.discussion.spec import USUAL_OPTIONS
from bot.discussion.state import State
from bot.text.files import read_text
from bot.text.flags import split_list, unquote
from handlers.cli import shell
from handlers.cli.likeness import likeness
from handlers.cli.outcome import check_expectation, exit_code, show_cancelled, show_verdict
from handlers.cli.terminal import Terminal
from handlers.web.client import RUNS, Client, run_path

STOP_SECONDS = 5


def connect() -> AbstractAsyncContextManager[Client]:
    return Client.open(load_settings())


async def start(
    topic: str,
    values: Mapping[str, str],
    file: str | None,
    channel: str | None,
    expect: str | None,
    as_json: bool,
) -> int:
    check_expectation(expect, split_list(unquote(values.get("options", ""))))
    body: dict[str, Any] = {flag.replace("-", "_"): value for flag, value in values.items()}
    body |= {"topic": topic, "context": read_text(file) if file else None, "channel": channel or None}
    async with connect() as client:
        run = await client.call("POST", RUNS, body=body)

        async def states() -> AsyncIterator[State]:
            nonlocal run
            async with aclosing(client.follow(run)) as changes:
                async for run in changes:
                    yield likeness(run)

        try:
            await Terminal(stderr=as_json).watch(states())
        except asyncio.CancelledError:
            if channel:
                shell.complain(f"It goes on in Slack. To stop it: moot discussion cancel {run['id']}", 0)
            else:
                run = await client.call("POST", f"{run_path(run['id'])}/cancel", {"block": 1}, attempts=1)
    if as_json:
        shell.print_json(run)
    return exit_code(likeness(run), expect)


async def list_runs(limit: int, cursor: int | None, as_json: bool) -> None:
    async with connect() as client:
        page = await client.call("GET", RUNS, {"limit": limit, "cursor": cursor})
    shell.print_json(page) if as_json else Terminal().runs(page)


async def describe(run_id: str, as_json: bool) -> None:
    async with connect() as client:
        run = await client.call("GET", run_path(run_id))
    shell.print_json(run) if as_json else Terminal().whole(likeness(run))


async def verdict(run_id: str, expect: str | None, as_json: bool) -> int:
    async with connect() as client:
        asked = await client.call("GET", run_path(run_id))
        run = await client.call("GET", run_path(run_id), {"current": True})
    is_open_question = tuple(run["options"][: len(USUAL_OPTIONS)]) == USUAL_OPTIONS
    check_expectation(expect, () if is_open_question else run["options"])
    return show_verdict(asked["id"], likeness(run), run, expect, as_json)


async def cancel(run_id: str, as_json: bool) -> None:
    async with connect() as client:
        before = await client.call("GET", run_path(run_id))
        run = await client.call("POST", f"{run_path(run_id)}/cancel", {"block": STOP_SECONDS})
    had_ended = bool(before["ended_at"]) and before["id"] == run["id"]
    shell.print_json(run) if as_json else show_cancelled(likeness(run), had_ended)
