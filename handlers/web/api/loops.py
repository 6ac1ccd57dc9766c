"""The routes that publish and run loops: `/api/loops` and `/api/loop-runs`."""

import asyncio
import json
from contextlib import aclosing, suppress
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field
from typing_extensions import TypedDict

from bot.discussion.run_json import Moment, UsageJson
from bot.errors import BadField
from bot.eventlog.transaction import Transaction
from bot.loops import actions, registry, starts, store
from bot.loops.definition.file import parse_loop
from bot.loops.definition.reader import Invalid
from bot.runs import listing
from bot.team import team_settings
from handlers.web.api.discussions import KEY, BlockQuery, key_parts
from handlers.web.api.operation import Operation, Query
from handlers.web.api.start import StrictModel
from handlers.web.inputs import read_json, read_query
from handlers.web.local import is_local
from handlers.web.site import Problem, runtime_of, waiting

LOOPS, LOOP_RUNS = "/api/loops", "/api/loop-runs"


class SourceBody(StrictModel):
    """A loop to publish."""

    source: str = Field(description="The definition, in YAML.")


class LoopStart(StrictModel):
    """A request to start a loop."""

    inputs: dict[str, str | int | float | bool | None] = Field({}, description="The loop's inputs, by name.")


class LoopRunsQuery(Query):
    """The filter and page of a list of loops' runs."""

    name: str = Field("", max_length=200, description="Only this loop's runs.")
    limit: int = Field(20, ge=1, le=1000)
    cursor: int | None = Field(None, ge=0, lt=10**18, description="The `next` of the page before.")


class LoopJson(TypedDict):
    """A published loop."""

    name: str
    version: int
    description: str
    catalog: dict[str, Any]
    goal: str
    definition_of_done: str
    concurrency: str
    inputs: dict[str, dict[str, Any]]
    options: list[str]
    start: list[str]
    next: Moment | None
    published_at: Moment


class LoopsJson(TypedDict):
    """A list of loops."""

    loops: list[LoopJson]


class LoopRunInBriefJson(TypedDict):
    """A loop's run without its nodes."""

    id: str
    status: str
    error: str | None
    name: str
    version: int
    start: str
    starter: str | None
    decision: str | None
    created_at: Moment
    ended_at: Moment | None


class LoopNodeJson(TypedDict):
    """One node of a loop's run."""

    kind: str
    status: str
    output: Any
    runs: Annotated[list[str], Field(description="The discussions that did this step.")]


class LoopRunJson(LoopRunInBriefJson):
    """A loop's run with its nodes."""

    goal: str
    definition_of_done: str
    inputs: dict[str, Any]
    nodes: dict[str, LoopNodeJson]
    steps: Annotated[list[dict[str, str]], Field(description="Each thing that happened: `at` and `text`.")]
    usage: UsageJson


class LoopRunsJson(TypedDict):
    """A page of loops' runs."""

    runs: list[LoopRunInBriefJson]
    next: str | None


async def list_loops(request: web.Request) -> web.Response:
    """List the published loops, each in its latest version."""
    return web.json_response({"loops": await runtime_of(request).log.read(registry.entries)})


async def publish_loop(request: web.Request) -> web.Response:
    """Publish a definition. Runs under way keep the version that they began with."""
    runtime, source = runtime_of(request), (await read_json(request, SourceBody)).source
    personas = await runtime.log.read(lambda snapshot: team_settings.personas(snapshot, runtime.config))
    try:
        loop = await asyncio.to_thread(parse_loop, source, "source", personas)
    except Invalid as invalid:
        raise BadField("source", str(invalid)) from None
    edition, is_new = await runtime.log.write(lambda tx: registry.publish(tx, loop))
    entry = await runtime.log.read(lambda snapshot: registry.entry(snapshot, edition))
    return web.json_response(entry, status=201 if is_new else 200)


async def get_loop(request: web.Request) -> web.Response:
    """Get a loop's latest version."""
    name, log = request.match_info["name"], runtime_of(request).log
    entry = await log.read(lambda snapshot: registry.entry(snapshot, registry.find(snapshot, name)))
    return web.json_response(entry)


async def start_loop(request: web.Request) -> web.Response:
    """Start a loop whose `start` allows `http` or, on the Unix socket, `uds`."""
    block, runtime = read_query(request, BlockQuery).block, runtime_of(request)
    inputs = (await read_json(request, LoopStart)).inputs if request.body_exists else {}
    name, kind = request.match_info["name"], "uds" if is_local(request) else "http"
    key = request.headers.get(KEY)
    prefix, whole = key_parts("loop", key, json.dumps([name, inputs], sort_keys=True)) if key else ("", None)

    def start(tx: Transaction) -> tuple[str, bool]:
        earlier = listing.with_key(tx, prefix) if whole else None
        if earlier and earlier.request_key != whole:
            raise Problem(409, f"This `{KEY}` started run {earlier.id} otherwise. Use a new key.", KEY)
        started = starts.start(tx, starts.LoopRequest(name, kind, inputs, key=whole), runtime.config)
        return started.id, not earlier

    run_id, is_new = await runtime.log.write(start)
    run, headers = await _awaited(request, run_id, block), {"Location": f"{LOOP_RUNS}/{run_id}"}
    return web.json_response(run, status=201 if is_new else 200, headers=headers)


async def list_loop_runs(request: web.Request) -> web.Response:
    """List loops' runs, newest first, without their nodes."""
    paging = read_query(request, LoopRunsQuery).model_dump()
    page = await runtime_of(request).log.read(lambda snapshot: store.page(snapshot, **paging))
    return web.json_response(page)


async def get_loop_run(request: web.Request) -> web.Response:
    """Get a loop's run with its nodes. The start of its id is enough."""
    block = read_query(request, BlockQuery).block
    return web.json_response(await _awaited(request, request.match_info["id"], block))


async def cancel_loop_run(request: web.Request) -> web.Response:
    """Stop a loop's run. One that has ended stays as it is."""
    given = request.match_info["id"]
    run = await runtime_of(request).log.write(lambda tx: actions.cancel(tx, given))
    return web.json_response(await _awaited(request, run.id, 0))


async def _awaited(request: web.Request, given: str, seconds: float) -> dict[str, Any]:
    async with aclosing(store.follow(runtime_of(request).log, given)) as changes:
        run = await anext(changes)
        if seconds:
            with waiting(request), suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    async for now in changes:
                        run = now
    return run


OPERATIONS = (
    Operation("GET", LOOPS, list_loops, LoopsJson),
    Operation(
        "POST",
        LOOPS,
        publish_loop,
        LoopJson,
        body=SourceBody,
        statuses={201: "A new version.", 200: "It is the same as the latest version."},
    ),
    Operation("GET", LOOPS + "/{name}", get_loop, LoopJson),
    Operation(
        "POST",
        LOOPS + "/{name}/runs",
        start_loop,
        LoopRunJson,
        BlockQuery,
        LoopStart,
        headers={KEY: "The same key and body again give the same run."},
        statuses={201: "Started.", 200: "The run that this key started before."},
    ),
    Operation("GET", LOOP_RUNS, list_loop_runs, LoopRunsJson, LoopRunsQuery),
    Operation("GET", LOOP_RUNS + "/{id}", get_loop_run, LoopRunJson, BlockQuery),
    Operation("POST", LOOP_RUNS + "/{id}/cancel", cancel_loop_run, LoopRunJson),
)
