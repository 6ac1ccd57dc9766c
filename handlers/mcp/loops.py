"""The tools for loops."""

from pydantic import Field

from handlers.mcp.discussions import Lookup
from handlers.mcp.tool import Backend, Report, Tool
from handlers.mcp.waiting import MAX_BLOCK, awaited
from handlers.web.api.loops import LoopStart
from handlers.web.api.start import Input
from handlers.web.client import Json
from handlers.web.loops import Loops


class Launch(LoopStart):
    name: str = Field(description="A published loop's name.")
    block: float | None = Field(
        None,
        ge=0,
        le=MAX_BLOCK,
        description="Return after this many seconds, ended or not. By default, wait.",
    )


async def loop_list(backend: Backend, _: Input, report: Report) -> Json:
    """List the team's loops, with what each is for and the inputs that it takes."""
    return await Loops(backend).every()


async def loop_run(backend: Backend, launch: Launch, report: Report) -> Json:
    """Run a loop: it asks a Slack channel, checks the decision and acts on it. Returns the run at its end.

    Only the status `done` means that it went through; read `decision` and `nodes` for what came of it. If
    people may take longer than you can wait, set `block` and ask again with loop_get.
    """
    loops = Loops(backend)
    run = await loops.start(launch.name, "native_tool", launch.inputs)
    return await awaited(run, loops.follow, _progress, launch.block, report)


async def loop_get(backend: Backend, lookup: Lookup, report: Report) -> Json:
    """Look up a loop's run: its status, and each node's state and output."""
    loops = Loops(backend)
    return await awaited(await loops.run(lookup.id), loops.follow, _progress, lookup.block, report)


def _progress(run: Json) -> str:
    return f"Run {run['id']}: {run['steps'][-1]['text'] if run['steps'] else run['status']}"


TOOLS = (
    Tool(loop_list, Input, read_only=True),
    Tool(loop_run, Launch, failed=lambda run: bool(run["ended_at"]) and run["status"] != "done"),
    Tool(loop_get, Lookup, read_only=True),
)
