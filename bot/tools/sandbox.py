"""Runs a model's Python in Monty, in its own process, with no files, network or host functions."""

from typing import Any

from bot.tools.tool import PYTHON, Tool, ToolContext, ToolError

SECONDS = 5
MEMORY = 64 * 2**20
OUTPUT = 100_000


async def _run(arguments: dict[str, Any], _: ToolContext) -> str:
    from pydantic_monty import AsyncMonty, CollectString, MontyError, ResourceLimits

    if not isinstance(code := arguments.get("code"), str):
        raise ToolError('Give the program as the string "code".')
    printed = CollectString(OUTPUT)
    limits = ResourceLimits(max_feed_duration_secs=SECONDS, max_memory=MEMORY, max_total_sleep_secs=1)
    try:
        async with (
            AsyncMonty(max_processes=1, request_timeout=2 * SECONDS) as pool,
            pool.checkout(limits=limits) as session,
        ):
            value = await session.feed_run(code, print_callback=printed)
        return (printed.output + ("" if value is None else repr(value))).strip() or "It printed nothing."
    except (MontyError, ValueError) as error:
        raise ToolError(f"{printed.output}{error}") from None


SANDBOX = Tool(
    PYTHON,
    "Runs a short Python program, to work out numbers. It has math, statistics, json and re, and no files or "
    "network. Returns what it prints and the value of its last line.",
    {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]},
    read_only=True,
    run=_run,
)
