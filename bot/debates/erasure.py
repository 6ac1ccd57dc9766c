"""Erases words from stored runs: the copies of a message that was withdrawn, and what retention covers.

A message's text is stored once, but a turn may quote it, and a result's reason becomes part of a verdict.
These are the only changes ever made to stored events. None touches a field that steers a run.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from bot.discussion import events as e
from bot.discussion.spec import APPROVE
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
_OF_VERDICTS |= {"agreed", "question", "split"}
_PROSE = _QUOTATIONS | _OF_VERDICTS | {"detail", "error", "issues", "step_text", "steps"}
_DATA = {"output", "payload", "variables"}
"""Fields whose own fields are named by a loop or a swarm."""
_SEARCHED = {"spec", "step_text", "steps", "verdict"}
_ORIGINALS = [f"{KIND}.{name}" for name in ("message", "amended", "answer_written", "blocker_carried")] + [
    f"{KIND}.{name}" for name in ("tool_finished", "source_added", "source_read")
]
"""Events whose texts are sources in their own right."""


def erase_copies(tx: Transaction, thread: str, key: str, text: str) -> None:
    """Remove what was copied from `text`, the former words of the message `key`. Call it last of all.

    Words that the thread still has from elsewhere stay, and so do its topic and its decision.
    """
    tx.flush()
    logs = {row.id: events.after(tx.db, row.id, 0) for row in runs.in_thread(tx.db, thread)}
    said = [row for log in logs.values() for row in log if row.text_key == key]
    if not said:
        return
    first, since = [json.loads(row.data) for row in said], min(row.at for row in said)
    states = [tx.load(run_id) for run_id in logs]
    others = [row.body or "" for log in logs.values() for row in log if row.name in _ORIGINALS]
    copies = Copies(text, [*others, *(source for state in states for source in _sources(state, since))])
    # A proposal's reason becomes that of whoever confirms it.
    author = None if any(data.get("proposal") for data in first) else first[0]["author"]["id"]
    kin = {child.id for state in states for child in runs.children(tx.db, state.id)}
    for parent in {state.origin.parent for state in states if state.origin.parent}:
        kin |= {parent, *(child.id for child in runs.children(tx.db, parent))}
    changed = {name for run_id in {*logs, *kin} for name in _erase_in(tx, run_id, copies, author, since)}
    is_indexed = not changed.isdisjoint(_SEARCHED)
    link = next(filter(None, (state.link for state in states)), None)
    for run_id in events.runs_holding(tx.db, link, since) if link and is_indexed else ():
        _erase_in(tx, run_id, copies, author, since)
    for note in posts.unsent_notes(tx.db, NOTES):
        fields = json.loads(note.note)
        if (cleaned := _without(copies, "", fields, "prose")) != fields:
            posts.change(tx.db, note.id, note=json.dumps(cleaned))
    mark_erased(tx, indexed=is_indexed)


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
    rewrite_events(tx, run_id, erased)
    # Its facts are in the search index, with those of any later decision in its thread.
    for row in runs.in_thread(tx.db, tx.row(run_id).thread):
        if row.id == run_id or row.decision:
            _reload(tx, row.id)


def rewrite_events(tx: Transaction, run_id: str, change: Callable[[EventRow, Json], Json]) -> set[str]:
    """Store what `change` makes of the data of each of a run's events. Return the fields that differ."""
    changed: set[str] = set()
    for row in events.after(tx.db, run_id, 0):
        before, data = json.loads(row.data), change(row, json.loads(row.data))
        if data != before:
            events.rewrite(tx.db, run_id, row.seq, json.dumps(data, ensure_ascii=False))
            changed.update(name for name in data if data[name] != before[name])
    return changed


def mark_erased(tx: Transaction, *, indexed: bool) -> None:
    """Have the leader clear the database's files of what this erased. `indexed` words are in search too."""
    purge.request(tx.db, tx.now, indexed=indexed)
    tx.erased = True


def _sources(state: State, since: float) -> Iterator[str]:
    """A loop may have made a later step's topic out of the message."""
    if not (state.spec.loop and state.created_at >= since):
        yield from (state.spec.topic, state.context)
    yield from (state.background, *(persona.briefing for persona in state.spec.panelists))


def _erase_in(tx: Transaction, run_id: str, copies: Copies, author: str | None, since: float) -> set[str]:
    """Erase the copies in one run, and return the names of the fields that held any."""
    state = tx.load(run_id) if tx.row(run_id).kind == KIND else None
    # A tool must run with the arguments that were approved.
    approved = {use.id for use in state.tool_calls.values() if use.status == APPROVE} if state else ()
    quoting: set[int] = set()

    def erased(row: EventRow, data: Json) -> Json:
        if row.at < since or row.name in _ORIGINALS or row.seq in approved:
            return data
        if row.body and (body := copies.remove_from(row.body)) != row.body:
            events.rewrite_text(tx.db, row.text_key, body)
            quoting.add(row.seq)
        verdict, spec = data.get("verdict", {}), data.get("spec", {})
        if verdict.get("source", "judge") != "judge" and author not in (None, verdict["decided_by"]):
            return data
        if spec.get("loop"):
            spec["topic"] = copies.remove_from(spec["topic"])
        # At the top, `why` is one of a few fixed words.
        return {
            name: value if name == "why" else _without(copies, name, value) for name, value in data.items()
        }

    changed = rewrite_events(tx, run_id, erased)
    if changed and state is None:
        summary = _without(copies, "", json.loads(runs.summary(tx.db, run_id)))
        runs.change(tx.db, run_id, summary=json.dumps(summary, ensure_ascii=False))
    elif state and (changed or quoting):
        fresh = _reload(tx, run_id)
        tx.append(fresh, *(e.Answered(ask=ask.id) for ask in fresh.open_asks if ask.use in quoting))
        if not fresh.end:
            # It tells other processes to forget the state that they keep.
            tx.append(fresh, e.FactsChanged())
        if (fresh.verdicts, fresh.spec) != (state.verdicts, state.spec) and not fresh.spec.task:
            latest = tx.thread(fresh.thread).latest or fresh
            tx.queue_post(latest if latest.card == fresh.card else fresh, CARD)
            tx.queue_post(fresh, *[Post("verdict", str(len(fresh.verdicts) - 1))] * bool(fresh.verdicts))
    return changed


def _without(copies: Copies, name: str, value: Any, within: str = "") -> Any:
    """Return a JSON value, found under `name`, with the copies removed from its prose."""
    within = within or ("data" if name in _DATA else "prose" if name in _PROSE else "")
    if isinstance(value, dict):
        return {key: _without(copies, key, item, within) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(copies, name, item, within) for item in value]
    if not (within and isinstance(value, str)):
        return value
    if within == "data" and name != "rationale":
        # A loop may branch on a decision or on a single word.
        return value if name == "decision" or " " not in value else copies.remove_from(value)
    return "" if name in _QUOTATIONS and copies.is_part(value) else copies.remove_from(value)


def _reload(tx: Transaction, run_id: str) -> State:
    topic, state = tx.load(run_id).spec.topic, tx.reload(run_id)
    if state.spec.topic != topic:
        runs.change(tx.db, run_id, topic=state.spec.topic)
    return state
