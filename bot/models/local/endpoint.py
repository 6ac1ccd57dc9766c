"""The built-in model as the bot sees it: a server that is started when it is first needed."""

import asyncio
import json
import os
import secrets
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from bot.clock import Clock
from bot.models.call import ModelError, Progress
from bot.models.endpoint import Endpoint
from bot.models.failure import Failure
from bot.models.provider import Provider
from bot.models.quirks import Quirk
from bot.models.response import Response
from storage.errors import how_to_install

if TYPE_CHECKING:
    from bot.models.connection import Connection

SLOTS = 4
SLOT_TOKENS = 4096
EXTRA = ("xllamacpp", "huggingface_hub", "gguf", "numpy")


def missing_packages() -> list[str]:
    return [name for name in EXTRA if find_spec(name) is None]


class LocalEndpoint(Endpoint):
    """Starts the worker process on first use, and sends it requests."""

    quirks = frozenset({Quirk.NO_TOOLS, Quirk.TAKES_LENGTHS, Quirk.NEVER_REASONS})

    def __init__(self, source: str, temperature: float | None, clock: Clock, cache_dir: Path) -> None:
        provider = Provider(
            base_url="http://127.0.0.1/v1",  # The port is known once the worker has started.
            api_key=secrets.token_urlsafe(24),
            context_tokens=SLOT_TOKENS,
            temperature=temperature,
            max_concurrent=SLOTS,
        )
        super().__init__(provider, clock)
        self._source = source
        self._cache_dir = cache_dir
        self._missing = missing_packages()
        self._progress: Progress | None = None
        self._process: asyncio.subprocess.Process | None = None
        self._starting: asyncio.Task[None] | None = None

    def problem(self) -> str | None:
        if not self._missing:
            return None
        return (
            f"The built-in model needs packages that are not installed ({', '.join(self._missing)}). "
            + how_to_install("local")
        )

    def explain(self, failure: Failure, model: str) -> ModelError:
        return ModelError(
            f"The built-in model failed ({failure.message[:240]}). Check that memory is free, then try again."
        )

    async def open(self, progress: Progress | None = None) -> "Connection":
        self._check_not_closed()
        self._progress = progress or self._progress
        running = self._process is not None and self._process.returncode is None
        if self._starting is None or (self._starting.done() and not running):
            self._starting = asyncio.create_task(self._start())
            # Every caller may have gone by the time that it fails.
            self._starting.add_done_callback(lambda task: task.cancelled() or task.exception())
        starting = self._starting
        # Waited for, not awaited, so that a caller who times out does not end a download that others need.
        await asyncio.wait([starting])
        if starting.cancelled():
            raise ModelError("The built-in model was stopped while it was starting. Try again.")
        starting.result()
        return await super().open()

    async def close(self) -> None:
        await super().close()
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        await self._stop()

    def _price(self, asked: str, reply: Response) -> float:
        return 0.0

    async def _start(self) -> None:
        await self._stop()
        try:
            self.provider = replace(self.provider, base_url=await self._launch() + "/v1")
        except BaseException:
            await self._stop()
            raise
        finally:
            self._progress = None

    async def _launch(self) -> str:
        """Returns the worker's address."""
        with tempfile.TemporaryFile() as log:
            self._process = process = await asyncio.create_subprocess_exec(
                # The worker looks for modules where this process does, so a stray bot.py cannot shadow it.
                *(sys.executable, "-P", "-m", "bot.models.local.worker"),
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the parent, which may let calls finish.
            )
            assert process.stdin and process.stdout
            # Sent on standard input, because any user can read a command line.
            order = {
                "source": self._source,
                "cache_dir": str(self._cache_dir),
                "key": self.provider.key,
                "slots": SLOTS,
                "slot_tokens": SLOT_TOKENS,
            }
            process.stdin.write(json.dumps(order).encode() + b"\n")
            async for line in process.stdout:
                match json.loads(line):
                    case {"progress": [label, done, total]} if self._progress:
                        self._progress(label, done, total)
                    case {"error": message, "permanent": permanent}:
                        raise ModelError(message, permanent)
                    case {"address": address}:
                        return str(address)
            status = await process.wait()
            log.seek(0)
            last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2][:240]
        raise ModelError(
            f"The built-in model ended while starting ({last_words or f'status {status}'}). "
            "Check that memory and disk space are free, then try again."
        )

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")
        await self._disconnect()
