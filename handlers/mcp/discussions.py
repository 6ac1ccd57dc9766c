"""The tools for debates."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial

import anyio
from pydantic import Field

from bot.debates import actions, listing
from bot.discussion.report import full_report
from bot.errors import Refusal
from handlers.mcp.tool import Backend, Report, Tool
from handlers.mcp.waiting import MAX_BLOCK, awaited
from handlers.web.api.start import Input, Start
from handlers.web.client import RUNS, Client, Json, run_path
from storage.errors import StorageError

STOP_SECONDS = 5


class Question(Start):
    block: float | None = Field(
        None,
        ge=0,
        le=MAX_BLOCK,
        description="Return after this many seconds, ended or not. By default, wait.",
    )


class Named(Input):
    id: str = Field(description="A run's id.")


class Lookup(Named):
    block: float = Field(
        0, ge=0, le=MAX_BLOCK, description="Wait up to this many seconds for the run to end."
    )


async def discussion_run(backend: Backend, question: Question, report: Report) -> Json:
    """Have a panel debate a question, and wait for the verdict. Returns the run, with `verdict` and `turns`.

    The panel sees only `topic` and `context`, so put the facts there. With `channel` the debate is held in
    Slack, where the team can join in; add `decider` and `wait` to have a person decide. If people may take
    longer than you can wait, set `block` and ask again with discussion_get. A null `verdict` is no approval.
    """
    if isinstance(backend, Client):
        run = await backend.call("POST", RUNS, body=question.model_dump(exclude={"block"}, exclude_none=True))
    else:
        request = question.request(served=False)
        spec = await backend.check(request)
        if request.channel is None:
            await backend.models.prepare(spec.models)
        run = dict(full_report(await backend.start(request)))
    try:
        return await _awaited(backend, run, question.block, report)
    except asyncio.CancelledError:
        # Nobody is left to read a debate that is not in Slack.
        if not run["channel"]:
            with anyio.move_on_after(STOP_SECONDS, shield=True), suppress(Refusal, StorageError):
                await _stop(backend, run["id"])
        raise


async def discussion_get(backend: Backend, lookup: Lookup, report: Report) -> Json:
    """Look up a debate: its status, turns and verdict."""
    if isinstance(backend, Client):
        run = await backend.call("GET", run_path(lookup.id))
    else:
        run = dict(full_report(await backend.log.read(lambda snapshot: listing.find(snapshot, lookup.id))))
    return await _awaited(backend, run, lookup.block, report)


async def discussion_list(backend: Backend, filters: listing.Filters, _: Report) -> Json:
    """List debates, newest first, without their turns."""
    if isinstance(backend, Client):
        return await backend.call("GET", RUNS, filters.model_dump(exclude_defaults=True))
    return await backend.log.read(lambda snapshot: listing.page(snapshot, filters))


async def discussion_cancel(backend: Backend, named: Named, report: Report) -> Json:
    """Stop a debate. Model calls under way finish first, and the judge does not rule."""
    return await _awaited(backend, await _stop(backend, named.id), STOP_SECONDS, report)


async def _stop(backend: Backend, run_id: str) -> Json:
    if isinstance(backend, Client):
        return await backend.call("POST", f"{run_path(run_id)}/cancel")
    state = await backend.log.write(lambda tx: actions.stop(tx, listing.find(tx, run_id).id, None))
    return dict(
        full_report(
            await backend.see_stopped(state) if state.origin.channel or state.origin.served else state
        )
    )


async def _awaited(backend: Backend, run: Json, seconds: float | None, report: Report) -> Json:
    return await awaited(run, partial(_changes, backend), _progress, seconds, report)


async def _changes(backend: Backend, run: Json) -> AsyncGenerator[Json, None]:
    if isinstance(backend, Client):
        async with aclosing(backend.follow(run)) as runs:
            async for now in runs:
                yield now
    else:
        async with aclosing(backend.follow(run["id"])) as states:
            async for state in states:
                yield dict(full_report(state))


def _progress(run: Json) -> str:
    status = "waiting for people in Slack" if run["status"] == "waiting" else run["status"]
    if run["status"] == "running" and run["turns"]:
        last = run["turns"][-1]
        status = f"round {last['round']}, {last['name']} " + (
            f"backs {last['ballot']}" if last["ballot"] else "spoke"
        )
    return f"Run {run['id']}: {status}"


TOOLS = (
    Tool(discussion_run, Question, failed=lambda run: bool(run["ended_at"]) and not run["verdict"]),
    Tool(discussion_get, Lookup, read_only=True),
    Tool(discussion_list, listing.Filters, read_only=True),
    Tool(discussion_cancel, Named),
)
