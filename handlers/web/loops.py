"""Loops as JSON, the same from this machine's database and from the server in MOOT_URL."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass

from bot.debates import team_settings
from bot.engine.runtime import Runtime
from bot.loops import actions, registry, starts, store
from bot.loops.definition.file import load_loop
from bot.text.files import read_text
from handlers.web.client import LOOP_RUNS, LOOPS, PATIENCE, Client, Json, path_to

POLL_SECONDS = 2


@dataclass(frozen=True)
class Loops:
    backend: Runtime | Client

    async def publish(self, file: str, workspace: str | None) -> Json:
        if isinstance(runtime := self.backend, Client):
            return await runtime.call("POST", LOOPS, body={"source": read_text(file)})
        await runtime.log.read(lambda snapshot: starts.check_workspace(snapshot, workspace))
        personas = await runtime.log.read(lambda snapshot: team_settings.personas(snapshot, runtime.config))
        loop = await asyncio.to_thread(load_loop, file, personas)
        return await runtime.log.write(lambda tx: registry.entry(tx, registry.publish(tx, loop)[0]))

    async def every(self) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("GET", LOOPS)
        return {"loops": await self.backend.log.read(registry.entries)}

    async def one(self, name: str) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("GET", _path(LOOPS, name))
        return await self.backend.log.read(
            lambda snapshot: registry.entry(snapshot, registry.find(snapshot, name))
        )

    async def runs(self, name: str, limit: int, cursor: int | None) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("GET", LOOP_RUNS, {"name": name, "limit": limit, "cursor": cursor})
        return await self.backend.log.read(lambda snapshot: store.page(snapshot, name, limit, cursor))

    async def start(
        self, name: str, kind: str, inputs: Mapping[str, object], workspace: str | None = None
    ) -> Json:
        """A remote server knows only the way that a start came in, so there its `kind` is `http`."""
        if isinstance(runtime := self.backend, Client):
            return await runtime.call("POST", f"{_path(LOOPS, name)}/runs", body={"inputs": inputs})
        request = starts.LoopRequest(name, kind, inputs, workspace=workspace)
        await runtime.log.read(lambda snapshot: starts.resolve(snapshot, request, runtime.config))
        await runtime.need_server("A loop")
        run = await runtime.log.write(lambda tx: starts.start(tx, request, runtime.config))
        return await self.run(run.id)

    async def run(self, given: str) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("GET", _path(LOOP_RUNS, given))
        return await self.backend.log.read(lambda snapshot: store.described(snapshot, given))

    async def cancel(self, given: str) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("POST", f"{_path(LOOP_RUNS, given)}/cancel")
        run = await self.backend.log.write(lambda tx: actions.cancel(tx, given))
        return await self.run(run.id)

    async def follow(self, run: Json) -> AsyncGenerator[Json, None]:
        """The run as it is, then as it changes, to its end."""
        if isinstance(self.backend, Client):
            yield run
            while not run["ended_at"]:
                path = _path(LOOP_RUNS, run["id"])
                yield (
                    run := await self.backend.call("GET", path, {"block": POLL_SECONDS}, attempts=PATIENCE)
                )
        else:
            async with aclosing(store.follow(self.backend.log, run["id"])) as changes:
                async for now in changes:
                    yield now


def _path(base: str, name: str) -> str:
    return path_to(base, name, "The name or id is empty. `moot loop list` shows them.")
