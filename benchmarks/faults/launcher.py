"""Keeps one `moot serve` going. It imports once and then forks, since importing takes seconds.

Each line on standard input has the server killed and replaced; the end of input has it killed for good.
On standard output, `started PID` and `ended CODE` tell of each server.
"""

import gc
import os
import select
import signal
import sys
import time
from importlib import import_module
from unittest.mock import patch

from benchmarks.faults.clock import FastClock
from bot.clock import Clock
from bot.models import prices
from handlers.cli.main import main as moot

_SLOW = ("handlers.app", "bot.config.file", "bot.models.connection", "openai.resources.chat")


def supervise() -> None:
    """Returns only in a new server."""
    while pid := os.fork():
        print("started", pid, flush=True)
        order = None
        while not (ended := os.waitpid(pid, os.WNOHANG if order is None else 0))[0]:
            if select.select([0], [], [], 0.5)[0]:
                order = os.read(0, 1)
                os.kill(pid, signal.SIGKILL)
        print("ended", os.waitstatus_to_exitcode(ended[1]), flush=True)
        if order == b"":
            os._exit(0)
        if order is None:
            time.sleep(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)


def main() -> None:
    clock = FastClock(float(sys.argv.pop()))
    gc.disable()
    for module in _SLOW:
        import_module(module)
    prices.load()
    gc.freeze()
    gc.enable()
    supervise()
    sys.argv[1:] = ["serve"]
    with patch.multiple(Clock, now=clock.now, sleep=clock.sleep):
        moot()


if __name__ == "__main__":
    main()
