"""One contestant, measured in this process. Prints its figures as JSON.

To profile Moot: python -m cProfile -o moot.prof -m benchmarks.peers.trial moot-panel --measures cpu
"""

import argparse
import asyncio
import json
import os
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers.mock import ROOT, Mock, mock_server
from benchmarks.peers.resources import allow_open_files, peak_mb
from benchmarks.peers.roster import MEASURES, ROSTER
from benchmarks.peers.workload import TURNS, Debate

Figures = dict[str, float]

WARM_UP = 3


class NoResult(Exception):
    """A contestant gave no figures. The message says why."""


@dataclass(frozen=True)
class Sizes:
    latency: float = 1.0
    in_a_row: int = 40
    at_once: int = 200


@dataclass(frozen=True)
class Batch:
    seconds: float
    cpu_ms_a_turn: float
    """Of all threads. The verdict counts as a turn."""
    counts: Counter[str]


async def batch(debate: Debate, mock: Mock, latency: float, *, in_a_row: int = 1, at_once: int = 1) -> Batch:
    mock.reset(latency)
    verdicts: list[str] = []
    began, cpu = time.perf_counter(), time.process_time()
    for _ in range(in_a_row):
        verdicts += await asyncio.gather(*(debate() for _ in range(at_once)))
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    counts, debates = mock.counts(), len(verdicts)
    due = {"turn": TURNS * debates, "verdict": debates, "turns judged": TURNS * debates}
    if not all(verdicts) or any(counts[name] != count for name, count in due.items()):
        raise AssertionError(f"That was other work. Due: {due}. The server saw: {dict(counts)}.")
    return Batch(seconds, cpu * 1000 / (debates * (TURNS + 1)), counts)


async def measure(name: str, measures: Sequence[str], sizes: Sizes, mock: Mock, folder: Path) -> Figures:
    contestant, figures = ROSTER[name], Figures()
    module = import_module(f"benchmarks.peers.contestants.{contestant.framework}")
    async with module.ready(contestant.style, mock.url, folder) as debate:
        warm = await batch(debate, mock, 0, in_a_row=WARM_UP)
        figures |= {count: warm.counts[count] / WARM_UP for count in ("calls", "characters")}
        figures["warm_mb"] = peak_mb()
        if "verdict" in measures:
            figures["verdict_seconds"] = (await batch(debate, mock, sizes.latency)).seconds
        if "cpu" in measures:
            figures["cpu_ms"] = (await batch(debate, mock, 0, in_a_row=sizes.in_a_row)).cpu_ms_a_turn
        if "crowd" in measures:
            crowd = await batch(debate, mock, sizes.latency, at_once=sizes.at_once)
            figures |= {"crowd_seconds": crowd.seconds, "crowd_cpu_ms": crowd.cpu_ms_a_turn}
            figures["crowd_mb"] = peak_mb()
    return figures


def in_own_process(
    python: str, name: str, measures: Sequence[str], sizes: Sizes, mock: Mock, time_limit: float
) -> Figures:
    """Measure a contestant in a new process. Raises NoResult if it fails, or is killed at the time limit."""
    command = [
        python,
        "-m",
        "benchmarks.peers.trial",
        name,
        "--server",
        mock.address,
        "--measures",
        *measures,
    ]
    command += [f"--{size.replace('_', '-')}={value}" for size, value in asdict(sizes).items()]
    # The user's own keys, proxies and tracing settings must not reach a contestant.
    kept = {key: os.environ[key] for key in ("PATH", "HOME", "LD_LIBRARY_PATH") if key in os.environ}
    # One that is killed cannot remove its own files.
    with TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                command, cwd=ROOT, env=kept | {"TMPDIR": folder}, stdout=subprocess.PIPE, timeout=time_limit
            )
        except subprocess.TimeoutExpired:
            raise NoResult(f"was killed at its time limit of {time_limit:g} s") from None
    if done.returncode:
        raise NoResult(f"failed with exit status {done.returncode}")
    return Figures(json.loads(done.stdout.splitlines()[-1]))


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return number


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--measures", nargs="+", choices=MEASURES, default=MEASURES)
    add("--latency", type=float, default=Sizes.latency, help="seconds a call, in `verdict` and `crowd`")
    add("--in-a-row", type=positive, default=Sizes.in_a_row, help="debates in `cpu`, at no latency")
    add("--at-once", type=positive, default=Sizes.at_once, help="debates in `crowd`")


def sizes_from(given: argparse.Namespace) -> Sizes:
    return Sizes(given.latency, given.in_a_row, given.at_once)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=ROSTER)
    parser.add_argument("--server", help="the address of a mock server; without it, one is started")
    add_options(parser)
    given = parser.parse_args()
    allow_open_files()
    server = nullcontext(Mock(given.server)) if given.server else mock_server()
    with server as mock, TemporaryDirectory() as folder:
        figures = asyncio.run(measure(given.name, given.measures, sizes_from(given), mock, Path(folder)))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
