"""Turning a request into a stored run of a loop, which the server then steps."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.config.config import Config
from bot.discussion.errors import BadField, Refusal
from bot.discussion.secrets import mask
from bot.loops import book, journal
from bot.loops import events as e
from bot.loops.binding import bind
from bot.loops.definition import Ask, Loop, ScheduledStart, Webhook
from bot.loops.inputs import resolve_inputs
from bot.loops.state import Run
from bot.runtime import team
from bot.runtime.change import Change
from bot.runtime.view import View
from storage import loops, preferences, runs, schedules
from storage.schedules import ScheduleRow

logger = logging.getLogger(__name__)

MAX_LIVE = 100
"""Of one loop."""

_TEAM_ID = re.compile(r"T[A-Z0-9]{2,}")


@dataclass(frozen=True)
class Request:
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


def resolve(view: View, request: Request, config: Config) -> e.Queued:
    edition, personas = book.find(view, request.name), team.personas(view, config)
    check_start(edition.loop, request.start)
    try:
        given = resolve_inputs(edition.loop.inputs, request.inputs, personas)
        inputs = {name: mask(value) if isinstance(value, str) else value for name, value in given.items()}
        loop = bind(edition.loop, inputs, personas)
        for workspace in (request.workspace, *_workspaces(loop)):
            check_workspace(view, workspace)
    except Refusal as refusal:
        raise BadField("inputs", str(refusal)) from None
    who = {"starter": request.starter, "channel": request.channel}
    return e.Queued(
        loop=loop, version=edition.version, inputs=inputs, start=request.start, depth=request.depth, **who
    )


def start(change: Change, request: Request, config: Config) -> Run:
    if request.key and (earlier := runs.by_request(change.db, request.key)):
        return journal.load(change, earlier)
    queued = resolve(change, request, config)
    name, live = queued.loop.name, loops.live(change.db, queued.loop.name)
    if live and queued.loop.concurrency == "forbid":
        raise Refusal(
            f"`{name}` is running already, and its `concurrency` is `forbid`. "
            f"Wait for run {live[0]} to end, or stop it: `moot loop cancel {live[0]}`."
        )
    if len(live) >= MAX_LIVE:
        raise Refusal(
            f"`{name}` has {MAX_LIVE} runs going or queued, which is the limit. Wait for one to end."
        )
    return journal.create(change, queued, key=request.key, parent=request.parent)


def check_start(loop: Loop, kind: str) -> None:
    if not loop.allows(kind):
        allowed = ", ".join(dict.fromkeys(start.kind for start in loop.start))
        raise Refusal(
            f"`{loop.name}` cannot be started by `{kind}`, only by: {allowed}. "
            f"Its operator can add `{{ kind: {kind} }}` under `start`."
        )


def check_workspace(view: View, given: str | None) -> None:
    """Any other system's id is accepted."""
    ours = preferences.get(view.db, "workspace", "team")
    if given and ours and given != ours and _TEAM_ID.fullmatch(given):
        raise Refusal(f"`{given[:40]}` is another Slack workspace. This server works in `{ours}`; give that.")


def lacking(loop: Loop, variables: Mapping[str, str]) -> str | None:
    """Checked before anyone is asked, and by the server, since it is the server that signs."""
    for node in loop.nodes:
        if isinstance(node, Webhook) and not variables.get(node.secret_env):
            return (
                f"The webhook `{node.id}` is signed with `{node.secret_env}`, which is not set. "
                "Put it in the server's `.env`, and restart the server."
            )
    return None


def fire(config: Config, change: Change, row: ScheduleRow, missed: list[float], slot: float | None) -> None:
    if missed:
        logger.warning("The loop %s missed %d runs because Moot was not running.", row.name, len(missed))
    if slot is None:
        return
    request = Request(row.name, "schedule", ScheduledStart.model_validate_json(row.data).inputs)
    try:
        run = start(change, request, config)
    except Refusal as refusal:
        logger.warning("The loop %s could not start. %s", row.name, refusal)
        schedules.record(change.db, row.number, slot, change.now, "failed", detail=str(refusal))
    else:
        schedules.record(change.db, row.number, slot, change.now, "started", run_id=run.id)


def _workspaces(loop: Loop) -> list[str | None]:
    return [node.workspace_id for node in loop.nodes if isinstance(node, Ask)]
