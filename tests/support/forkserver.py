"""Real processes of `moot` and of the sources' worker, forked from one that has done the importing.

Run as a module, this is that process. It is sent an order with four pipes: the three standard streams, and
one on which to tell the new process's id and, later, its exit code.
"""

import asyncio
import atexit
import gc
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

COMMAND, WORKER = "handlers.cli.main", "bot.sources.worker"
_SLOW = (
    "alembic.command",
    "alembic.config",
    "bot.config.file",
    "bot.models.connection",
    "handlers.cli.demo",
    "handlers.service.local",
    "handlers.service.remote",
    "openai.resources.chat",
    "openai.resources.responses",
    "sqlalchemy.dialects.sqlite",
    "storage.postgres",
)


class Forked:
    """As much of asyncio's Process as the tests use."""

    returncode = None

    @classmethod
    async def start(cls, module, words, folder, env):
        (given, feed), *outputs = [os.pipe() for _ in range(4)]
        theirs = [given, *(write for _, write in outputs)]
        socket.send_fds(_nursery(module), [json.dumps([words, str(folder), env]).encode()], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        process = cls()
        process.stdin = open(feed, "wb", buffering=0)  # noqa: ASYNC230, PTH123, SIM115
        process.stdout, process.stderr, news = [await _reader(read) for read, _ in outputs]
        process.pid = int(await news.readline())
        process._ending = asyncio.create_task(process._end(news))
        return process

    def send_signal(self, number):
        if self.returncode is None:  # After its end, the id may be another process's.
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    async def wait(self):
        await asyncio.shield(self._ending)
        return self.returncode

    async def communicate(self, given=None):
        if given is not None:
            with self.stdin:
                pipe = os.fdopen(os.dup(self.stdin.fileno()), "wb", buffering=0)
            feed, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, pipe)
            feed.write(given)
            feed.write_eof()
        out, err, _ = await asyncio.gather(self.stdout.read(), self.stderr.read(), self.wait())
        return out, err

    async def _end(self, news):
        self.returncode = int(await news.read())
        self.stdin.close()


async def _reader(descriptor):
    reader = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, os.fdopen(descriptor, "rb"))
    return reader


@cache
def _nursery(module):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    root, env = Path(__file__).parents[2], {"PATH": os.environ["PATH"], "OPENBLAS_NUM_THREADS": "1"}
    with theirs:
        command = [sys.executable, "-P", "-m", __name__, module]
        subprocess.Popen(
            command, stdin=theirs, stdout=subprocess.DEVNULL, env=env | {"PYTHONPATH": str(root)}
        )
    return ours


def _await_order():
    """Returns only in a new process."""
    orders = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        order, pipes, *_ = socket.recv_fds(orders, 2**20, 4)
        if not order:
            os._exit(0)
        if not os.fork():
            break
        for descriptor in pipes:
            os.close(descriptor)
    orders.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    *streams, news = pipes
    if pid := os.fork():
        for descriptor in streams:
            os.close(descriptor)
        os.write(news, b"%d\n" % pid)
        os.write(news, b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
    for descriptor in pipes:
        os.close(descriptor)
    return json.loads(order)


def _build_validators():
    """Pydantic puts these off until they are used, which is in every process."""
    import_module("bot.eventlog.codec")._adapter()
    for model in import_module("bot.discussion.stored").Stored.__subclasses__():
        model.model_rebuild()


def _build_commands():
    """Typer builds every command each time that one is run."""
    typer = import_module("typer.main")
    typer.get_command = cache(typer.get_command)
    typer.get_command(import_module(COMMAND).app)


def _prepare_command():
    for module in _SLOW:
        import_module(module)
    import_module("bot.models.prices").load()
    _build_validators()
    _build_commands()


def _prepare_worker():
    import_module("bot.sources.formats.page")
    import_module("chardet")


def _leave(codes):
    """Skips Python's freeing of each module, which in a fork takes longer than most commands do."""
    if codes:
        gc.collect()
        with suppress(OSError):  # Python then tries again, and reports it in its usual way.
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(codes[0])


if __name__ == "__main__":
    # The first to be registered runs last, after threads have been joined.
    atexit.register(_leave, codes := [])
    gc.disable()
    program = import_module(sys.argv[1])
    {COMMAND: _prepare_command, WORKER: _prepare_worker}[program.__name__]()
    gc.freeze()
    gc.enable()
    sys.argv[1:], folder, env = _await_order()
    # The old ones remember that they were not pipes.
    sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)
    os.chdir(folder)
    os.environ.update(env)
    try:
        sys.exit(program.main() or 0)
    except SystemExit as end:
        if isinstance(end.code, int):
            codes.append(end.code)
        raise
