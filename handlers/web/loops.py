"""Loops as JSON, the same from this machine's database and from the server in MOOT_URL."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass

from bot.config.textfile import read_text
from bot.loops import book, journal, signoff, starts, watch
from bot.loops.file import load_loop
from bot.runtime import team
from bot.runtime.runtime import Runtime
from handlers.web.client import LOOP_RUNS, LOOPS, PATIENCE, Client, Json, path_to

POLL_SECONDS = 2


@dataclass(frozen=True)
class Loops:
    backend: Runtime | Client

    async def publish(self, file: str, workspace: str | None) -> Json:
        if isinstance(runtime := self.backend, Client):
            return await runtime.call("POST", LOOPS, body={"source": read_text(file)})
        await runtime.log.view(lambda view: starts.check_workspace(view, workspace))
        personas = await runtime.log.view(lambda view: team.personas(view, runtime.config))
        loop = await asyncio.to_thread(load_loop, file, personas)
        return await runtime.log.change(lambda change: book.entry(change, book.publish(change, loop)[0]))

    async def every(self) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("GET", LOOPS)
        return {"loops": await self.backend.log.view(book.entries)}

    async def one(self, name: str) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("GET", _path(LOOPS, name))
        return await self.backend.log.view(lambda view: book.entry(view, book.find(view, name)))

    async def runs(self, name: str, limit: int, cursor: int | None) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("GET", LOOP_RUNS, {"name": name, "limit": limit, "cursor": cursor})
        return await self.backend.log.view(lambda view: journal.page(view, name, limit, cursor))

    async def start(
        self, name: str, kind: str, inputs: Mapping[str, object], workspace: str | None = None
    ) -> Json:
        """A remote server knows only the way that a start came in, so there its `kind` is `http`."""
        if isinstance(runtime := self.backend, Client):
            return await runtime.call("POST", f"{_path(LOOPS, name)}/runs", body={"inputs": inputs})
        request = starts.Request(name, kind, inputs, workspace=workspace)
        await runtime.log.view(lambda view: starts.resolve(view, request, runtime.config))
        await runtime.need_server("A loop")
        run = await runtime.log.change(lambda change: starts.start(change, request, runtime.config))
        return await self.run(run.id)

    async def run(self, given: str) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("GET", _path(LOOP_RUNS, given))
        return await self.backend.log.view(lambda view: journal.described(view, given))

    async def cancel(self, given: str) -> Json:
        if isinstance(self.backend, Client):
            return await self.backend.call("POST", f"{_path(LOOP_RUNS, given)}/cancel")
        run = await self.backend.log.change(lambda change: signoff.cancel(change, given))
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
            async with aclosing(watch.follow(self.backend.log, run["id"])) as changes:
                async for now in changes:
                    yield now


def _path(base: str, name: str) -> str:
    return path_to(base, name, "The name or id is empty. `moot loop list` shows them.")
