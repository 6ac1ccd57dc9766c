"""Turns events and summaries into database rows, and rows back into events."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from bot.discussion import events as e
from bot.discussion.asking.collection import AnswerWritten
from bot.discussion.blockers.events import BlockerCarried
from bot.discussion.facts.sheet import Fact
from bot.discussion.report import report, standing
from bot.discussion.state import State
from bot.discussion.steps import wake_time
from bot.discussion.verdicts.state import Ruling
from bot.discussion.verdicts.verdict import SECTIONS, section_texts
from storage.decisions import WORKSPACE
from storage.errors import StorageError

KIND = "discussion"
MAX_INDEXED = 100_000


@cache
def _adapter() -> TypeAdapter[e.Event]:
    return TypeAdapter(e.TaggedEvent)


def text_key(run_id: str, seq: int) -> str:
    """Return the key of an event's text, unless the event is a message, which has a key of its own."""
    return f"{run_id}:{seq}"


def event_row(
    run_id: str, seq: int, event: Any, at: float, kind: str = KIND, version: int = e.VERSION
) -> dict[str, Any]:
    """Return the row for an event of any kind of run. Its text is stored apart, under `text_key`."""
    key = None
    if isinstance(event, e.Message | e.Amended | AnswerWritten | BlockerCarried):
        key = event.key
    elif getattr(event, "text", ""):
        key = text_key(run_id, seq)
    return {
        "run_id": run_id,
        "seq": seq,
        "at": at,
        "name": f"{kind}.{event.type}",
        "version": version,
        "data": event.model_dump_json(exclude={"type", "text"}),
        "text_key": key,
    }


def event_of(row: Any) -> e.Event:
    """Read a discussion's event from its row."""
    return _adapter().validate_python(fields_of(row, e.VERSION))


def fields_of(row: Any, newest: int) -> dict[str, Any]:
    """Read any run's stored event, with its text put back. `newest` is the last version known."""
    if row.version > newest:
        raise StorageError(f"The run {row.run_id} was written by a newer Moot. Upgrade Moot to open it.")
    fields = {**json.loads(row.data), "type": row.name.partition(".")[2]}
    if row.body is not None:
        fields["text"] = row.body
    return fields


def summary_row(state: State) -> dict[str, Any]:
    """Return the columns of `runs` that lists read, so that they need not fold the log."""
    ruling, place = state.current_verdict, state.place
    return {
        "status": state.status,
        "listed": state.listed,
        "decision": ruling.verdict.decision if ruling else None,
        "standing": standing(ruling) if ruling else None,
        "team": place.team if place else None,
        "channel": place.channel if place else state.origin.channel,
        "thread_ts": state.thread_ts,
        "ended_at": state.ended_at,
        "seq": state.seq,
        "summary": json.dumps(report(state), ensure_ascii=False),
        "usage": state.usage.model_dump_json(),
        "wake_at": wake_time(state),
    }


def decision_row(state: State, ruling: Ruling, facts: Sequence[Fact]) -> dict[str, Any]:
    """Return a verdict's row in the searchable table of decisions."""
    verdict, place = ruling.verdict, state.place
    why = verdict.recommendation or verdict.reasoning
    fields = verdict.model_dump()
    found = (text for name in SECTIONS if SECTIONS[name].is_searched for text in section_texts(name, fields))
    rest = (verdict.summary, verdict.reasoning, *found, *verdict.dissent, *(s.text for s in ruling.steps))
    owners = " ".join(sorted({step.owner for step in ruling.steps if step.owner and not step.done}))
    return {
        "run_id": state.id,
        "thread": state.thread,
        "owners": f" {owners} " if owners else None,
        "channel": place.channel if place else WORKSPACE if state.spec.is_record else None,
        "topic": state.spec.topic,
        "decision": verdict.decision,
        "why": why,
        "body": "\n".join(text for text in rest if text and text != why),
        "standing": standing(ruling),
        "by_name": ruling.by.name if ruling.by else None,
        "at": ruling.at,
        "link": state.link,
        # An earlier decision's words are found under that decision, by those who may see it.
        "facts": "\n".join([verdict.document, *(f.text for f in facts if not f.precedent)]).strip()[
            :MAX_INDEXED
        ],
    }
