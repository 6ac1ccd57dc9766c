"""Steps each live loop run in the leading server, when the log or the clock gives it cause."""

import asyncio
import logging
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from bot import webhook
from bot.debates.messages import is_root_deleted
from bot.discussion.state import State
from bot.engine.scheduler import fire_due
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.loops import approvals, children, sending, starts, store
from bot.loops import events as e
from bot.loops.definition.loop import Webhook
from bot.loops.definition.templates import render_json
from bot.loops.moves import Locate, LoopWorld, Move, StartDebate, StartTask
from bot.loops.posts import draw
from bot.loops.starts import loop_tool
from bot.loops.state import LoopState
from bot.loops.steps import next_deadline, next_move, tokens_left
from bot.retry import retry_unavailable
from bot.runs.caps import day_cap
from bot.server.server import Server
from bot.slack.posts import Post
from bot.slack.render.blocks import Draft
from storage import loops, posts, preferences, runs
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

RECLAIM_SECONDS = 1

RequestResult = e.Located | e.Ended | webhook.Outcome
_OWN_ERROR = e.Ended(type="failed", error="Moot hit an error of its own. See its log.")


async def register(server: Server, variables: Mapping[str, str]) -> None:
    """Add loops to a server: schedules, runner, posts and tool. `variables` has the webhooks' secrets."""
    runtime, team = server.runtime, server.workspace.api.me.team
    # The command line cannot ask Slack which workspace this is.
    if team != await runtime.log.db.read(lambda db: preferences.get(db, "workspace", "team")):
        await runtime.log.db.write(lambda db: preferences.put(db, "workspace", "team", team, "", 0))
    due = partial(fire_due, runtime.log, loops.KIND, partial(starts.fire, runtime.config), runtime.clock.now)
    server.add_job(due, lambda tx: tx.rescheduled)
    server.add_job(Runner(server, variables).run, lambda tx: False)
    server.post_source.renderers["step"] = _draw
    server.retention.erasers[loops.KIND] = store.erase
    runtime.tools.offer(loop_tool(runtime))


@dataclass(frozen=True)
class WaitingFor:
    """The times and changes that give cause to step a run again."""

    until: float | None = None
    threads: frozenset[str] = frozenset()
    """Of its questions, and of the run that does its current step."""
    ahead: str | None = None
    """The run before it in its loop's queue."""
    wants_thread: bool = False
    """Its next step needs a thread that is taken, by any run at all."""
    awaits_catch_up: bool = False
    """It waits for Slack's connection, or for a thread to be read."""


@dataclass(frozen=True)
class CommitSummary:
    """The parts of a commit that can wake a loop run."""

    loops: set[str]
    threads: set[str]
    """Those in which an ended run has changed, or a question that is in Slack."""
    gap: bool
    """One has opened or closed."""

    @classmethod
    def of(cls, tx: Transaction) -> "CommitSummary":
        states = tx.touched.values()
        threads = {state.thread for state in states if state.end or (state.spec.asking and state.thread_ts)}
        return cls(tx.loops, threads, tx.marked_unread or tx.thread_read)

    def __bool__(self) -> bool:
        return bool(self.loops or self.threads or self.gap)

    def wakes(self, run_id: str, waiting: WaitingFor) -> bool:
        return bool(
            run_id in self.loops
            or waiting.ahead in self.loops
            or (self.threads if waiting.wants_thread else self.threads & waiting.threads)
            or (self.gap and waiting.awaits_catch_up)
        )


class _Step(NamedTuple):
    run: LoopState
    epoch: int
    request: Locate | Webhook | None = None
    """To be started once the step is stored."""
    waiting_for: WaitingFor = WaitingFor()


class Runner:
    """One task that steps every live loop run, while this server leads."""

    def __init__(self, server: Server, variables: Mapping[str, str]) -> None:
        self._workspace, self._runtime, self._variables = server.workspace, server.runtime, variables
        self._log, self._clock = server.runtime.log, server.runtime.clock
        self._woken = asyncio.Event()
        self._waiting: dict[str, WaitingFor] = {}
        """Runs that nothing has affected since their last step."""
        self._changed_meanwhile = False
        """There was a commit during the current step, too early to tell whether it affects that run."""
        self._pending: dict[str, tuple[int, asyncio.Task[RequestResult]]] = {}
        """Each run's pending request (a look-up in Slack or a webhook), with its `seq` when that began."""
        self._epochs: dict[str, int] = {}
        """The epoch at which this server took each run."""
        self._log.listen(self._changed)

    async def run(self) -> None:
        """Step runs until cancelled."""
        try:
            while True:
                self._woken.clear()
                until = await retry_unavailable(self._clock, self._round)
                await self._clock.wait(self._woken, until)
        finally:
            self._waiting.clear()
            # A server that has only lost the lead may soon have it back, and then knows how a webhook went.
            if self._runtime.leads:
                tasks = [task for _, task in self._pending.values()]
                self._pending.clear()
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    def _changed(self, tx: Transaction | None) -> None:
        if tx is None:
            # Another process's commit does not say what it changed.
            self._wake(*self._waiting)
        elif commit := CommitSummary.of(tx):
            woken = [run_id for run_id, waiting in self._waiting.items() if commit.wakes(run_id, waiting)]
            self._wake(*woken)

    def _wake(self, *run_ids: str) -> None:
        for run_id in run_ids:
            self._waiting.pop(run_id, None)
        self._changed_meanwhile = True
        self._woken.set()

    async def _round(self) -> float | None:
        """Step each run that has cause, and return when the next one is due."""
        try:
            live = await self._log.db.read(loops.live)
            for run_id in self._pending.keys() - set(live):
                self._pending.pop(run_id)[1].cancel()
            self._epochs = {run_id: self._epochs[run_id] for run_id in live if run_id in self._epochs}
            self._waiting = {run_id: self._waiting[run_id] for run_id in live if run_id in self._waiting}
            for run_id in live:
                waiting = self._waiting.get(run_id)
                if waiting is None or (waiting.until and waiting.until <= self._clock.now()):
                    self._waiting.pop(run_id, None)
                    self._changed_meanwhile = False
                    waiting = await self._visit(run_id)
                    if not self._changed_meanwhile:
                        self._waiting[run_id] = waiting
        except Unavailable:
            self._waiting.clear()
            raise
        return min((waiting.until for waiting in self._waiting.values() if waiting.until), default=None)

    async def _visit(self, run_id: str) -> WaitingFor:
        """Step one run, then start the request that it calls for."""
        pending, epoch = self._pending.get(run_id), self._epochs.get(run_id)
        is_done = pending is not None and pending[1].done()
        try:
            result = (pending[0], pending[1].result()) if pending and is_done else None
            step = await self._log.write(
                partial(self._step, run_id, epoch, result, bool(pending) and not is_done)
            )
        except Unavailable:
            raise
        except Exception:
            logger.exception("Run %s cannot go on.", run_id)
            step = await self._log.write(partial(self._give_up, run_id, epoch))
        if step is None:
            if self._epochs.pop(run_id, None):
                logger.info("Run %s was taken over by another server.", run_id)
            # If this server still leads by then, it takes the run back.
            return WaitingFor(until=self._clock.now() + RECLAIM_SECONDS)
        self._epochs[run_id] = step.epoch
        if is_done:
            del self._pending[run_id]
        if step.request and run_id not in self._pending:
            task = asyncio.create_task(self._request(step.run, step.request))
            task.add_done_callback(lambda _: self._wake(run_id))
            self._pending[run_id] = (step.run.seq, task)
        return step.waiting_for

    def _request(self, run: LoopState, request: Locate | Webhook) -> Coroutine[Any, Any, RequestResult]:
        if isinstance(request, Locate):
            return children.locate(self._workspace, self._clock, run.id, request.node)
        body, secret = render_json(request.body, run.values), self._variables.get(request.secret_env, "")
        key = sending.idempotency_key(run, request.id)
        return webhook.deliver(request.url, body, secret=secret, key=key, now=self._clock.now())

    def _claim(self, tx: Transaction, run_id: str, epoch: int | None) -> int | None:
        """Take the run, or check that it is still at `epoch`. Return the epoch, or None if displaced."""
        stored: int = tx.row(run_id).epoch
        if epoch is not None:
            return epoch if epoch == stored else None
        if not self._runtime.leads:
            return None
        runs.change(tx.db, run_id, owner=self._runtime.id, epoch=stored + 1)
        return stored + 1

    def _step(
        self,
        run_id: str,
        epoch: int | None,
        result: tuple[int, RequestResult] | None,
        in_flight: bool,
        tx: Transaction,
    ) -> _Step | None:
        """Store a request's result and every move that is due. Return None if the run is another server's."""
        if (epoch := self._claim(tx, run_id, epoch)) is None:
            return None
        run = store.load(tx, run_id)
        if result and result[0] == run.seq and (node := run.node):
            if isinstance(outcome := result[1], e.Located | e.Ended):
                store.append(tx, run, outcome)
            else:
                store.append(tx, run, *sending.after_attempt(run, node.id, outcome, tx.now))
        if not (run.end or run.sending) and _has_deleted_root(tx, run):
            store.append(tx, run, e.Ended(type="cancelled", error="The thread's first message was deleted."))
        request: Locate | Webhook | None = None
        while move := next_move(run, world := self._world(tx, run, in_flight)):
            if isinstance(move, Locate):
                request = move
                break
            if not (events := move if isinstance(move, list) else self._delegate(tx, run, move, world)):
                break
            if in_flight and isinstance(events[0], e.Sending):
                break
            if isinstance(events[0], e.Sending) and _may_have_sent(tx, run, events[0].node):
                events = sending.ask_if_arrived(run, events[0].node, sending.RESTORED)
            store.append(tx, run, *events)
            if isinstance(events[0], e.Opened):
                approvals.ask(tx, run, self._workspace.people.zone)
            if run.sending and isinstance(hook := run.node, Webhook):
                request = hook
                break
        return _Step(run, epoch, request, _waiting_for(tx, run, world, move))

    def _give_up(self, run_id: str, epoch: int | None, tx: Transaction) -> _Step | None:
        if (epoch := self._claim(tx, run_id, epoch)) is None:
            return None
        if not (run := store.load(tx, run_id)).end:
            store.append(tx, run, _OWN_ERROR)
        return _Step(run, epoch)

    def _delegate(
        self, tx: Transaction, run: LoopState, move: StartDebate | StartTask, world: LoopWorld
    ) -> list[e.Event]:
        config, tokens = self._runtime.config, tokens_left(run, world)
        if cap := day_cap(tx, config.limits):
            return [e.Ended(type="exhausted", error=cap)]
        try:
            if isinstance(move, StartDebate):
                node, child = move.node.id, children.start_debate(tx, run, move, config, tokens)
            else:
                node, child = move.node, children.start_task(tx, run, move, config, tokens)
        except Refusal as refusal:
            return [e.Ended(type="blocked", error=str(refusal))]
        return [e.Delegated(node=node, run=child.id)] if child else []

    def _world(self, snapshot: Snapshot, run: LoopState, in_flight: bool) -> LoopWorld:
        threads = {snapshot.load(discussion).thread for discussion in run.asked.values()}
        behind = any(runs.is_behind(snapshot.db, thread) for thread in threads)
        queues = run.started_at is None and run.loop.concurrency == "queue"
        return LoopWorld(
            snapshot.now,
            snapshot.load,
            tokens=store.used(snapshot, run).tokens,
            has_turn=not queues or loops.live(snapshot.db, run.loop.name)[0] == run.id,
            missing_secret=starts.missing_secret(run.loop, self._variables),
            caught_up=not threads or (self._runtime.connected and not behind),
            question=_question_status(snapshot, run),
            sending=in_flight,
        )


def _waiting_for(snapshot: Snapshot, run: LoopState, world: LoopWorld, last: Move) -> WaitingFor:
    """Work out what should wake the run. `last` is the move at which it stopped."""
    queue = () if world.has_turn else loops.live(snapshot.db, run.loop.name)
    watched = filter(None, (*run.asked.values(), run.child))
    return WaitingFor(
        until=next_deadline(run, snapshot.now),
        threads=frozenset(snapshot.load(discussion).thread for discussion in watched),
        ahead=dict(zip(queue[1:], queue, strict=False)).get(run.id),
        wants_thread=isinstance(last, StartDebate | StartTask),
        awaits_catch_up=not world.caught_up,
    )


def _may_have_sent(snapshot: Snapshot, run: LoopState, node: str) -> bool:
    """Say whether the run went on after the backup it was restored from, and nobody was asked."""
    asked = any(sending.RESTORED in q.asked.text and q.asked.node == node for q in run.questions.values())
    return run.id in (preferences.get(snapshot.db, "workspace", loops.IN_DOUBT) or ()) and not asked


def _has_deleted_root(snapshot: Snapshot, run: LoopState) -> bool:
    return any(
        is_root_deleted(snapshot, state.place.team, state.place.channel, state.thread_ts)
        for state in map(snapshot.load, run.asked.values())
        if state.place and state.thread_ts
    )


def _question_status(snapshot: Snapshot, run: LoopState) -> Literal["pending", "posted", "lost"]:
    if run.question is None or (where := run.entries[run.question.id].where) is None:
        return "pending"
    post = posts.get(snapshot.db, Post("step", str(run.question.id)).id(snapshot.load(where)))
    return "pending" if post is None else "posted" if post.ts else "pending" if post.lane else "lost"


def _draw(snapshot: Snapshot, discussion: State, ref: str) -> Draft:
    assert discussion.origin.parent
    return draw(store.load(snapshot, discussion.origin.parent), int(ref), discussion)
