"""The `moot` command, with clocks that have jumped whenever it goes on after SIGSTOP."""

import signal
import time

SECONDS = 90
"""How long each pause seems to it."""


def _jump(*_):
    wall, steady = time.time, time.monotonic
    time.time, time.monotonic = lambda: wall() + SECONDS, lambda: steady() + SECONDS


if __name__ == "__main__":
    from handlers.cli.main import main

    signal.signal(signal.SIGCONT, _jump)
    main()
