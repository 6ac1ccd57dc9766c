"""The routes that start, read, follow and stop debates: `/api/discussions/runs`."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace
from hashlib import sha256

from aiohttp import web
from pydantic import Field
from typing_extensions import TypedDict

from bot.config.config import ScopedToken
from bot.debates import actions, starts
from bot.debates.briefs import newest_brief
from bot.debates.messages import MAX_TEXT, store_web_message
from bot.discussion.report import full_report
from bot.discussion.request import MAX_NAME
from bot.discussion.run_json import BriefJson, RunJson, RunSummaryJson
from bot.discussion.state import State
from bot.engine.feed import FeedItem, feed
from bot.engine.runtime import Runtime
from bot.errors import Missing, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.runs import listing
from handlers.web import stream
from handlers.web.api.operation import Operation, Query
from handlers.web.api.start import Start, StrictModel
from handlers.web.inputs import read_json, read_query
from handlers.web.site import SCOPE, Problem, runtime_of, waiting

RUNS = "/api/discussions/runs"
KEY, LAST_EVENT = "Idempotency-Key", "Last-Event-ID"


class BlockQuery(Query):
    """The query of a request that may wait for a run to end."""

    block: float = Field(0, ge=0, le=3600, description="Wait up to this many seconds for the run to end.")


class RunQuery(BlockQuery):
    """The query of a request for one run."""

    current: bool = Field(False, description="Give the run whose verdict now stands in this one's thread.")


class MessageBody(StrictModel):
    """A message to the panel."""

    text: str = Field(max_length=MAX_TEXT)
    name: str = Field("", max_length=MAX_NAME, description="Who is speaking. It is shown, and not checked.")


class RunsJson(TypedDict):
    """A page of runs."""

    runs: list[RunSummaryJson]
    next: str | None


async def list_runs(request: web.Request) -> web.Response:
    """List runs, newest first, without their turns."""
    filters = read_query(request, listing.Filters)
    return web.json_response(
        await runtime_of(request).log.read(lambda snapshot: listing.page(snapshot, filters))
    )


async def start_run(request: web.Request) -> web.Response:
    """Start a debate."""
    block, start = read_query(request, BlockQuery).block, await read_json(request, Start, large="attach")
    if scope := request.get(SCOPE):
        start = start.model_copy(update={"channel": _channel_in(scope, start.channel or "")})
    token = scope.name if scope else None
    state, is_new = await start_once(runtime_of(request), start, request.headers.get(KEY), token)
    run = await _report(request, await _awaited(request, state, block))
    return web.json_response(run, status=201 if is_new else 200, headers={"Location": f"{RUNS}/{state.id}"})


async def get_run(request: web.Request) -> web.Response:
    """Get a run with its turns and facts. The start of its id is enough."""
    query = read_query(request, RunQuery)
    state = await _awaited(request, await named_run(request), query.block)
    if query.current:
        current = await runtime_of(request).log.read(lambda snapshot: listing.current(snapshot, state))
        # A follow-up carries on the token's own card. Another debate in the thread is someone else's.
        state = current if SCOPE not in request or current.card == state.card else state
    return web.json_response(await _report(request, state))


async def get_brief(request: web.Request) -> web.Response:
    """Get the work behind a debate's verdict. After a follow-up, it is the newest."""
    state = await named_run(request)
    return web.json_response(
        await runtime_of(request).log.read(lambda snapshot: newest_brief(snapshot, state))
    )


async def cancel_run(request: web.Request) -> web.Response:
    """Stop a run. Model calls are cut off; a run that has ended stays as it is."""
    block = read_query(request, BlockQuery).block
    state = await _awaited(request, await stop_named_run(request), block)
    return web.json_response(await _report(request, state))


async def post_message(request: web.Request) -> web.Response:
    """Say something to the panel of a live run. It is talk, and never a result."""
    state = await say(request, await read_json(request, MessageBody))
    return web.json_response(await _report(request, state), status=201)


async def stream_events(request: web.Request) -> web.StreamResponse:
    """Replay a run's events, follow them live, and close at its end."""
    state, last = await named_run(request), request.headers.get(LAST_EVENT, "").strip()
    if not re.fullmatch("[0-9]{0,18}", last):
        raise Problem(
            422, f"`{LAST_EVENT}` is the `id` of the last event received, a whole number.", LAST_EVENT
        )
    if state.end and int(last or 0) >= state.seq:
        # This is how an EventSource is told not to reconnect.
        return web.Response(status=204)
    return await stream.send(request, _frames(feed(runtime_of(request), state.id, int(last or 0))))


async def named_run(request: web.Request) -> State:
    """Load the run whose id is in the path."""

    def find(snapshot: Snapshot) -> State:
        if (scope := request.get(SCOPE)) is None:
            return listing.find(snapshot, request.match_info["id"])
        # The answer says nothing of other runs, not even that they exist.
        with suppress(Refusal):
            if (state := listing.find(snapshot, request.match_info["id"])).origin.token == scope.name:
                return state
        raise Missing(f"The token `{scope.name}` started no run with that id.")

    return await runtime_of(request).log.read(find)


async def stop_named_run(request: web.Request) -> State:
    """Stop the run whose id is in the path."""
    run_id = (await named_run(request)).id
    return await runtime_of(request).log.write(lambda tx: actions.stop(tx, run_id, None))


async def say(request: web.Request, message: MessageBody) -> State:
    """Record a message in the run whose id is in the path."""
    runtime, run_id = runtime_of(request), (await named_run(request)).id
    return await runtime.log.write(
        lambda tx: store_web_message(tx, tx.load(run_id), message.name, message.text, runtime.config)
    )


async def start_once(
    runtime: Runtime, start: Start, key: str | None, token: str | None = None
) -> tuple[State, bool]:
    """Start a run unless `key` has started one. Return the run, and whether it is new."""
    if key is None:
        return await runtime.start(replace(start.request(served=True), token=token)), True
    prefix, whole = key_parts(
        f"token:{token}" if token else "http", key, start.model_dump_json(exclude_none=True)
    )
    request, is_new = replace(start.request(served=True, key=whole), token=token), False

    def earlier(snapshot: Snapshot) -> State | None:
        if (found := listing.with_key(snapshot, prefix)) and found.request_key != whole:
            raise Problem(409, f"This `{KEY}` started run {found.id} with another body. Use a new key.", KEY)
        return snapshot.load(found.id) if found else None

    def create(tx: Transaction, *, owner: str | None) -> State:
        """It looks again, since the same request may have reached another server meanwhile."""
        nonlocal is_new
        is_new = (state := earlier(tx)) is None
        return state or starts.create(tx, request, spec, runtime.config, owner)

    if state := await runtime.log.read(earlier):
        return state, False
    spec = await runtime.check(request)
    request = await runtime.with_files_read(request, spec)
    return await runtime.launch(create, served=True), is_new


def _channel_in(scope: ScopedToken, given: str) -> str:
    """Return the channel as moot.yml has it, since another spelling could be another channel's name or id."""
    bare = given.strip().removeprefix("#")
    for channel in (bare, bare.lower()):
        if channel in scope.channels:
            return channel
    raise Problem(
        403,
        f"The token `{scope.name}` may start a debate only in: {', '.join(scope.channels)}. "
        "Give `--channel` one of those, as written there.",
        "channel",
    )


def key_parts(kind: str, key: str, body: str) -> tuple[str, str]:
    """Return the request key's prefix for this Idempotency-Key, and the whole key for this body."""
    if not re.fullmatch("[ -~]{1,255}", key):
        raise Problem(422, f"`{KEY}` takes 1 to 255 ASCII characters, such as a UUID.", KEY)
    prefix = f"{kind}:{_digest(key)}:"
    return prefix, prefix + _digest(body)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


async def _report(request: web.Request, state: State) -> RunJson:
    return await runtime_of(request).log.read(lambda snapshot: full_report(state, snapshot.history(state)))


async def _awaited(request: web.Request, state: State, seconds: float) -> State:
    if seconds and not state.end:
        with waiting(request), suppress(TimeoutError):
            async with asyncio.timeout(seconds), aclosing(runtime_of(request).follow(state.id)) as states:
                async for now in states:
                    state = now
    return state


async def _frames(items: AsyncGenerator[FeedItem | None, None]) -> AsyncGenerator[str, None]:
    async with aclosing(items):
        async for item in items:
            if item is None:
                yield stream.KEEP_ALIVE
            else:
                yield f"id: {item.seq}\nevent: {item.name}\ndata: {json.dumps(item.data)}\n\n"


FOR_SCOPED_TOKENS = (start_run, get_run, get_brief, cancel_run, stream_events)
OPERATIONS = (
    Operation("GET", RUNS, list_runs, RunsJson, listing.Filters),
    Operation(
        "POST",
        RUNS,
        start_run,
        RunJson,
        BlockQuery,
        Start,
        headers={KEY: "The same key and body again give the same run."},
        statuses={201: "Started.", 200: "The run that this key started before."},
    ),
    Operation("GET", RUNS + "/{id}", get_run, RunJson, RunQuery),
    Operation("GET", RUNS + "/{id}/brief", get_brief, BriefJson),
    Operation("POST", RUNS + "/{id}/cancel", cancel_run, RunJson, BlockQuery),
    Operation(
        "POST", RUNS + "/{id}/messages", post_message, RunJson, body=MessageBody, statuses={201: "Stored."}
    ),
    Operation(
        "GET",
        RUNS + "/{id}/events",
        stream_events,
        None,
        headers={LAST_EVENT: "Resume after the event with this id."},
        statuses={200: "Server-sent events.", 204: "The run has ended, and there is no later event."},
    ),
)
