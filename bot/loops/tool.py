"""The tool with which a persona starts a loop."""

from functools import partial
from typing import Any

from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.loops import starts
from bot.tools.tool import LOOP, Tool, ToolContext, ToolError


def loop_tool(runtime: Runtime) -> Tool:
    fields = {"name": {"type": "string"}, "inputs": {"type": "object"}}
    return Tool(
        LOOP,
        "Starts one of the team's published loops, by name, with its inputs. It does not wait for the end.",
        {"type": "object", "properties": fields, "required": ["name"]},
        read_only=False,
        run=partial(_run, runtime),
    )


async def _run(runtime: Runtime, arguments: dict[str, Any], context: ToolContext) -> str:
    """Waiting could never end, since the loop may need the thread that its caller holds."""
    parent, inputs = context.state, arguments.get("inputs") or {}
    if not isinstance(inputs, dict):
        raise ToolError("`inputs` must be an object.")
    request = starts.LoopRequest(
        str(arguments.get("name", "")),
        "native_tool",
        inputs,
        starter=parent.origin.starter,
        key=f"{parent.id}/{context.use.id}",
        parent=parent.id,
        depth=parent.origin.depth + 1,
    )
    try:
        run = await runtime.log.write(lambda tx: starts.start(tx, request, runtime.config))
    except Refusal as refusal:
        raise ToolError(str(refusal)) from None
    context.child = run.id
    return f"The loop {run.loop.name} has started as run {run.id}. Its outcome is not known yet."
