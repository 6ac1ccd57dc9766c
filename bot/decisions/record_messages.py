"""Tells the writer of an `@Moot record:` message what editing or deleting it leaves on record.

Neither changes the record by itself: a command is often deleted only to tidy the thread.
"""

from bot.discussion.state import State
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack.render.record_notices import still_on_record
from storage import messages, runs


def record_made_by(snapshot: Snapshot, channel: str, ts: str) -> State | None:
    """Return the record that a message made, if it made one."""
    run_id = runs.by_request(snapshot.db, f"{channel}/{ts}")
    return state if run_id and (state := snapshot.load(run_id)).spec.is_record else None


def follow_edit(tx: Transaction, team: str, channel: str, ts: str, version: str) -> None:
    """Tell the writer once for each edit that came after the record was made."""
    state, known = record_made_by(tx, channel, ts), messages.get(tx.db, team, channel, ts)
    assert state and state.origin.thread_ts
    if known and (known.deleted or float(known.version) >= float(version)):
        return
    messages.put(tx.db, team, channel, ts, state.origin.thread_ts, version, deleted=False)
    _tell(tx, state, channel, "Editing", state.thread_ts)


def follow_deletion(tx: Transaction, team: str, channel: str, ts: str) -> None:
    """Tell the writer, if the message made a record. Call it before the deletion is recorded."""
    state, known = record_made_by(tx, channel, ts), messages.get(tx.db, team, channel, ts)
    if state and not (known and known.deleted):
        _tell(tx, state, channel, "Deleting", None if ts == state.thread_ts else state.thread_ts)


def _tell(tx: Transaction, state: State, channel: str, act: str, thread_ts: str | None) -> None:
    if state.current_verdict and state.origin.starter:
        tx.notify_user(state.origin.starter, channel, still_on_record(state, act), thread_ts=thread_ts)
