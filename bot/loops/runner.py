"""The server's part in loops: it steps each live run when the log or the clock gives it cause."""

import asyncio
import logging
from collections.abc import Coroutine, Mapping
from functools import partial
from typing import Any, Literal

from bot.discussion.errors import Refusal
from bot.discussion.state import State
from bot.loops import children, journal, places, sending, starts, webhook
from bot.loops import events as e
from bot.loops.definition import Webhook
from bot.loops.moves import Assign, Convene, Locate, Move, World
from bot.loops.posts import draw
from bot.loops.rest import News, Rest
from bot.loops.state import Run
from bot.loops.steps import next_deadline, next_move, tokens_left
from bot.loops.templates import render_json
from bot.loops.tool import loop_tool
from bot.runtime.caps import day_cap
from bot.runtime.change import Change
from bot.runtime.server import Server
from bot.runtime.slots import fire_due
from bot.runtime.view import View
from bot.slack.posts import Post
from bot.slack.render.blocks import Draft
from storage import loops, messages, posts, preferences, runs
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

Found = e.Located | e.Ended | webhook.Outcome
_OWN_ERROR = e.Ended(type="failed", error="Moot hit an error of its own. See its log.")


async def attend(server: Server, variables: Mapping[str, str]) -> None:
    """`variables` holds the webhooks' secrets."""
    runtime, team = server.runtime, server.workspace.api.me.team
    # The command line cannot ask Slack which workspace this is.
    if team != await runtime.log.db.read(lambda db: preferences.get(db, "workspace", "team")):
        await runtime.log.db.write(lambda db: preferences.put(db, "workspace", "team", team, "", 0))
    due = partial(fire_due, runtime.log, loops.KIND, partial(starts.fire, runtime.config), runtime.clock.now)
    server.add_chore(due, lambda change: change.rescheduled)
    server.add_chore(Runner(server, variables).run, lambda change: False)
    server.posting.draw_step = _draw
    runtime.kit.offer(loop_tool(runtime))


class Runner:
    def __init__(self, server: Server, variables: Mapping[str, str]) -> None:
        self._workspace, self._runtime, self._variables = server.workspace, server.runtime, variables
        self._log, self._clock = server.runtime.log, server.runtime.clock
        self._woken = asyncio.Event()
        self._resting: dict[str, Rest] = {}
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

    def _changed(self, change: Change | None) -> None:
        if change is None:
            # Another process's commit does not say what it changed.
            self._wake(*self._resting)
        elif news := News.of(change):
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

    async def _visit(self, run_id: str) -> Rest:
        errand = self._errands.get(run_id)
        is_back = errand is not None and errand[1].done()
        try:
            found = (errand[0], errand[1].result()) if errand and is_back else None
            run, wanted, rest = await self._log.change(
                partial(self._step, run_id, found, bool(errand) and not is_back)
            )
        except Unavailable:
            raise
        except Exception:
            logger.exception("Run %s cannot go on.", run_id)
            await self._log.change(partial(_give_up, run_id))
            return Rest()
        if is_back:
            del self._errands[run_id]
        if wanted and run_id not in self._errands:
            task = asyncio.create_task(self._errand(run, wanted))
            task.add_done_callback(lambda _: self._wake(run_id))
            self._errands[run_id] = (run.seq, task)
        return rest

    def _errand(self, run: Run, wanted: Locate | Webhook) -> Coroutine[Any, Any, Found]:
        if isinstance(wanted, Locate):
            return places.locate(self._workspace, self._clock, wanted.node)
        body, secret = render_json(wanted.body, run.values), self._variables.get(wanted.secret_env, "")
        key = sending.key(run, wanted.id)
        return webhook.deliver(wanted.url, body, secret=secret, key=key, now=self._clock.now())

    def _step(
        self, run_id: str, found: tuple[int, Found] | None, away: bool, change: Change
    ) -> tuple[Run, Locate | Webhook | None, Rest]:
        """Also returns the errand to start once this is stored, and what the run waits for."""
        run = journal.load(change, run_id)
        if found and found[0] == run.seq and (node := run.node):
            if isinstance(outcome := found[1], e.Located | e.Ended):
                journal.append(change, run, outcome)
            else:
                journal.append(change, run, *sending.settled(run, node.id, outcome, change.now))
        if not (run.end or run.sending) and _is_rootless(change, run):
            journal.append(
                change, run, e.Ended(type="cancelled", error="The thread's first message was deleted.")
            )
        wanted: Locate | Webhook | None = None
        while move := next_move(run, world := self._world(change, run, away)):
            if isinstance(move, Locate):
                wanted = move
                break
            if not (events := move if isinstance(move, list) else self._delegate(change, run, move, world)):
                break
            if away and isinstance(events[0], e.Sending):
                break
            if isinstance(events[0], e.Sending) and _may_have_sent(change, run, events[0].node):
                events = sending.doubt(run, events[0].node, sending.RESTORED)
            journal.append(change, run, *events)
            if run.sending and isinstance(hook := run.node, Webhook):
                wanted = hook
                break
        return run, wanted, _rest(change, run, world, move)

    def _delegate(self, change: Change, run: Run, move: Convene | Assign, world: World) -> list[e.Event]:
        config, tokens = self._runtime.config, tokens_left(run, world)
        if cap := day_cap(change, config.limits):
            return [e.Ended(type="exhausted", error=cap)]
        try:
            if isinstance(move, Convene):
                node, child = move.node.id, children.convene(change, run, move, config, tokens)
            else:
                node, child = move.node, children.assign(change, run, move, config, tokens)
        except Refusal as refusal:
            return [e.Ended(type="blocked", error=str(refusal))]
        return [e.Delegated(node=node, run=child.id)] if child else []

    def _world(self, view: View, run: Run, away: bool) -> World:
        threads = {view.load(discussion).thread for discussion in run.asked.values()}
        behind = any(runs.is_behind(view.db, thread) for thread in threads)
        queues = run.started_at is None and run.loop.concurrency == "queue"
        return World(
            view.now,
            view.load,
            tokens=journal.used(view, run).tokens,
            has_turn=not queues or loops.live(view.db, run.loop.name)[0] == run.id,
            lacking=starts.lacking(run.loop, self._variables),
            hearing=not threads or (self._runtime.connected and not behind),
            question=_question_is(view, run),
            sending=away,
        )


def _rest(view: View, run: Run, world: World, last: Move) -> Rest:
    """`last` is the move at which the run stopped."""
    queue = () if world.has_turn else loops.live(view.db, run.loop.name)
    watched = filter(None, (*run.asked.values(), run.child))
    return Rest(
        until=next_deadline(run, view.now),
        threads=frozenset(view.load(discussion).thread for discussion in watched),
        ahead=dict(zip(queue[1:], queue, strict=False)).get(run.id),
        wants_thread=isinstance(last, Convene | Assign),
        deaf=not world.hearing,
    )


def _may_have_sent(view: View, run: Run, node: str) -> bool:
    """It was restored from a backup after which it went on, and nobody has been asked about that."""
    asked = any(sending.RESTORED in q.asked.text and q.asked.node == node for q in run.questions.values())
    return run.id in (preferences.get(view.db, "workspace", loops.IN_DOUBT) or ()) and not asked


def _is_rootless(view: View, run: Run) -> bool:
    asked = map(view.load, run.asked.values())
    roots = (
        messages.get(view.db, s.place.team, s.place.channel, s.thread_ts)
        for s in asked
        if s.place and s.thread_ts
    )
    return any(root and root.deleted for root in roots)


def _question_is(view: View, run: Run) -> Literal["pending", "posted", "lost"]:
    if run.question is None or (where := run.entries[run.question.id].where) is None:
        return "pending"
    post = posts.get(view.db, Post("step", str(run.question.id)).id(view.load(where)))
    return "pending" if post is None else "posted" if post.ts else "pending" if post.lane else "lost"


def _give_up(run_id: str, change: Change) -> None:
    if not (run := journal.load(change, run_id)).end:
        journal.append(change, run, _OWN_ERROR)


def _draw(view: View, discussion: State, ref: str) -> Draft:
    assert discussion.origin.parent
    return draw(journal.load(view, discussion.origin.parent), int(ref), discussion)
