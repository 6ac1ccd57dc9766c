"""Writes loop runs to the event log, and reads them back."""

import json
import re
from collections.abc import AsyncGenerator
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from bot.discussion.events import StopRequested
from bot.discussion.kinds.loop_question import headline
from bot.discussion.usage import Usage
from bot.erasure.rewriting import rewrite_events
from bot.eventlog.codec import event_row, fields_of
from bot.eventlog.log import EventLog
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction, new_id
from bot.loops import approvals
from bot.loops import events as e
from bot.loops.definition.loop import AskNode, InputNode
from bot.loops.posts import called_for
from bot.loops.report import phrase, report, summary
from bot.loops.state import LoopState, fold
from bot.runs.listing import as_page, whole_id
from storage import events, loops, runs
from storage.events import EventRow
from storage.loops import KIND

_QUOTING_ERROR = re.compile(r"\A((?:The gate|In the node) `[^`]*`[^.:]*)[.:].*", re.DOTALL)
"""These errors of `steps.py` go on to quote a gate's objections, or the value that a node could not use."""


def create(tx: Transaction, queued: e.Queued, *, key: str | None, parent: str | None) -> LoopState:
    """Store a new run. Its row has no channel, thread or starter, so lists of debates leave it out."""
    run = LoopState(new_id(), queued, tx.now)
    known = {"id": run.id, "kind": KIND, "request_key": key, "topic": run.loop.name, "thread": run.id}
    fixed = {"listed": True, "served": True, "epoch": 0, "behind": 0, "erased": False}
    more = {"parent": parent, "created_at": tx.now, "usage": Usage().model_dump_json()}
    runs.add(tx.db, known | fixed | more | _summary_row(run))
    _record(tx, run, queued)
    return run


def append(tx: Transaction, run: LoopState, *new: e.Event) -> None:
    """Fold and store events, queue their posts, and stop a child that is no longer waited for."""
    for event in new:
        child, question = run.child, run.question
        fold(run, event, tx.now)
        _record(tx, run, event)
        if child and not ((state := tx.load(child)).end or state.stop):
            tx.append(state, StopRequested(reason="Its loop no longer waits for it."))
        for where, post in called_for(run, question):
            tx.queue_post(tx.load(where), post)
        if question and not (run.question and run.question.id == question.id and not run.question.answered):
            approvals.close(tx, run, question)
        if isinstance(event, e.Ended):
            _tell_starter(tx, run)
    runs.change(tx.db, run.id, **_summary_row(run))


def load(snapshot: Snapshot, run_id: str) -> LoopState:
    """Fold a run from its whole log."""
    first, *rest = events.after(snapshot.db, run_id, 0)
    queued = _event_of(first)
    assert isinstance(queued, e.Queued)
    run = LoopState(run_id, queued, first.at)
    for row in rest:
        fold(run, _event_of(row), row.at)
    return run


def erase(tx: Transaction, run_id: str) -> None:
    """Erase an ended run's texts, inputs and payloads. Its path through the graph and its decisions stay."""
    loop = load(tx, run_id).loop

    def erased(row: EventRow, data: dict[str, Any]) -> dict[str, Any]:
        node = loop.node(data["node"]) if "output" in data else None
        if isinstance(node, AskNode):
            data["output"] = {"decision": headline(data["output"])}
        elif isinstance(node, InputNode):
            data["output"] = None
        if data.get("error"):
            data["error"] = _QUOTING_ERROR.sub(r"\1.", data["error"])
        return data | {name: {} for name in ("inputs", "issues") if name in data}

    events.erase_texts_of(tx.db, run_id)
    rewrite_events(tx, run_id, erased)
    runs.change(tx.db, run_id, **_summary_row(load(tx, run_id)))


def find(snapshot: Snapshot, given: str) -> LoopState:
    """Load a run by its id, or by the start of one."""
    return load(snapshot, whole_id(snapshot, KIND, given, "loop run", "`moot loop list`"))


def used(snapshot: Snapshot, run: LoopState) -> Usage:
    """Add up what the run's children have used."""
    return sum((Usage.model_validate_json(row.usage) for row in runs.children(snapshot.db, run.id)), Usage())


def described(snapshot: Snapshot, given: str) -> dict[str, Any]:
    """Return a run's full report as JSON."""
    run = find(snapshot, given)
    return report(run, used(snapshot, run))


def page(snapshot: Snapshot, name: str = "", limit: int = 20, cursor: int | None = None) -> dict[str, Any]:
    """Return one page of runs as JSON, newest first."""
    return as_page(loops.page(snapshot.db, name, limit + 1, cursor), limit)


async def follow(log: EventLog, given: str) -> AsyncGenerator[dict[str, Any], None]:
    """Yield the run as JSON, then again as it changes, to its end."""
    with log.subscribe(lambda change: bool(change.loops)) as changed:
        while True:
            changed.clear()
            run = await log.read(lambda snapshot: described(snapshot, given))
            yield run
            if run["ended_at"]:
                return
            await changed.wait()


@cache
def _adapter() -> TypeAdapter[e.Event]:
    return TypeAdapter(e.TaggedEvent)


def _event_of(row: Any) -> e.Event:
    return _adapter().validate_python(fields_of(row, e.VERSION))


def _record(tx: Transaction, run: LoopState, event: e.Event) -> None:
    # Written at once, not with the transaction's batch, since `load` reads from the database.
    row = event_row(run.id, run.seq, event, tx.now, KIND, e.VERSION)
    events.append(tx.db, [row])
    if key := row["text_key"]:
        events.put_texts(tx.db, [{"key": key, "run_id": run.id, "body": getattr(event, "text", "")}])
    tx.loops.add(run.id)


def _summary_row(run: LoopState) -> dict[str, Any]:
    shown = json.dumps(summary(run), ensure_ascii=False)
    return {"status": run.status, "ended_at": run.ended_at, "seq": run.seq, "summary": shown}


def _tell_starter(tx: Transaction, run: LoopState) -> None:
    """Tell the starter of an end that no thread shows."""
    where, ending = run.where(None), phrase(run, run.entries[run.seq])
    state = tx.load(where) if where else None
    if run.queued.starter and ending and not (state and (state.thread_ts or state.failed_before_posting)):
        tx.notify_user(run.queued.starter, run.queued.channel, ending)
