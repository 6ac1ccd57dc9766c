"""The server's part in loops: it steps each live run when the log or the clock gives it cause."""

import asyncio
import logging
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from bot.debates.caps import day_cap
from bot.discussion.state import State
from bot.engine.scheduler import fire_due
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.loops import children, places, sending, starts, store, webhook
from bot.loops import events as e
from bot.loops.definition.loop import Webhook
from bot.loops.definition.templates import render_json
from bot.loops.moves import Locate, LoopWorld, Move, StartDebate, StartTask
from bot.loops.posts import draw
from bot.loops.state import LoopState
from bot.loops.steps import next_deadline, next_move, tokens_left
from bot.loops.tool import loop_tool
from bot.server.server import Server
from bot.slack.posts import Post
from bot.slack.render.blocks import Draft
from storage import loops, messages, posts, preferences, runs
from storage.errors import Unavailable


@dataclass(frozen=True)
class WaitingFor:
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
    """What loops can notice of a commit."""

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

    def wakes(self, run_id: str, rest: WaitingFor) -> bool:
        return bool(
            run_id in self.loops
            or rest.ahead in self.loops
            or (self.threads if rest.wants_thread else self.threads & rest.threads)
            or (self.gap and rest.awaits_catch_up)
        )


logger = logging.getLogger(__name__)

Found = e.Located | e.Ended | webhook.Outcome
_OWN_ERROR = e.Ended(type="failed", error="Moot hit an error of its own. See its log.")


async def register(server: Server, variables: Mapping[str, str]) -> None:
    """`variables` holds the webhooks' secrets."""
    runtime, team = server.runtime, server.workspace.api.me.team
    # The command line cannot ask Slack which workspace this is.
    if team != await runtime.log.db.read(lambda db: preferences.get(db, "workspace", "team")):
        await runtime.log.db.write(lambda db: preferences.put(db, "workspace", "team", team, "", 0))
    due = partial(fire_due, runtime.log, loops.KIND, partial(starts.fire, runtime.config), runtime.clock.now)
    server.add_job(due, lambda tx: tx.rescheduled)
    server.add_job(Runner(server, variables).run, lambda tx: False)
    server.post_source.draw_step = _draw
    runtime.tools.offer(loop_tool(runtime))


class Runner:
    def __init__(self, server: Server, variables: Mapping[str, str]) -> None:
        self._workspace, self._runtime, self._variables = server.workspace, server.runtime, variables
        self._log, self._clock = server.runtime.log, server.runtime.clock
        self._woken = asyncio.Event()
        self._resting: dict[str, WaitingFor] = {}
        """Runs that nothing has affected since their last step."""
        self._stirred = False
        """There was news during the current step, too early to tell whether it affects that run."""
        self._errands: dict[str, tuple[int, asyncio.Task[Found]]] = {}
        """A look-up in Slack or a webhook, with the run's last event when it began."""
        self._log.listen(self._changed)

    async def run(self) -> None:
        """Until cancelled."""
        try:
            while True:
                self._woken.clear()
                try:
                    until = await self._round()
                except Unavailable as error:
                    logger.warning("Loops wait. %s", error)
                    self._resting.clear()
                    until = self._clock.now() + 1
                await self._clock.wait(self._woken, until)
        finally:
            self._resting.clear()
            # A server that has only lost the lead may soon have it back, and then knows how a webhook went.
            if self._runtime.leads:
                tasks = [task for _, task in self._errands.values()]
                self._errands.clear()
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    def _changed(self, tx: Transaction | None) -> None:
        if tx is None:
            # Another process's commit does not say what it changed.
            self._wake(*self._resting)
        elif news := CommitSummary.of(tx):
            self._wake(*(run_id for run_id, rest in self._resting.items() if news.wakes(run_id, rest)))

    def _wake(self, *run_ids: str) -> None:
        for run_id in run_ids:
            self._resting.pop(run_id, None)
        self._stirred = True
        self._woken.set()

    async def _round(self) -> float | None:
        live = await self._log.db.read(loops.live)
        for run_id in self._errands.keys() - set(live):
            self._errands.pop(run_id)[1].cancel()
        self._resting = {run_id: self._resting[run_id] for run_id in live if run_id in self._resting}
        for run_id in live:
            rest = self._resting.get(run_id)
            if rest is None or (rest.until and rest.until <= self._clock.now()):
                self._resting.pop(run_id, None)
                self._stirred = False
                rest = await self._visit(run_id)
                if not self._stirred:
                    self._resting[run_id] = rest
        return min((rest.until for rest in self._resting.values() if rest.until), default=None)

    async def _visit(self, run_id: str) -> WaitingFor:
        errand = self._errands.get(run_id)
        is_back = errand is not None and errand[1].done()
        try:
            found = (errand[0], errand[1].result()) if errand and is_back else None
            run, wanted, rest = await self._log.write(
                partial(self._step, run_id, found, bool(errand) and not is_back)
            )
        except Unavailable:
            raise
        except Exception:
            logger.exception("Run %s cannot go on.", run_id)
            await self._log.write(partial(_give_up, run_id))
            return WaitingFor()
        if is_back:
            del self._errands[run_id]
        if wanted and run_id not in self._errands:
            task = asyncio.create_task(self._errand(run, wanted))
            task.add_done_callback(lambda _: self._wake(run_id))
            self._errands[run_id] = (run.seq, task)
        return rest

    def _errand(self, run: LoopState, wanted: Locate | Webhook) -> Coroutine[Any, Any, Found]:
        if isinstance(wanted, Locate):
            return places.locate(self._workspace, self._clock, wanted.node)
        body, secret = render_json(wanted.body, run.values), self._variables.get(wanted.secret_env, "")
        key = sending.key(run, wanted.id)
        return webhook.deliver(wanted.url, body, secret=secret, key=key, now=self._clock.now())

    def _step(
        self, run_id: str, found: tuple[int, Found] | None, away: bool, tx: Transaction
    ) -> tuple[LoopState, Locate | Webhook | None, WaitingFor]:
        """Also returns the errand to start once this is stored, and what the run waits for."""
        run = store.load(tx, run_id)
        if found and found[0] == run.seq and (node := run.node):
            if isinstance(outcome := found[1], e.Located | e.Ended):
                store.append(tx, run, outcome)
            else:
                store.append(tx, run, *sending.settled(run, node.id, outcome, tx.now))
        if not (run.end or run.sending) and _is_rootless(tx, run):
            store.append(tx, run, e.Ended(type="cancelled", error="The thread's first message was deleted."))
        wanted: Locate | Webhook | None = None
        while move := next_move(run, world := self._world(tx, run, away)):
            if isinstance(move, Locate):
                wanted = move
                break
            if not (events := move if isinstance(move, list) else self._delegate(tx, run, move, world)):
                break
            if away and isinstance(events[0], e.Sending):
                break
            if isinstance(events[0], e.Sending) and _may_have_sent(tx, run, events[0].node):
                events = sending.doubt(run, events[0].node, sending.RESTORED)
            store.append(tx, run, *events)
            if run.sending and isinstance(hook := run.node, Webhook):
                wanted = hook
                break
        return run, wanted, _rest(tx, run, world, move)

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

    def _world(self, snapshot: Snapshot, run: LoopState, away: bool) -> LoopWorld:
        threads = {snapshot.load(discussion).thread for discussion in run.asked.values()}
        behind = any(runs.is_behind(snapshot.db, thread) for thread in threads)
        queues = run.started_at is None and run.loop.concurrency == "queue"
        return LoopWorld(
            snapshot.now,
            snapshot.load,
            tokens=store.used(snapshot, run).tokens,
            has_turn=not queues or loops.live(snapshot.db, run.loop.name)[0] == run.id,
            lacking=starts.lacking(run.loop, self._variables),
            caught_up=not threads or (self._runtime.connected and not behind),
            question=_question_is(snapshot, run),
            sending=away,
        )


def _rest(snapshot: Snapshot, run: LoopState, world: LoopWorld, last: Move) -> WaitingFor:
    """`last` is the move at which the run stopped."""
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
    """It was restored from a backup after which it went on, and nobody has been asked about that."""
    asked = any(sending.RESTORED in q.asked.text and q.asked.node == node for q in run.questions.values())
    return run.id in (preferences.get(snapshot.db, "workspace", loops.IN_DOUBT) or ()) and not asked


def _is_rootless(snapshot: Snapshot, run: LoopState) -> bool:
    asked = map(snapshot.load, run.asked.values())
    roots = (
        messages.get(snapshot.db, s.place.team, s.place.channel, s.thread_ts)
        for s in asked
        if s.place and s.thread_ts
    )
    return any(root and root.deleted for root in roots)


def _question_is(snapshot: Snapshot, run: LoopState) -> Literal["pending", "posted", "lost"]:
    if run.question is None or (where := run.entries[run.question.id].where) is None:
        return "pending"
    post = posts.get(snapshot.db, Post("step", str(run.question.id)).id(snapshot.load(where)))
    return "pending" if post is None else "posted" if post.ts else "pending" if post.lane else "lost"


def _give_up(run_id: str, tx: Transaction) -> None:
    if not (run := store.load(tx, run_id)).end:
        store.append(tx, run, _OWN_ERROR)


def _draw(snapshot: Snapshot, discussion: State, ref: str) -> Draft:
    assert discussion.origin.parent
    return draw(store.load(snapshot, discussion.origin.parent), int(ref), discussion)
