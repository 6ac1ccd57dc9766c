"""Drives one run: stores what happened, asks what happens next, and sets that going."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.asking import late, readings
from bot.blockers import nudges, open_blockers
from bot.debates import followups, searches
from bot.discussion import events as e
from bot.discussion.facts.sifting import awaits_search
from bot.discussion.kinds import kind_of
from bot.discussion.state import State, World
from bot.discussion.steps import next_deadline, next_events, wake_time
from bot.discussion.talk.waits import abandon
from bot.engine.calls import Attempt, run_call
from bot.engine.host import Host
from bot.eventlog.transaction import Transaction
from bot.runs.caps import day_cap
from storage import runs
from storage.errors import StorageError, Unavailable

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Step:
    state: State
    epoch: int
    behind: int
    history: list[State]
    deadline: float | None
    caught_up: bool
    read_for: float | None


class Driver:
    """The task behind one run. Each step is a transaction, which checks that the run is still its own."""

    def __init__(self, run_id: str, host: Host) -> None:
        self.run_id, self._host = run_id, host
        self.last_transaction: Transaction | None = None
        """Its own commits need not wake it."""
        self.seen = (0, 0, 0)
        """The run's `seq`, `epoch` and `behind` after its last step."""
        self.displaced = False
        """It stopped because the run was another server's."""
        self.owes_step = False
        self._epoch: int | None = None
        self._read_for: float | None = None
        """The deadline for a result at which the thread was last marked to be read."""
        self._woken = asyncio.Event()
        self._attempts: dict[int, tuple[Attempt, asyncio.Task[None]]] = {}
        self._retry_at: dict[int, float] = {}
        """By call, for those that wait for their model or the database to come back."""
        self._preparing: asyncio.Future[e.Located | e.Ended] | None = None

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Step the run until it ends, or another server takes it."""
        try:
            while await self._step_and_wait():
                pass
        except asyncio.CancelledError:
            await self._break_off()
            raise
        except Exception:
            logger.exception("Run %s cannot go on.", self.run_id)
            await self._break_off(e.Ended(type="failed", error="Moot hit an error of its own. See its log."))

    async def _step_and_wait(self) -> bool:
        self._woken.clear()
        self.owes_step = False
        done = [attempt for attempt, task in self._attempts.values() if task.done()]
        located = self._preparing.result() if self._preparing and self._preparing.done() else None
        try:
            step = await self._host.log.write(partial(self._step, done, located))
        except Unavailable as error:
            logger.warning("Run %s waits. %s", self.run_id, error)
            await self._host.clock.sleep(1)
            return True
        except asyncio.CancelledError:
            # The write goes through even so, and must not be billed twice.
            self._forget(done)
            raise
        self._forget(done)
        if step is None:
            self.displaced = True
            await self._break_off()
            return False
        self._epoch, self.seen = step.epoch, (step.state.seq, step.epoch, step.behind)
        self._read_for = step.read_for
        self._launch(step)
        if step.state.end and not self._attempts:
            return False
        await self._host.clock.wait(
            self._woken, min(filter(None, (step.deadline, *self._retry_at.values())), default=None)
        )
        return True

    def _step(
        self, done: list[Attempt], located: e.Located | e.Ended | None, tx: Transaction
    ) -> _Step | None:
        self.last_transaction = tx
        row, state = tx.row(self.run_id), tx.load(self.run_id)
        epoch = row.epoch
        if self._epoch is None:
            if row.served and not self._host.leads:
                return None
            epoch += 1
            runs.change(tx.db, self.run_id, owner=self._host.id, epoch=epoch)
        elif epoch != self._epoch:
            for attempt in done:
                attempt.outcome = None
                attempt.store(tx, state)
            return None
        before = state.copy()
        if self._epoch is None:
            unsure = (c for c in state.calls.values() if c.use and not state.tool_calls[c.use].read_only)
            tx.append(state, *map(abandon, unsure))
        if located and state.place is None and not state.end:
            tx.append(state, located)
        if state.end and row.wake_at and row.wake_at != wake_time(state):
            # An erasure has taken away what it was to be woken for.
            tx.touch(state)
        for attempt in done:
            attempt.store(tx, state)
        if state.stop and not state.end:
            tx.append(state, *(abandon(c) for c in state.calls.values() if c.id not in self._attempts))
        hears_slack = bool(self._host.slack and self._host.slack.hears and self._host.leads)
        caught_up = state.origin.channel is None or (hears_slack and not row.behind)
        read_for, due = self._read_for, kind_of(state).result_deadline()
        if state.thread_ts and not state.end and due and due != read_for and tx.now >= due:
            # A result may be on its way, or with a server that has just died. Only the thread can say.
            tx.mark_unread(self.run_id)
            caught_up, read_for = False, due
        if caught_up:
            late.before_step(tx, state)
        world = World(tx.now, caught_up, day_cap(tx, self._host.config.limits))
        while new := next_events(state, world):
            tx.append(state, *new)
        if readings.after_step(tx, before, state, self._host.config.limits):
            while new := next_events(state, world):
                tx.append(state, *new)
        followups.after_step(tx, before, state, self._host.config.limits)
        searches.after_step(tx, before, state)
        if state.update_readings != before.update_readings:
            open_blockers.pass_on(tx, state)
            nudges.after_reading(tx, before, state)
        running = self._attempts.keys() - {attempt.call.id for attempt in done}
        fresh = bool(state.calls.keys() - running)
        deadline = None if state.end else next_deadline(state, tx.now)
        return _Step(
            state, epoch, row.behind, tx.history(state) if fresh else [], deadline, caught_up, read_for
        )

    def _launch(self, step: _Step) -> None:
        host, state = self._host, step.state
        prepare = host.slack and host.slack.prepare
        if state.origin.channel and not (state.place or state.end or self._preparing) and prepare:
            self._preparing = asyncio.ensure_future(prepare(state))
            self._preparing.add_done_callback(lambda _: self.wake())
        if state.end and self._preparing:
            self._preparing.cancel()
            self._preparing = None
        now = host.clock.now()
        self._retry_at = {call: at for call, at in self._retry_at.items() if call in state.calls and at > now}
        for call in state.calls.values():
            # Who may hear of a source depends on the channel, so that is found first.
            if call.id in self._retry_at or (state.origin.channel and not state.place):
                continue
            if awaits_search(state, call):
                continue
            # A judge that was cut off by a crash waits, like a new one, until the thread has been read.
            if call.id not in self._attempts and (step.caught_up or call.kind != "judge"):
                model = host.models.name(call.speaker.provider, call.speaker.model)
                attempt = Attempt(
                    call, state.tool_calls[call.use].name if call.use else model, now, state.seq
                )
                task = asyncio.create_task(run_call(attempt, state, step.history, host))
                task.add_done_callback(lambda _: self.wake())
                self._attempts[call.id] = (attempt, task)
        for attempt, task in self._attempts.values():
            # A hosted call that is no longer wanted is paid for anyway, so it is left to report its cost.
            # One to the built-in model only holds up the others, and a stopped run must spend no more.
            speaker = attempt.call.speaker
            if (
                attempt.call.id not in state.calls
                and not attempt.call.use
                and (
                    state.stop
                    or attempt.call.kind == "source"
                    or host.models.is_built_in(speaker.provider, speaker.model)
                )
            ):
                task.cancel()

    def _forget(self, done: list[Attempt]) -> None:
        for attempt in done:
            del self._attempts[attempt.call.id]
            self._retry_at[attempt.call.id] = attempt.retry_at

    async def _break_off(self, end: e.Ended | None = None) -> None:
        """Keeps what was answered and bills the rest, which the next owner asks again."""
        tasks: list[asyncio.Future[Any]] = [task for _, task in self._attempts.values()]
        tasks += [self._preparing] if self._preparing else []
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

        def store(tx: Transaction) -> None:
            row, state = tx.row(self.run_id), tx.load(self.run_id)
            before, mine = state.copy(), self._epoch in (None, row.epoch)
            for attempt, _ in self._attempts.values():
                attempt.outcome = attempt.outcome if mine and not end else None
                attempt.store(tx, state)
            if mine and not state.end and (end or not row.served):
                tx.append(state, end or e.Ended(type="cancelled", error="It was interrupted."))
            readings.after_step(tx, before, state, self._host.config.limits)
            followups.after_step(tx, before, state, self._host.config.limits)
            searches.after_step(tx, before, state)

        with suppress(StorageError):
            await self._host.log.write(store)
