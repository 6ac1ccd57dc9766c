"""The MCP tools. A function's name is its tool's, and its docstring is what the agent reads."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

import anyio
from pydantic import BaseModel, Field

from bot.decisions.filters import machine_zone
from bot.decisions.finding import Search
from bot.errors import Refusal
from bot.runs.listing import Filters
from bot.sources.given import Attachment, attachment
from bot.text.durations import DAY
from handlers.service import STOP_SECONDS, Debate, Json, NewDebate, Service
from handlers.web.api.decisions import QuestionBody, RecordBody
from handlers.web.api.loops import LoopStart
from handlers.web.api.start import Start, StrictModel
from storage.errors import StorageError

HEARTBEAT_SECONDS = 15
"""Clients give up on a call that reports nothing for a while."""
MAX_BLOCK = 31 * DAY

Notify = Callable[[str], Awaitable[None]]
"""Tells the agent of progress."""


@dataclass(frozen=True)
class McpTool:
    """A tool's function, the model of its arguments, and the test for an answer that counts as an error."""

    function: Callable[[Service, Any, Notify], Awaitable[Json]]
    arguments: type[BaseModel]
    read_only: bool = False
    failed: Callable[[Json], bool] = lambda answer: False


# These models' names, and any docstrings, are published in the tools' schemas.
class Question(Start):
    def locate(self, given: str) -> Attachment:
        """This runs on the agent's own machine, so a path will do."""
        return attachment(given)

    block: float | None = Field(
        None,
        ge=0,
        le=MAX_BLOCK,
        description="Return after this many seconds, ended or not. By default, wait.",
    )


class NoArguments(StrictModel, title="Input"):
    pass


class Named(StrictModel):
    id: str = Field(description="A run's id.")


class Lookup(Named):
    block: float = Field(
        0, ge=0, le=MAX_BLOCK, description="Wait up to this many seconds for the run to end."
    )


class Launch(LoopStart):
    name: str = Field(description="A published loop's name.")
    block: float | None = Field(
        None,
        ge=0,
        le=MAX_BLOCK,
        description="Return after this many seconds, ended or not. By default, wait.",
    )


async def discussion_run(service: Service, question: Question, notify: Notify) -> Json:
    """Have a panel debate a question, and wait for the verdict. Returns the run, with `verdict` and `turns`.

    `verdict.rests_on` names the quotations in `facts` that settle it, so that you can check them.
    `brief.text` is the work behind it, as Markdown.
    The panel sees only `topic`, `context` and `attach`, which takes paths and web addresses.
    With `channel` the debate is held in
    Slack, where the team can join in; add `decider` and `wait` to have a person decide. If people may take
    longer than you can wait, set `block` and ask again with discussion_get. A null `verdict` is no approval.
    """
    request = question.request(served=False)
    debate = await service.start_debate(
        NewDebate(request.topic, request.flags, request.context, request.channel, attach=request.attach)
    )
    try:
        return await _wait_for_debate(service, debate, question.block, notify)
    except asyncio.CancelledError:
        # Nobody is left to read a debate that is not in Slack.
        if not debate.json["channel"]:
            with anyio.move_on_after(STOP_SECONDS, shield=True), suppress(Refusal, StorageError):
                await service.cancel_debate(debate.json["id"])
        raise


async def discussion_get(service: Service, lookup: Lookup, notify: Notify) -> Json:
    """Look up a debate: its status, turns, facts, verdict and brief."""
    return await _wait_for_debate(service, await service.get_debate(lookup.id), lookup.block, notify)


async def discussion_list(service: Service, filters: Filters, notify: Notify) -> Json:
    """List debates, newest first, without their turns."""
    return await service.list_debates(filters.model_dump(exclude_defaults=True))


async def discussion_cancel(service: Service, named: Named, notify: Notify) -> Json:
    """Stop a debate. Model calls are cut off, and the judge does not rule."""
    return await _wait_for_debate(service, await service.cancel_debate(named.id), STOP_SECONDS, notify)


async def decisions_search(service: Service, wanted: Search, notify: Notify) -> Json:
    """Find or list what the team has decided before, and why. By default, `tz` is this machine's zone.

    A decision's `standing` is `decided` when a person made or accepted it, `recommended` when only the judge
    did, and `superseded` when it no longer holds. Its `doubts` are later news against what it rests on.
    Set `facts` to read the quotations that it rests on.
    """
    return await service.search_decisions(
        {"tz": machine_zone() or ""} | wanted.model_dump(exclude_defaults=True)
    )


async def decisions_ask(service: Service, asked: QuestionBody, notify: Notify) -> Json:
    """Ask the team's record a question, such as "Why did we choose SQS?" or "What is blocking billing?".

    It covers decisions, open debates, next steps, blockers and standup updates. Each of the `claims` names
    the `entries` that it rests on. Unless `checked` is true, the entries are only matches.
    """
    return await service.ask_decisions(asked.model_dump() | {"tz": asked.tz or machine_zone()})


async def decisions_record(service: Service, new: RecordBody, notify: Notify) -> Json:
    """Put on record a decision that people have made. Never use it for one of your own."""
    return await service.record_decision(new.model_dump())


async def loop_list(service: Service, _: NoArguments, notify: Notify) -> Json:
    """List the team's loops, with what each is for and the inputs that it takes."""
    return await service.list_loops()


async def loop_run(service: Service, launch: Launch, notify: Notify) -> Json:
    """Run a loop: it asks a Slack channel, checks the decision and acts on it. Returns the run at its end.

    Only the status `done` means that it went through; read `decision` and `nodes` for what came of it. If
    people may take longer than you can wait, set `block` and ask again with loop_get.
    """
    run = await service.start_loop(launch.name, "native_tool", launch.inputs)
    return await _wait(run, service.follow_loop_run(run), _loop_progress, launch.block, notify)


async def loop_get(service: Service, lookup: Lookup, notify: Notify) -> Json:
    """Look up a loop's run: its status, and each node's state and output."""
    run = await service.get_loop_run(lookup.id)
    return await _wait(run, service.follow_loop_run(run), _loop_progress, lookup.block, notify)


async def _wait_for_debate(service: Service, debate: Debate, seconds: float | None, notify: Notify) -> Json:
    async def changes() -> AsyncGenerator[Json, None]:
        async with aclosing(service.follow_debate(debate)) as debates:
            async for now in debates:
                yield now.json

    return await _wait(debate.json, changes(), _debate_progress, seconds, notify)


async def _wait(
    run: Json,
    changes: AsyncGenerator[Json, None],
    progress: Callable[[Json], str],
    seconds: float | None,
    notify: Notify,
) -> Json:
    """Return the run at its end, or as it is after `seconds`, and tell the agent how it goes meanwhile."""
    if run["ended_at"] or seconds == 0:
        return run

    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await notify(progress(run))

    heart, told = asyncio.create_task(beat()), ""
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), aclosing(changes):
                async for run in changes:
                    if told != (told := progress(run)):
                        await notify(told)
    finally:
        heart.cancel()
    return run


def _debate_progress(run: Json) -> str:
    status = "waiting for people in Slack" if run["status"] == "waiting" else run["status"]
    if run["status"] == "running" and run["turns"]:
        last = run["turns"][-1]
        status = f"round {last['round']}, {last['name']} " + (
            f"backs {last['ballot']}" if last["ballot"] else "spoke"
        )
    return f"Run {run['id']}: {status}"


def _loop_progress(run: Json) -> str:
    return f"Run {run['id']}: {run['steps'][-1]['text'] if run['steps'] else run['status']}"


TOOLS = (
    McpTool(discussion_run, Question, failed=lambda run: bool(run["ended_at"]) and not run["verdict"]),
    McpTool(discussion_get, Lookup, read_only=True),
    McpTool(discussion_list, Filters, read_only=True),
    McpTool(discussion_cancel, Named),
    McpTool(decisions_search, Search, read_only=True),
    McpTool(decisions_ask, QuestionBody, read_only=True),
    McpTool(decisions_record, RecordBody),
    McpTool(loop_list, NoArguments, read_only=True),
    McpTool(loop_run, Launch, failed=lambda run: bool(run["ended_at"]) and run["status"] != "done"),
    McpTool(loop_get, Lookup, read_only=True),
)
