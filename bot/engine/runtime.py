"""Starts, drives and follows runs in one process. It needs no Slack; a server adds that."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

import platformdirs

from bot.agents.sharing import question_terms
from bot.clock import Clock
from bot.config.config import Config
from bot.debates import starts
from bot.debates.scopes import check_tools
from bot.debates.starts import Request
from bot.discussion import events as e
from bot.discussion.facts.sources import MAX_NAME, SourceRef
from bot.discussion.spec import Spec
from bot.discussion.state import State
from bot.discussion.steps import cancellation
from bot.engine.builtin_tools import built_in_tools
from bot.engine.driver import Driver
from bot.engine.host import Create, SlackLink
from bot.engine.terminal_input import TerminalInput, has_terminal
from bot.errors import BadField, Refusal
from bot.eventlog.log import EventLog
from bot.eventlog.transaction import Transaction
from bot.models.call import Meter
from bot.models.client import Models
from bot.retry import retry_unavailable
from bot.sources.document import Download
from bot.sources.given import ReadFile, check_count
from bot.sources.reader import Purpose, SourceReader
from bot.text.masking import mask
from bot.tools.registry import ToolRegistry
from storage import runs
from storage.backend import SERVER
from storage.database import Database
from storage.errors import StorageError
from storage.locks import Locks

OWNER_CHECK_SECONDS = 2
STOP_SECONDS = 5


class Runtime:
    """One process's event log, models and tools, and a driver for each run that it owns."""

    def __init__(self, db: Database, config: Config, clock: Clock) -> None:
        self.id = secrets.token_hex(8)
        self.config, self.clock = config, clock
        self.log = EventLog(db, clock)
        self.locks = Locks(db)
        self.models = Models(config.providers, clock, platformdirs.user_cache_path("moot"))
        self.tools = ToolRegistry(config.functions, config.mcp_servers, built_in_tools(self))
        self.sources = SourceReader(config.links, self.models)
        self.terminal_input = TerminalInput(self.log)
        self.slack: SlackLink | None = None
        """Set if this process is a server, whether it leads or not."""
        self._drivers: dict[str, tuple[Driver, asyncio.Task[None]]] = {}
        self._closing = False
        self._news = asyncio.Event()
        self.log.listen(self._changed)

    @classmethod
    @asynccontextmanager
    async def open(
        cls, database_url: str, config: Config, clock: Clock | None = None
    ) -> AsyncIterator["Runtime"]:
        """Open the database and yield a runtime. On the way out, its own runs are cancelled."""
        db = await Database.open(database_url)
        runtime = cls(db, config, clock or Clock())
        watching = asyncio.create_task(runtime._watch())
        try:
            await runtime.reap()
            yield runtime
        finally:
            watching.cancel()
            await runtime.halt()
            await runtime.models.close()
            await runtime.tools.close()
            await db.close()

    @property
    def leads(self) -> bool:
        return bool(self.slack and self.slack.prepare)

    @property
    def connected(self) -> bool:
        return bool(self.slack and self.slack.hears)

    async def check(self, request: Request) -> Spec:
        """Return the request's spec with its defaults filled in, or refuse it."""
        spec = await self.log.read(partial(starts.resolve, request=request, config=self.config))
        if request.token:
            check_tools(spec, request.token, self.config)
        if request.channel and not self.slack:
            await self.need_server("`--channel`")
        elif spec.pattern == "manual" and not (request.channel or has_terminal()):
            raise BadField(
                "pattern", "In `manual` a person picks each speaker, so it needs a terminal or a channel."
            )
        else:
            self.check_models(spec)
        return spec

    def check_models(self, spec: Spec) -> None:
        """One broken model among several only costs its panelists their turns."""
        problems = [None if p.replies else self.models.problem(p.provider, p.model) for p in spec.panelists]
        problem = (
            None if spec.pattern == "review" else self.models.problem(spec.judge.provider, spec.judge.model)
        )
        if problem or problems.count(None) < 2:
            raise Refusal(problem or next(filter(None, problems)))

    async def need_server(self, what: str) -> None:
        if not self.slack and not await self.locks.is_held(SERVER):
            raise Refusal(
                f"{what} needs a running server for Slack. Start `moot serve` with the same database."
            )

    async def start(self, request: Request) -> State:
        """Stores the run. It is then driven here, or by the server if it has a channel."""
        spec = await self.check(request)
        request = await self.with_files_read(request, spec)
        create = partial(starts.create, request=request, spec=spec, config=self.config)
        return await self.launch(create, served=bool(request.channel or request.served))

    async def with_files_read(self, request: Request, spec: Spec) -> Request:
        """Read the files that were handed in with a request. Addresses are left for the run to open."""
        check_count(len(request.attach))

        async def read(file: Download) -> ReadFile:
            purpose = Purpose(question_terms(spec, [request.context]), spec.judge, Meter())
            content = await self.sources.read_given(file, purpose)
            ref = SourceRef(kind="file", name=mask(file.name)[:MAX_NAME])
            return ReadFile(
                ref, content, self.models.name(spec.judge.provider, spec.judge.model), purpose.meter.usage
            )

        files = [given for given in request.attach if isinstance(given, Download)]
        return replace(request, files=tuple(await asyncio.gather(*map(read, files)))) if files else request

    async def launch(self, create: Create, *, served: bool) -> State:
        owner = None if served else self.id
        if owner:
            await self.locks.take(owner)
        state = await self.log.write(lambda tx: create(tx, owner=owner))
        if owner:
            self.drive(state.id)
        return state

    async def follow(self, run_id: str) -> AsyncGenerator[State, None]:
        """Yield the run as it is, then as it changes, to its end."""
        seen: tuple[int, str | None] | None = None
        with self.log.following(run_id) as follower:
            while True:
                told, follower.state = follower.state, None
                follower.changed.clear()
                # A read can be ahead of the news of a commit.
                is_fresh = told and (told.seq > seen[0] if seen else run_id in self._drivers)
                state = (
                    told
                    if told and is_fresh
                    else await retry_unavailable(self.clock, partial(self.log.state, run_id))
                )
                if (state.seq, state.thread_ts) != seen:
                    seen = (state.seq, state.thread_ts)
                    yield state
                if state.end:
                    return
                try:
                    async with asyncio.timeout(None if run_id in self._drivers else OWNER_CHECK_SECONDS):
                        await follower.changed.wait()
                except TimeoutError:
                    await retry_unavailable(self.clock, self.reap)

    async def see_stopped(self, state: State) -> State:
        """Gives a run that was told to stop a moment to do so. With no server, nobody else would end it."""
        served = state.origin.channel or state.origin.served
        if served and not self.slack and await self.locks.is_gone(SERVER):
            await self.log.write(partial(_end, [state.id], cancellation(state)))
        with suppress(TimeoutError):
            async with asyncio.timeout(STOP_SECONDS), aclosing(self.follow(state.id)) as states:
                async for now in states:
                    state = now
        return state

    def drive(self, run_id: str) -> None:
        """See that the run takes a step from now on, under a new driver if it has none."""
        if driven := self._drivers.get(run_id):
            driven[0].owes_step = True
            driven[0].wake()
        elif not self._closing:
            driver = Driver(run_id, self)
            task = asyncio.create_task(driver.run())
            task.add_done_callback(lambda _: self._driven(run_id))
            self._drivers[run_id] = (driver, task)

    def wake_all(self) -> None:
        for driver, _ in self._drivers.values():
            driver.wake()

    async def reap(self) -> None:
        """Ends the runs of commands that were killed, which nobody else will drive."""
        live = await self.log.db.read(runs.live)
        for owner in {row.owner for row in live if not row.served}:
            if await self.locks.is_gone(owner):
                end = e.Ended(type="failed", error="The command that was running it was killed.")
                await self.log.write(partial(_end, [row.id for row in live if row.owner == owner], end))

    async def break_off(self, run_id: str) -> None:
        """Cancels one of this process's own runs at once."""
        await asyncio.sleep(0)
        if driven := self._drivers.get(run_id):
            driven[1].cancel()
            await asyncio.wait([driven[1]])

    async def halt(self) -> None:
        """Cancels this process's own runs, and leaves a server's for the next one."""
        self._closing = True
        tasks = [task for _, task in self._drivers.values()]
        # A task that is cancelled before its first step would never get to tidy up.
        await asyncio.sleep(0)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _driven(self, run_id: str) -> None:
        driver, _ = self._drivers.pop(run_id)
        # This server may have got the lead back, or found more to do, just as the driver was stopping.
        if (driver.displaced or driver.owes_step) and self.leads:
            self.drive(run_id)

    async def _watch(self) -> None:
        """After another process's commit, wakes only the runs that it touched."""
        while await self._news.wait():
            self._news.clear()
            try:
                live = {row.id: row for row in await self.log.db.read(runs.live)}
            except StorageError:
                self.wake_all()
                continue
            self.log.keep_only(live)
            for run_id, (driver, _) in self._drivers.items():
                if (row := live.get(run_id)) is None or (row.seq, row.epoch, row.behind) != driver.seen:
                    driver.wake()

    def _changed(self, tx: Transaction | None) -> None:
        if tx is None:
            return self._news.set()
        for state in tx.touched.values():
            if driven := self._drivers.get(state.id):
                if state.questions and not (state.origin.channel or state.origin.served):
                    self.terminal_input.notice(state)
                if driven[0].last_transaction is not tx:
                    driven[0].wake()
            elif self.leads and (state.origin.channel or state.origin.served) and not state.end:
                self.drive(state.id)


def _end(ids: list[str], end: e.Ended, tx: Transaction) -> None:
    for state in map(tx.load, ids):
        if not state.end:
            tx.append(state, end)
