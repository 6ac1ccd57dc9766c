"""Changes stored events, which is only ever done to erase words, and finds the runs that hold copies."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from bot.discussion.events import Event
from bot.discussion.loop_outcomes import Outcome
from bot.discussion.state import State
from bot.discussion.stored import Holds, Original, Stored
from bot.eventlog.codec import KIND
from bot.eventlog.transaction import Transaction
from storage import citations, events, loops, runs
from storage.events import EventRow

Json = dict[str, Any]
Change = Callable[[Holds, str], str]

EVENTS: dict[str, type[Stored]] = {
    f"{kind}.{name}": event
    for kind, union in ((KIND, Event), (loops.KIND, Outcome))
    for event in get_args(union)
    for name in get_args(event.model_fields["type"].annotation)
}
_IN_DATA = {"decision": Holds.KEPT, "rationale": Holds.REASON}
"""The two keys of a result that mean the same in every loop."""


def class_of(row: EventRow) -> type[Stored]:
    """Return a row's class. For a loop's event with nothing to erase, it is one with no fields."""
    return EVENTS.get(row.name, Stored)


def is_original(row: EventRow) -> bool:
    """Tell whether an event's text is a source in its own right."""
    return field_types(class_of(row)).get("text") == Original


@cache
def field_types(model: type[Stored]) -> dict[str, Any]:
    return {name: field.rebuild_annotation() for name, field in model.model_fields.items()}


def reworded_event(row: EventRow, data: Json, change: Change) -> Json:
    """Return an event's data, with what `change` makes of each text."""
    return dict(reworded(class_of(row), data, change))


def reworded(hint: Any, value: Any, change: Change) -> Any:
    """Return JSON of the type `hint`, with what `change` makes of each text, given what its field holds."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        holds = next((part for part in parts if isinstance(part, Holds)), None)
        return _all_reworded(holds, value, change) if holds else reworded(parts[0], value, change)
    if origin in (Union, UnionType):
        for part in parts:
            value = reworded(part, value, change)
    elif parts and isinstance(value, list):
        hints = parts if origin is tuple and ... not in parts else repeat(parts[0])
        return [reworded(part, item, change) for part, item in zip(hints, value, strict=False)]
    elif parts and isinstance(value, dict):
        return {key: reworded(parts[-1], item, change) for key, item in value.items()}
    elif isinstance(hint, type) and issubclass(hint, Stored) and isinstance(value, dict):
        return {name: reworded(field_types(hint).get(name), item, change) for name, item in value.items()}
    return value


def _all_reworded(holds: Holds, value: Any, change: Change, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _all_reworded(holds, item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_all_reworded(holds, item, change, key) for item in value]
    holds = _IN_DATA.get(key, holds) if holds is Holds.DATA else holds
    return change(holds, value) if isinstance(value, str) else value


def rewrite_events(tx: Transaction, run_id: str, change: Callable[[EventRow, Json], Json]) -> list[EventRow]:
    """Store what `change` makes of the data of each of a run's events. Return those that differ."""
    changed = []
    for row in events.after(tx.db, run_id, 0):
        if (data := change(row, json.loads(row.data))) != json.loads(row.data):
            events.rewrite(tx.db, run_id, row.seq, json.dumps(data, ensure_ascii=False))
            changed.append(row)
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
