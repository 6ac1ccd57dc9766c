"""How long `moot --help` takes, beside a Python that does nothing."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.support.shell import Shell

REPEATS = 11
MOST_SECONDS = 0.3


def seconds(command: list[str], shell: Shell) -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run(command, cwd=shell.folder, env=shell.env, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began

    # The first may have to compile the modules.
    once()
    return median(once() for _ in range(REPEATS))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        moot = Shell(Path(folder))
        bare, taken = seconds([sys.executable, "-c", ""], moot), seconds([*moot.command, "--help"], moot)
    print(f"`moot --help`: {taken:.3f} s, of which Python's own start is {bare:.3f} s; medians of {REPEATS}")
    print(f"{'met' if taken < MOST_SECONDS else 'MISSED':7}under {MOST_SECONDS} s")
