"""Loads runs and threads by folding their events."""

from collections.abc import Mapping

from sqlalchemy import Connection

from bot.discussion import events as e
from bot.discussion.facts.sheet import Fact, fact_sheet
from bot.discussion.fold import begin, fold
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.usage import Usage
from bot.errors import Refusal
from bot.eventlog.codec import event_of
from storage import events, runs
from storage.runs import RunRow

MAX_HISTORY = 30


class Snapshot:
    """The runs as one consistent read of the database shows them."""

    def __init__(self, db: Connection, now: float, cache: Mapping[str, State]) -> None:
        self.db, self.now = db, now
        self.states: dict[str, State] = {}
        self._cache = cache
        self._rows: dict[str, RunRow] = {}

    def row(self, run_id: str) -> RunRow:
        """Return a run's summary row, as it was when first read here."""
        if run_id not in self._rows:
            if (row := runs.get(self.db, run_id)) is None:
                raise Refusal(f"There is no run with the id `{run_id[:40]}`.")
            self._rows[run_id] = row
        return self._rows[run_id]

    def load(self, run_id: str) -> State:
        """Return a run's state, as a copy that is this snapshot's own."""
        if run_id not in self.states:
            self.states[run_id] = self._fold(self.row(run_id), self._cache.get(run_id))
        return self.states[run_id]

    def thread(self, thread: str) -> Thread:
        rows = runs.in_thread(self.db, thread)
        wanted = [row for row in rows if row.listed or row is rows[-1] or row.id in self.states]
        for row in wanted:
            self._rows.setdefault(row.id, row)
        states = [self.load(row.id) for row in wanted]
        return Thread([state for state in states if state.listed or state is states[-1]])

    def thread_at(self, channel: str, thread_ts: str) -> Thread | None:
        thread = runs.thread_at(self.db, channel, thread_ts)
        return self.thread(thread) if thread else None

    def history(self, state: State) -> list[State]:
        """Return the thread's earlier runs, overheard talk included, with each reply in them once."""
        if state.thread == state.id:
            return []
        ids = [row.id for row in runs.in_thread(self.db, state.thread)]
        earlier = ids[: ids.index(state.id)]
        told, history = set(state.replies), []
        for index, run_id in reversed(list(enumerate(earlier))):
            if index < len(earlier) - MAX_HISTORY and not self.row(run_id).listed:
                continue
            past = self.load(run_id).copy()
            past.replies = {key: reply for key, reply in past.replies.items() if key not in told}
            told.update(past.replies)
            if past.listed or past.replies or past.turns or past.sources:
                history.append(past)
        return history[::-1]

    def facts(self, state: State) -> list[Fact]:
        """Return a run's fact sheet, which starts with the facts of its thread's earlier runs."""
        return fact_sheet(state, self.history(state))

    def _fold(self, row: RunRow, cached: State | None) -> State:
        # Another process may have ended it, and erased its texts since.
        state = cached.copy() if cached and not row.ended_at else None
        if state is None or state.seq < row.seq:
            for stored in events.after(self.db, row.id, state.seq if state else 0):
                event = event_of(stored)
                if state:
                    fold(state, event, stored.at)
                else:
                    assert isinstance(event, e.Queued)
                    state = begin(row.id, event, stored.at)
        assert state
        if cached and state.retracted > cached.seq:
            # Words may have been erased from the events that were folded before.
            return self._fold(row, None)
        state.usage, state.thread_ts = Usage.model_validate_json(row.usage), row.thread_ts
        if state.end:
            # No event may follow the end, so there a deletion shows only as a text that is gone.
            state.replies = {key: r for key, r in state.replies.items() if r.message.text}
            state.unanswered = {key: None for key in state.unanswered if key in state.replies}
        return state
