"""Starts a loop's run: from a request, on a schedule, or through a persona's tool."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bot.config.config import Config
from bot.engine.runtime import Runtime
from bot.errors import BadField, Refusal, refusal_as
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.loops import events as e
from bot.loops import registry, store
from bot.loops.definition import loop as d
from bot.loops.definition.inputs import resolve_inputs
from bot.loops.definition.people import Personas, approver_id, check_panel, persona_id, responder_id
from bot.loops.definition.templates import Scope, render, scope
from bot.loops.state import LoopState
from bot.team import team_settings
from bot.text.masking import mask
from bot.tools.tool import LOOP, Tool, ToolContext, ToolError
from storage import loops, preferences, runs, schedules
from storage.schedules import ScheduleRow

logger = logging.getLogger(__name__)

MAX_LIVE = 100
"""Of one loop."""

_TEAM_ID = re.compile(r"T[A-Z0-9]{2,}")


@dataclass(frozen=True)
class LoopRequest:
    """A request to run a published loop. `start` is the kind of trigger, such as `cli`."""

    name: str
    start: str
    inputs: Mapping[str, object] = field(default_factory=dict)
    starter: str | None = None
    channel: str | None = None
    key: str | None = None
    """The same key again is the same run."""
    parent: str | None = None
    depth: int = 0
    workspace: str | None = None


def resolve(snapshot: Snapshot, request: LoopRequest, config: Config) -> e.Queued:
    """Check a request and bind its inputs. Return the run's first event without storing it."""
    published, personas = registry.find(snapshot, request.name), team_settings.personas(snapshot, config)
    check_start(published.loop, request.start)
    with refusal_as(partial(BadField, "inputs")):
        given = resolve_inputs(published.loop.inputs, request.inputs, personas)
        inputs = {name: mask(value) if isinstance(value, str) else value for name, value in given.items()}
        loop = _bind(published.loop, inputs, personas)
        named = [node.workspace_id for node in loop.nodes if isinstance(node, d.AskNode)]
        for workspace in (request.workspace, *named):
            check_workspace(snapshot, workspace)
    who = {"starter": request.starter, "channel": request.channel}
    return e.Queued(
        loop=loop, version=published.version, inputs=inputs, start=request.start, depth=request.depth, **who
    )


def start(tx: Transaction, request: LoopRequest, config: Config) -> LoopState:
    """Store a new run for the server to step, if the loop's concurrency allows."""
    if request.key and (earlier := runs.by_request(tx.db, request.key)):
        return store.load(tx, earlier)
    queued = resolve(tx, request, config)
    name, live = queued.loop.name, loops.live(tx.db, queued.loop.name)
    if live and queued.loop.concurrency == "forbid":
        raise Refusal(
            f"`{name}` is running already, and its `concurrency` is `forbid`. "
            f"Wait for run {live[0]} to end, or stop it: `moot loop cancel {live[0]}`."
        )
    if len(live) >= MAX_LIVE:
        raise Refusal(
            f"`{name}` has {MAX_LIVE} runs going or queued, which is the limit. Wait for one to end."
        )
    return store.create(tx, queued, key=request.key, parent=request.parent)


def check_start(loop: d.Loop, kind: str) -> None:
    """Refuse a kind of trigger that the loop does not list."""
    if not loop.allows(kind):
        allowed = ", ".join(dict.fromkeys(start.kind for start in loop.start))
        raise Refusal(
            f"`{loop.name}` cannot be started by `{kind}`, only by: {allowed}. "
            f"Its operator can add `{{ kind: {kind} }}` under `start`."
        )


def check_workspace(snapshot: Snapshot, given: str | None) -> None:
    """Refuse the id of another Slack workspace. Any other system's id is accepted."""
    ours = preferences.get(snapshot.db, "workspace", "team")
    if given and ours and given != ours and _TEAM_ID.fullmatch(given):
        raise Refusal(f"`{given[:40]}` is another Slack workspace. This server works in `{ours}`; give that.")


def missing_secret(loop: d.Loop, variables: Mapping[str, str]) -> str | None:
    """Name a webhook secret that is not set. The server checks this, since it is the one that signs."""
    for node in loop.nodes:
        if isinstance(node, d.Webhook) and not variables.get(node.secret_env):
            return (
                f"The webhook `{node.id}` is signed with `{node.secret_env}`, which is not set. "
                "Put it in the server's `.env`, and restart the server."
            )
    return None


def fire(config: Config, tx: Transaction, row: ScheduleRow, missed: list[float], slot: float | None) -> None:
    """Start a scheduled run, and record how its slot went."""
    if missed:
        logger.warning("The loop %s missed %d runs because Moot was not running.", row.name, len(missed))
    if slot is None:
        return
    request = LoopRequest(row.name, "schedule", d.ScheduledStart.model_validate_json(row.data).inputs)
    try:
        run = start(tx, request, config)
    except Refusal as refusal:
        logger.warning("The loop %s could not start. %s", row.name, refusal)
        schedules.record(tx.db, row.number, slot, tx.now, "failed", detail=str(refusal))
    else:
        schedules.record(tx.db, row.number, slot, tx.now, "started", run_id=run.id)


def loop_tool(runtime: Runtime) -> Tool:
    """Build the tool with which a persona starts a loop."""
    fields = {"name": {"type": "string"}, "inputs": {"type": "object"}}
    return Tool(
        LOOP,
        "Starts one of the team's published loops, by name, with its inputs. It does not wait for the end.",
        {"type": "object", "properties": fields, "required": ["name"]},
        read_only=False,
        run=partial(_run_tool, runtime),
    )


def _bind(loop: d.Loop, inputs: Mapping[str, d.Value], personas: Personas) -> d.Loop:
    """Fill in and check the loop's settled fields. They are not to be rendered again."""
    values, nodes = scope(inputs, {}), []
    for node in loop.nodes:
        try:
            nodes.append(_bind_node(node, values, personas))
        except Refusal as refusal:
            raise Refusal(f"In the node `{node.id}`: {refusal}") from None
    return loop.model_copy(update={"nodes": tuple(nodes)})


def _bind_node(node: d.Node, values: Scope, personas: Personas) -> d.Node:
    match node:
        case d.AskNode():
            return _bind_ask(node, values, personas)
        case d.Gate():
            criteria = tuple(_bind_criterion(criterion, values, personas) for criterion in node.criteria)
            return node.model_copy(update={"criteria": criteria})
        case d.RunAgent():
            return node.model_copy(update={"agent": persona_id(_filled(node.agent, values), personas)})
    return node


def _bind_ask(ask: d.AskNode, values: Scope, personas: Personas) -> d.AskNode:
    panel = ask.panelists and tuple(persona_id(_filled(name, values), personas) for name in ask.panelists)
    check_panel(panel or ())
    settled = {
        "channel": _filled(ask.channel, values),
        "thread_id": render(ask.thread_id or "", values).strip() or None,
        "workspace_id": render(ask.workspace_id or "", values).strip() or None,
        "panelists": panel,
        "responder": ask.responder and responder_id(_filled(ask.responder, values), panel, personas),
    }
    return ask.model_copy(update=settled)


def _bind_criterion(criterion: d.Criterion, values: Scope, personas: Personas) -> d.Criterion:
    if isinstance(criterion, d.JudgeCriterion):
        return criterion.model_copy(update={"agent": persona_id(_filled(criterion.agent, values), personas)})
    approvers = tuple(approver_id(_filled(name, values)) for name in criterion.approvers)
    return criterion.model_copy(update={"approvers": approvers})


def _filled(template: str, values: Scope) -> str:
    # A responder or approver left blank must not come to mean anyone.
    if not (text := render(template, values).strip()):
        raise Refusal(f"`{template[:60]}` has no value. Give that input.")
    return text


async def _run_tool(runtime: Runtime, arguments: dict[str, Any], context: ToolContext) -> str:
    """Start the loop without waiting for it, since it may need the thread that its caller holds."""
    parent, inputs = context.state, arguments.get("inputs") or {}
    if not isinstance(inputs, dict):
        raise ToolError("`inputs` must be an object.")
    request = LoopRequest(
        str(arguments.get("name", "")),
        "native_tool",
        inputs,
        starter=parent.origin.starter,
        key=f"{parent.id}/{context.use.id}",
        parent=parent.id,
        depth=parent.origin.depth + 1,
    )
    with refusal_as(ToolError):
        run = await runtime.log.write(lambda tx: start(tx, request, runtime.config))
    context.child = run.id
    return f"The loop {run.loop.name} has started as run {run.id}. Its outcome is not known yet."
