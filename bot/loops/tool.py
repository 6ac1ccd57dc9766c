"""The tool with which a persona starts a loop."""

from functools import partial
from typing import Any

from bot.discussion.errors import Refusal
from bot.loops import starts
from bot.runtime.runtime import Runtime
from bot.tools.tool import LOOP, Occasion, Tool, ToolError


def loop_tool(runtime: Runtime) -> Tool:
    fields = {"name": {"type": "string"}, "inputs": {"type": "object"}}
    return Tool(
        LOOP,
        "Starts one of the team's published loops, by name, with its inputs. It does not wait for the end.",
        {"type": "object", "properties": fields, "required": ["name"]},
        read_only=False,
        run=partial(_run, runtime),
    )


async def _run(runtime: Runtime, arguments: dict[str, Any], occasion: Occasion) -> str:
    """Waiting could never end, since the loop may need the thread that its caller holds."""
    parent, inputs = occasion.state, arguments.get("inputs") or {}
    if not isinstance(inputs, dict):
        raise ToolError("`inputs` must be an object.")
    request = starts.Request(
        str(arguments.get("name", "")),
        "native_tool",
        inputs,
        starter=parent.origin.starter,
        key=f"{parent.id}/{occasion.use.id}",
        parent=parent.id,
        depth=parent.origin.depth + 1,
    )
    try:
        run = await runtime.log.change(lambda change: starts.start(change, request, runtime.config))
    except Refusal as refusal:
        raise ToolError(str(refusal)) from None
    occasion.child = run.id
    return f"The loop {run.loop.name} has started as run {run.id}. Its outcome is not known yet."
