"""Changes stored events, which is only ever done to erase words, and finds the runs that hold copies."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from bot.discussion.state import State
from bot.eventlog.transaction import Transaction
from storage import citations, events, runs
from storage.events import EventRow

Json = dict[str, Any]


def rewrite_events(tx: Transaction, run_id: str, change: Callable[[EventRow, Json], Json]) -> set[str]:
    """Store what `change` makes of the data of each of a run's events. Return the fields that differ."""
    changed: set[str] = set()
    for row in events.after(tx.db, run_id, 0):
        before, data = json.loads(row.data), change(row, json.loads(row.data))
        if data != before:
            events.rewrite(tx.db, run_id, row.seq, json.dumps(data, ensure_ascii=False))
            changed.update(name for name in data if data[name] != before[name])
    return changed


def reload(tx: Transaction, run_id: str) -> State:
    """Fold a run afresh after its events were rewritten, and store its topic if that changed."""
    topic, state = tx.load(run_id).spec.topic, tx.reload(run_id)
    if state.spec.topic != topic:
        runs.change(tx.db, run_id, topic=state.spec.topic)
    return state


def recalling(tx: Transaction, states: Sequence[State], since: float) -> set[str]:
    """Return the runs that recalled, searched for or cited a decision of these runs, which share a thread."""
    link = next(filter(None, (state.link for state in states)), None)
    found = citations.runs_citing(tx.db, ["decision"], [state.id for state in states])
    return {*found, *(events.runs_holding(tx.db, link, since) if link else ())}
