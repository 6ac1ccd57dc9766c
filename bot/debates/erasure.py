"""Erases words from stored runs: the copies of a message that was withdrawn, and what retention covers.

A message's text is stored once, but a turn may quote it, and a result's reason becomes part of a verdict.
These are the only changes ever made to stored events. None touches a field that steers a run.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from bot.discussion import events as e
from bot.discussion.state import State
from bot.eventlog.codec import KIND
from bot.eventlog.transaction import Transaction
from bot.slack.posts import CARD, NOTES, Post
from bot.text.copies import Copies
from storage import events, posts, purge, runs
from storage.events import EventRow

Json = dict[str, Any]

_QUOTATIONS = {"blockers", "rationale", "reason", "reasoning", "why"}
"""Fields that may be a piece of a message, too short to be told for a copy otherwise."""
_OF_VERDICTS = {"actions", "caveats", "conditions", "dissent", "recommendation", "summary", "would_change"}
_PROSE = _QUOTATIONS | _OF_VERDICTS | {"detail", "error", "issues", "step_text", "steps", "variables"}
_MESSAGES = (f"{KIND}.message", f"{KIND}.amended")
_TOOL_RESULT = f"{KIND}.tool_finished"


def erase_copies(tx: Transaction, thread: str, key: str, text: str) -> None:
    """Remove what was copied from `text`, the former words of the message `key`. Call it last of all.

    Words that the thread still has from elsewhere stay, and so do its topic and its decision.
    """
    tx.flush()
    logs = {row.id: events.after(tx.db, row.id, 0) for row in runs.in_thread(tx.db, thread)}
    said = [row for log in logs.values() for row in log if row.text_key == key]
    if not said:
        return
    states, author = [tx.load(run_id) for run_id in logs], json.loads(said[0].data)["author"]["id"]
    others = [
        row.body or "" for log in logs.values() for row in log if row.name in (*_MESSAGES, _TOOL_RESULT)
    ]
    copies = Copies(text, [*others, *(source for state in states for source in _sources(state))])
    since = min(row.at for row in said)
    kin = {child.id for state in states for child in runs.children(tx.db, state.id)}
    for parent in {state.origin.parent for state in states if state.origin.parent}:
        kin |= {parent, *(child.id for child in runs.children(tx.db, parent))}
    verdicts, link = [state.verdicts for state in states], next(filter(None, (s.link for s in states)), None)
    for run_id in {*logs, *kin}:
        _erase_in(tx, run_id, copies, author, since)
    has_decision_changed = verdicts != [tx.load(run_id).verdicts for run_id in logs]
    for run_id in events.runs_holding(tx.db, link, since) if link and has_decision_changed else ():
        _erase_in(tx, run_id, copies, author, since)
    for note in posts.unsent_notes(tx.db, NOTES):
        fields = json.loads(note.note)
        if (cleaned := copies.remove_from(fields["text"])) != fields["text"]:
            posts.change(tx.db, note.id, note=json.dumps({**fields, "text": cleaned}))
    mark_erased(tx, indexed=has_decision_changed or bool(kin))


def erase_transcript(tx: Transaction, run_id: str) -> None:
    """Erase an ended discussion's texts, its copy of briefings, and what a loop gave it or took from it."""

    def erased(row: EventRow, data: Json) -> Json:
        spec, verdict = data.get("spec", {}), data.get("verdict", {})
        for persona in filter(None, (*spec.get("panelists", ()), spec.get("judge"), data.get("to"))):
            persona["briefing"] = ""
        if spec.get("task"):
            spec["topic"] = ""
        if verdict.get("payload"):
            verdict["payload"] = {"decision": verdict["decision"]}
        return data

    events.erase_texts_of(tx.db, run_id)
    if rewrite_events(tx, run_id, erased):
        _reload(tx, run_id)


def rewrite_events(tx: Transaction, run_id: str, change: Callable[[EventRow, Json], Json]) -> bool:
    """Store what `change` makes of the data of each of a run's events. Return whether any differs."""
    has_changed = False
    for row in events.after(tx.db, run_id, 0):
        if (data := change(row, json.loads(row.data))) != json.loads(row.data):
            events.rewrite(tx.db, run_id, row.seq, json.dumps(data, ensure_ascii=False))
            has_changed = True
    return has_changed


def mark_erased(tx: Transaction, *, indexed: bool) -> None:
    """Have the leader clear the database's files of what this erased. `indexed` words are in search too."""
    purge.request(tx.db, tx.now, indexed=indexed)
    tx.erased = True


def _sources(state: State) -> Iterator[str]:
    if not state.spec.task:
        yield from (state.spec.topic, state.context, state.background)
    yield from (persona.briefing for persona in state.spec.panelists)


def _erase_in(tx: Transaction, run_id: str, copies: Copies, author: str, since: float) -> None:
    state = tx.load(run_id) if tx.row(run_id).kind == KIND else None
    # A tool must run with the arguments that were approved.
    pending = (
        {use.id for use in state.tool_calls.values() if not use.is_over} if state and not state.end else ()
    )
    quoting: list[str] = []

    def erased(row: EventRow, data: Json) -> Json:
        if row.at < since or row.name in (*_MESSAGES, _TOOL_RESULT) or row.seq in pending:
            return data
        if row.body and (body := copies.remove_from(row.body)) != row.body:
            events.rewrite_text(tx.db, row.text_key, body)
            quoting.append(row.text_key)
        verdict, spec = data.get("verdict", {}), data.get("spec", {})
        if verdict.get("source", "judge") != "judge" and verdict["decided_by"] != author:
            return data
        if spec.get("task"):
            spec["topic"] = copies.remove_from(spec["topic"])
        # At the top, `why` is one of a few fixed words.
        return {
            name: value if name == "why" else _without(copies, name, value) for name, value in data.items()
        }

    if not (rewrite_events(tx, run_id, erased) or quoting):
        return None
    if state is None:
        summary = _without(copies, "", json.loads(runs.summary(tx.db, run_id)))
        return runs.change(tx.db, run_id, summary=json.dumps(summary, ensure_ascii=False))
    fresh = _reload(tx, run_id)
    if not fresh.end:
        # It tells other processes to forget the state that they keep.
        tx.append(fresh, e.FactsChanged())
    if fresh.verdicts != state.verdicts or fresh.spec.standup != state.spec.standup:
        latest = tx.thread(fresh.thread).latest or fresh
        tx.queue_post(latest if latest.card == fresh.card else fresh, CARD)
        tx.queue_post(fresh, *[Post("verdict", str(len(fresh.verdicts) - 1))] * bool(fresh.verdicts))


def _without(copies: Copies, name: str, value: Any, *, is_prose: bool = False) -> Any:
    """Return a JSON value, found under `name`, with the copies removed from its prose."""
    is_prose = is_prose or name in _PROSE
    if isinstance(value, dict):
        return {key: _without(copies, key, item, is_prose=is_prose) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(copies, name, item, is_prose=is_prose) for item in value]
    if not (is_prose and isinstance(value, str)):
        return value
    return "" if name in _QUOTATIONS and copies.is_part(value) else copies.remove_from(value)


def _reload(tx: Transaction, run_id: str) -> State:
    topic, state = tx.load(run_id).spec.topic, tx.reload(run_id)
    if state.spec.topic != topic:
        runs.change(tx.db, run_id, topic=state.spec.topic)
    return state
