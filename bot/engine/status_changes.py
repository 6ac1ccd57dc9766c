"""Reports each change of a run's status, for logs and metrics."""

from collections import deque
from collections.abc import Callable

from bot.discussion.state import State
from bot.eventlog.transaction import Transaction

MOST_LIVE = 10_000
"""A run that another server ends is never seen to end here."""


class StatusChanges:
    """A listener for the log. It sees what this process commits."""

    def __init__(self, reached: Callable[[State], None]) -> None:
        self._reached = reached
        self._live: dict[str, str] = {}
        self._ended: deque[str] = deque(maxlen=100)

    def __call__(self, tx: Transaction | None) -> None:
        if tx is None:
            return
        for state in tx.touched.values():
            if state.end:
                self._live.pop(state.id, None)
                # Sign-off and late bills touch a run after its end.
                if state.listed and state.ended_at == tx.now and state.id not in self._ended:
                    self._ended.append(state.id)
                    self._reached(state)
            elif state.listed and self._live.get(state.id) != state.status:
                self._live[state.id] = state.status
                if len(self._live) > MOST_LIVE:
                    del self._live[next(iter(self._live))]
                self._reached(state)
