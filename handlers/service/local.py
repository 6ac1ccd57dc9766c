"""The service on this machine's database."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, cast

from bot.config.file import load_config
from bot.config.settings import Settings
from bot.debates import actions
from bot.debates.briefs import newest_brief
from bot.debates.starts import Request
from bot.decisions import finding, importing, questions, recap_words, recorder, removal
from bot.decisions.finding import Search, decisions_page
from bot.decisions.recording import NewDecision, operator
from bot.decisions.records import DecisionJson
from bot.discussion.report import full_report
from bot.discussion.request import slack_id
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.loops import actions as loop_actions
from bot.loops import registry as loops
from bot.loops import starts as loop_starts
from bot.loops import store as loop_runs
from bot.loops.definition.file import load_loop
from bot.models.call import Progress
from bot.retry import retry_unavailable
from bot.runs import listing
from bot.standups import firing
from bot.standups import registry as standups
from bot.standups.report import standup_report
from bot.team import team_settings
from handlers.service import Debate, Json, NewDebate, StandupAction, check_expectation


@asynccontextmanager
async def open_local(settings: Settings) -> AsyncIterator["LocalService"]:
    """Open the database, with a runtime to drive the debates that this process starts."""
    async with Runtime.open(settings.database_url, load_config(settings)) as runtime:
        yield LocalService(runtime)


class LocalService:
    """A `Service` that calls `bot` directly. Whatever needs Slack is left to a running server."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._log, self._config = runtime, runtime.log, runtime.config
        self.database_path: Path | None = runtime.log.db.path

    async def start_debate(self, new: NewDebate, progress: Progress | None = None) -> Debate:
        request = Request(new.topic, new.flags, new.context, channel=new.channel, attach=new.attach)
        spec = await self._runtime.check(request)
        check_expectation(new.expect, spec.options)
        if request.channel is None:
            await self._runtime.models.prepare(spec.models, progress)
        return await self._debate(await self._runtime.start(request))

    async def get_debate(self, run_id: str, *, current: bool = False) -> Debate:
        state = await self._log.read(lambda snapshot: listing.find(snapshot, run_id))
        if current:
            state = await self._log.read(lambda snapshot: listing.current(snapshot, state))
        return await self._debate(state)

    async def get_brief(self, run_id: str) -> Json:
        return await self._log.read(lambda snapshot: newest_brief(snapshot, listing.find(snapshot, run_id)))

    async def list_debates(self, query: Json) -> Json:
        return await self._log.read(lambda snapshot: listing.page(snapshot, listing.Filters(**query)))

    async def follow_debate(self, debate: Debate) -> AsyncGenerator[Debate, None]:
        async with aclosing(self._runtime.follow(debate.json["id"])) as states:
            async for state in states:
                yield await retry_unavailable(self._runtime.clock, partial(self._debate, state))

    async def cancel_debate(self, run_id: str, *, wait: bool = False) -> Debate:
        state = await self._log.write(lambda tx: actions.stop(tx, listing.find(tx, run_id).id, None))
        # If its server is gone, a served run would never end by itself.
        if wait or state.origin.channel or state.origin.served:
            state = await self._runtime.see_stopped(state)
        return await self._debate(state)

    async def leave_debate(self, debate: Debate) -> Debate:
        await self._runtime.halt()
        return await self._debate(await self._log.state(debate.json["id"]))

    async def search_decisions(self, query: Json) -> Json:
        wanted = Search.model_construct(**query)
        return dict(await self._log.read(lambda snapshot: decisions_page(snapshot, wanted)))

    async def record_decision(self, fields: Json) -> Json:
        given = {name: fields.get(name) or "" for name in ("topic", "why", "supersedes")}
        new = NewDecision(fields["decision"], operator(fields.get("by")), **cast(dict[str, Any], given))
        return await recorder.record(self._runtime, new, fields.get("channel"))

    async def remove_decision(self, run_id: str) -> Json:
        return await self._log.write(lambda tx: removal.remove(tx, run_id, None))

    async def ask_decisions(self, fields: Json) -> Json:
        return await questions.ask(self._runtime, **fields)

    async def recap_decisions(self, fields: Json) -> Json:
        return await recap_words.for_operator(self._runtime, **fields)

    async def import_decisions(self, path: Path) -> Json:
        report = importing.ImportReport()
        records = await asyncio.to_thread(importing.read_folder, path, report)
        await importing.store(self._log, records, self._config, report)
        return asdict(report)

    def all_decisions(self) -> AsyncIterator[DecisionJson]:
        return finding.every_decision(self._log)

    async def list_standups(self, channel: str | None) -> Json:
        return await self._log.write(
            lambda tx: {"standups": [standup_report(tx, entry) for entry in standups.every(tx, channel)]}
        )

    async def add_standup(self, channel: str, flags: Mapping[str, str]) -> Json:
        if (owner := flags.get("owner")) and not (owner := slack_id(owner)):
            raise Refusal("`--owner` takes a Slack member id, such as `U012AB3CD`.")
        return await self._log.write(
            lambda tx: standup_report(tx, standups.add(tx, self._config, flags, channel, owner or None))
        )

    async def act_on_standup(
        self, action: StandupAction, name: str, channel: str | None, flags: Mapping[str, str]
    ) -> Json:
        def act(tx: Transaction) -> Json:
            entry = standups.find(tx, name, channel)
            match action:
                case "edit":
                    entry = standups.edit(tx, self._config, entry, flags)
                case "pause":
                    entry = standups.pause(tx, entry)
                case "resume":
                    entry = standups.resume(tx, entry)
                case "skip":
                    entry = standups.skip(tx, entry, flags["days"])[0]
                case "unskip":
                    entry = standups.unskip(tx, entry, flags["days"])[0]
                case "run":
                    return full_report(firing.run_now(tx, self._config, entry))
                case "remove":
                    standups.remove(tx, entry)
                    return {"removed": entry.name}
            return standup_report(tx, entry)

        if action == "run":
            await self._log.read(lambda snapshot: standups.find(snapshot, name, channel))
            await self._runtime.need_server("A standup")
        return await self._log.write(act)

    async def publish_loop(self, file: str, workspace: str | None) -> Json:
        await self._log.read(lambda snapshot: loop_starts.check_workspace(snapshot, workspace))
        personas = await self._log.read(lambda snapshot: team_settings.personas(snapshot, self._config))
        loop = await asyncio.to_thread(load_loop, file, personas)
        return await self._log.write(lambda tx: loops.entry(tx, loops.publish(tx, loop)[0]))

    async def list_loops(self) -> Json:
        return {"loops": await self._log.read(loops.entries)}

    async def get_loop(self, name: str) -> Json:
        return await self._log.read(lambda snapshot: loops.entry(snapshot, loops.find(snapshot, name)))

    async def start_loop(self, name: str, kind: str, inputs: Json, workspace: str | None = None) -> Json:
        request = loop_starts.LoopRequest(name, kind, inputs, workspace=workspace)
        await self._log.read(lambda snapshot: loop_starts.resolve(snapshot, request, self._config))
        await self._runtime.need_server("A loop")
        run = await self._log.write(lambda tx: loop_starts.start(tx, request, self._config))
        return await self.get_loop_run(run.id)

    async def list_loop_runs(self, name: str, limit: int, cursor: int | None) -> Json:
        return await self._log.read(lambda snapshot: loop_runs.page(snapshot, name, limit, cursor))

    async def get_loop_run(self, run_id: str) -> Json:
        return await self._log.read(lambda snapshot: loop_runs.described(snapshot, run_id))

    def follow_loop_run(self, run: Json) -> AsyncGenerator[Json, None]:
        return loop_runs.follow(self._log, run["id"])

    async def cancel_loop_run(self, run_id: str) -> Json:
        run = await self._log.write(lambda tx: loop_actions.cancel(tx, run_id))
        return await self.get_loop_run(run.id)

    async def _debate(self, state: State) -> Debate:
        if state.thread == state.id:
            return as_debate(state)
        return await self._log.read(lambda snapshot: as_debate(state, snapshot.history(state)))


def as_debate(state: State, history: Sequence[State] = ()) -> Debate:
    """Pair a run's state with its JSON. `history` is its thread's earlier runs."""
    return Debate(full_report(state, history), state)
