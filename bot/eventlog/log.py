"""Reads and writes the event log off the event loop, and tells listeners of each commit."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy import Connection

from bot.clock import Clock
from bot.discussion.state import State
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from storage.database import Database

T = TypeVar("T")

Listener = Callable[[Transaction | None], None]
"""Told of each commit here, and with None of any by another process."""


class Follower:
    """Is told of one run's changes, and of any by another process."""

    def __init__(self) -> None:
        self.changed = asyncio.Event()
        self.state: State | None = None
        """As this process last committed it, unless another has committed since."""

    def tell(self, state: State | None) -> None:
        self.state = state
        self.changed.set()


class EventLog:
    """The way to every run: `read` gives a `Snapshot`, and `write` a `Transaction`."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self.db, self._clock = db, clock
        # Committed states of live runs. An ended run's texts can change without an event, so it is left out.
        self._cache: dict[str, State] = {}
        self._listeners: list[Listener] = []
        self._followers: dict[str, list[Follower]] = {}
        # A replica that has taken over may lack the last commits.
        db.on_drop(self._cache.clear)
        db.watch(lambda: self._announce(None))

    async def read(self, work: Callable[[Snapshot], T]) -> T:
        return await self.db.read(lambda db: work(Snapshot(db, self._clock.now(), self._cache)))

    async def state(self, run_id: str) -> State:
        return await self.read(lambda snapshot: snapshot.load(run_id))

    async def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, off the event loop. If it raises, nothing is stored."""

        def transaction(db: Connection) -> tuple[Transaction, T]:
            tx = Transaction(db, self._clock.now(), self._cache)
            result = work(tx)
            tx.finish()
            return tx, result

        return (await self.db.write(transaction, lambda done: self._committed(done[0])))[1]

    def keep_only(self, live: Collection[str]) -> None:
        """Forgets the runs that other processes have ended."""
        for run_id in [run_id for run_id in self._cache if run_id not in live]:
            del self._cache[run_id]

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    @contextmanager
    def subscribe(self, when: Callable[[Transaction], bool]) -> Iterator[asyncio.Event]:
        """Give an event that is set by each commit that passes `when`, and by any of another process."""
        changed = asyncio.Event()

        def listener(tx: Transaction | None) -> None:
            if tx is None or when(tx):
                changed.set()

        self._listeners.append(listener)
        try:
            yield changed
        finally:
            self._listeners.remove(listener)

    @contextmanager
    def following(self, run_id: str) -> Iterator[Follower]:
        """Follow one run. Unlike a subscription, it costs the commits of other runs nothing."""
        follower, followers = Follower(), self._followers.setdefault(run_id, [])
        followers.append(follower)
        # A run that has only just been stored is about to change anyway, so nothing can be missed.
        if (cached := self._cache.get(run_id)) and cached.seq == 1:
            follower.state = cached
        try:
            yield follower
        finally:
            followers.remove(follower)
            if not followers:
                del self._followers[run_id]

    def _committed(self, tx: Transaction) -> None:
        for state in tx.states.values():
            if state.end:
                self._cache.pop(state.id, None)
            else:
                self._cache[state.id] = state
        self._announce(tx)

    def _announce(self, tx: Transaction | None) -> None:
        for listener in self._listeners:
            listener(tx)
        for run_id in tx.touched if tx else self._followers:
            for follower in self._followers.get(run_id, ()):
                follower.tell(tx.touched[run_id] if tx else None)
