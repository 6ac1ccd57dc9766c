"""The servers under test, and what they log."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from benchmarks.faults.clock import FastClock

_ADDRESS = re.compile(r"Dashboard: (http://[\d.:]+)")
_TRACEBACK = re.compile(r'"stack": |Traceback \(most recent call last\)')


class Server:
    """One place for a `moot serve`, which is filled again whenever its process ends."""

    def __init__(self, log: TextIO) -> None:
        self.pid: int | None = None
        self.url: str | None = None
        self.crashes: list[str] = []
        self.unavailable = 0
        """How often it logged that it could not use the database."""
        self.refused_starts = 0
        """A server may decline to start on a database that it cannot use. Once up, it must stay up."""
        self._log = log
        self._started = asyncio.Event()

    async def start(self, folder: Path, env: Mapping[str, str], clock: FastClock) -> None:
        pipe, command = asyncio.subprocess.PIPE, ("-m", "benchmarks.faults.launcher", str(clock.origin))
        self._launcher = await asyncio.create_subprocess_exec(
            sys.executable, *command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe, limit=2**22
        )
        self._reading = asyncio.gather(self._read_lives(), self._read_log())

    async def kill(self) -> None:
        """Returns when the next process exists, so that the next kill may catch it starting up."""
        assert self._launcher.stdin
        self._started.clear()
        self._launcher.stdin.write(b"\n")
        await self._started.wait()

    @contextmanager
    def paused(self) -> Iterator[None]:
        pid = self.pid
        self._signal(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(pid, signal.SIGCONT)

    def _signal(self, pid: int | None, number: int) -> None:
        if pid and pid == self.pid:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    async def stop(self) -> None:
        assert self._launcher.stdin
        self._launcher.stdin.close()
        await self._reading
        await self._launcher.wait()

    async def _read_lives(self) -> None:
        assert self._launcher.stdout
        async for line in self._launcher.stdout:
            self._log.write(line.decode())
            word, number = line.split()
            was_up, self.pid, self.url = self.url, None, None
            if word == b"started":
                self.pid = int(number)
                self._started.set()
            elif int(number) > 0 and not was_up:
                self.refused_starts += 1
            elif int(number) != -signal.SIGKILL:
                self.crashes.append(f"It ended by itself, with code {int(number)}.")

    async def _read_log(self) -> None:
        assert self._launcher.stderr
        async for raw in self._launcher.stderr:
            self._log.write(line := raw.decode(errors="replace"))
            self.unavailable += "cannot be used just now" in line
            if found := _ADDRESS.search(line):
                self.url = found[1]
            if has_traceback(line):
                self.crashes.append(line.strip())


def has_traceback(line: str) -> bool:
    return bool(_TRACEBACK.search(line))
