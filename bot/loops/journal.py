"""A loop's runs in the log. Each function that writes is part of one transaction."""

import json
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from bot.discussion.events import StopRequested
from bot.discussion.usage import Usage
from bot.loops import events as e
from bot.loops.phrases import phrase
from bot.loops.posts import called_for
from bot.loops.report import report, summary
from bot.loops.state import Run, fold
from bot.runtime.change import Change, new_id
from bot.runtime.codec import fields_of
from bot.runtime.listing import as_page, whole_id
from bot.runtime.view import View
from storage import events, ledger, loops, runs
from storage.loops import KIND


def create(change: Change, queued: e.Queued, *, key: str | None, parent: str | None) -> Run:
    """Its row has no channel, thread or starter, which keeps it out of the lists of debates."""
    run = Run(new_id(), queued, change.now)
    known = {"id": run.id, "kind": KIND, "request_key": key, "topic": run.loop.name, "thread": run.id}
    fixed = {"listed": True, "served": True, "epoch": 0, "behind": 0, "erased": False}
    more = {"parent": parent, "created_at": change.now, "usage": Usage().model_dump_json()}
    runs.add(change.db, known | fixed | more | _summary_row(run))
    _record(change, run, queued)
    return run


def append(change: Change, run: Run, *new: e.Event) -> None:
    for event in new:
        child, question = run.child, run.question
        fold(run, event, change.now)
        _record(change, run, event)
        if child and not ((state := change.load(child)).end or state.stop):
            change.append(state, StopRequested(reason="Its loop no longer waits for it."))
        for where, post in called_for(run, question):
            change.want(change.load(where), post)
        if isinstance(event, e.Ended):
            _tell_starter(change, run)
    runs.change(change.db, run.id, **_summary_row(run))


def load(view: View, run_id: str) -> Run:
    first, *rest = events.after(view.db, run_id, 0)
    queued = _event_of(first)
    assert isinstance(queued, e.Queued)
    run = Run(run_id, queued, first.at)
    for row in rest:
        fold(run, _event_of(row), row.at)
    return run


def find(view: View, given: str) -> Run:
    return load(view, whole_id(view, KIND, given, "loop run", "`moot loop list`"))


def used(view: View, run: Run) -> Usage:
    return sum((Usage.model_validate_json(row.usage) for row in ledger.children(view.db, run.id)), Usage())


def described(view: View, given: str) -> dict[str, Any]:
    run = find(view, given)
    return report(run, used(view, run))


def page(view: View, name: str = "", limit: int = 20, cursor: int | None = None) -> dict[str, Any]:
    return as_page(loops.page(view.db, name, limit + 1, cursor), limit)


@cache
def _adapter() -> TypeAdapter[e.Event]:
    return TypeAdapter(e.TaggedEvent)


def _event_of(row: Any) -> e.Event:
    return _adapter().validate_python(fields_of(row, e.VERSION))


def _record(change: Change, run: Run, event: e.Event) -> None:
    text, key = getattr(event, "text", ""), f"{run.id}:{run.seq}"
    row = {"run_id": run.id, "seq": run.seq, "at": change.now, "name": f"{KIND}.{event.type}"}
    data = event.model_dump_json(exclude={"type", "text"})
    events.append(change.db, [row | {"version": e.VERSION, "data": data, "text_key": key if text else None}])
    if text:
        events.put_texts(change.db, [{"key": key, "run_id": run.id, "body": text}])
    change.loops.add(run.id)


def _summary_row(run: Run) -> dict[str, Any]:
    shown = json.dumps(summary(run), ensure_ascii=False)
    return {"status": run.status, "ended_at": run.ended_at, "seq": run.seq, "summary": shown}


def _tell_starter(change: Change, run: Run) -> None:
    """Of an end that no thread shows."""
    where, ending = run.where(None), phrase(run, run.entries[run.seq])
    state = change.load(where) if where else None
    if run.queued.starter and ending and not (state and (state.thread_ts or state.stillborn)):
        change.tell(run.queued.starter, run.queued.channel, ending)
