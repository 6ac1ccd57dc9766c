"""The built-in tools, which need the runtime itself."""

import asyncio
import json
from contextlib import aclosing
from functools import partial
from typing import Any

from bot.debates import actions, starts
from bot.debates.starts import Request
from bot.discussion.report import moment, report
from bot.discussion.spec import Place
from bot.discussion.state import State
from bot.engine.host import Host
from bot.engine.lookups import cite, doubts_for, find_decisions
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.flags import MAX_PANELISTS
from bot.text.flags import join_list
from bot.tools.tool import CONVENE, SEARCH, Tool, ToolContext, ToolError

FOUND = 5

_TEXT = {"type": "string"}
_LIST = {"type": "array", "items": _TEXT}


def built_in_tools(runtime: Host) -> list[Tool]:
    return [
        Tool(
            SEARCH,
            "Searches this team's earlier decisions. Give two or three telling words.",
            {"type": "object", "properties": {"words": _TEXT}, "required": ["words"]},
            read_only=True,
            run=partial(_search, runtime),
        ),
        Tool(
            CONVENE,
            "Has another panel debate a narrower question, and returns its verdict. This is costly.",
            {
                "type": "object",
                "properties": {
                    "topic": _TEXT,
                    "context": _TEXT,
                    "options": _LIST,
                    "panelists": _LIST,
                    "judge": _TEXT,
                    "rounds": {"type": "integer"},
                },
                "required": ["topic"],
            },
            read_only=True,
            run=partial(_convene, runtime),
        ),
    ]


async def _search(runtime: Host, arguments: dict[str, Any], context: ToolContext) -> str:
    place = await runtime.log.read(partial(_audience, context.state))
    rows = await find_decisions(runtime, context.state, place, str(arguments.get("words", "")), FOUND)
    await cite(runtime, context.state, rows)
    doubts = await doubts_for(runtime, context.state, place, rows)
    found = (
        f"{moment(r.at)[:10]}, {r.standing}: {r.topic[:300]} -> {r.decision}. {r.why[:300]} "
        f"{doubts.get(r.run_id, '')}".rstrip()
        for r in rows
    )
    return "\n".join(found) or "No decision holds all of these words."


def _audience(state: State, snapshot: Snapshot) -> Place | None:
    """What a convened panel finds may be repeated in its parent's thread."""
    while state.place is None and state.origin.parent and not state.spec.loop:
        state = snapshot.load(state.origin.parent)
    return state.place


async def _convene(runtime: Host, arguments: dict[str, Any], context: ToolContext) -> str:
    parent = context.state
    try:
        lists = {
            name: arguments[name]
            for name in ("options", "panelists")
            if isinstance(arguments.get(name), list)
        }
        flags = {
            name: join_list(map(str, items[: MAX_PANELISTS * 4])) for name, items in lists.items() if items
        }
        request = Request(
            str(arguments.get("topic", "")),
            flags
            | {name: str(arguments[name]) for name in ("judge", "rounds") if arguments.get(name)}
            | {"pattern": "panel"},
            str(arguments.get("context") or ""),
            served=bool(parent.origin.served or parent.origin.channel),
            # After a crash, the same use finds the run that it started.
            key=f"{parent.id}/{context.use.id}",
            parent=parent.id,
            depth=parent.origin.depth + 1,
        )
        child = await runtime.launch(partial(_create, runtime, request), served=request.served)
    except Refusal as refusal:
        raise ToolError(str(refusal)) from None
    leash = asyncio.create_task(_stop_with(runtime, parent.id, child.id))
    try:
        async with aclosing(runtime.follow(child.id)) as states:
            async for state in states:
                child = state
    finally:
        leash.cancel()
    context.child, context.usage = child.id, child.usage
    if child.current_verdict is None:
        raise ToolError(f"That panel ended {child.status}. {child.end and child.end.error}")
    shown = ("decision", "recommendation", "reasoning", "conditions", "caveats", "dissent", "tally")
    verdict = dict(report(child)["verdict"] or {})
    return json.dumps({name: verdict[name] for name in shown}, ensure_ascii=False)


async def _stop_with(runtime: Host, parent: str, child: str) -> None:
    async with aclosing(runtime.follow(parent)) as states:
        async for state in states:
            if state.stop or state.decide_now or state.end:
                await runtime.log.write(lambda tx: actions.stop(tx, child, None))
                return


def _create(runtime: Host, request: Request, tx: Transaction, *, owner: str | None) -> State:
    assert request.parent
    parent, spec = tx.load(request.parent), starts.resolve(tx, request, runtime.config)
    # Every panelist may convene at once, and the parent needs a share for itself.
    shares = len(parent.spec.panelists) + 1
    left = {
        "max_tokens": (parent.spec.max_tokens - parent.usage.tokens) // shares,
        "max_usd": (parent.spec.max_usd - parent.usage.priced_usd) / shares,
    }
    return starts.create(tx, request, spec.model_copy(update=left), runtime.config, owner)
