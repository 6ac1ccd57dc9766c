"""The handle on the mock server, which has a process of its own so that nobody is charged its CPU."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Mock:
    address: str

    @property
    def url(self) -> str:
        return f"{self.address}/v1"

    def reset(self, latency: float) -> None:
        self._post(f"reset?latency={latency}")

    def counts(self) -> Counter[str]:
        """Since the last reset: calls of each kind, "calls", "characters" and "turns judged"."""
        return Counter(self._post("counts"))

    def _post(self, path: str) -> dict[str, int]:
        with build_opener(ProxyHandler({})).open(f"{self.address}/{path}", data=b"") as response:
            return dict(json.load(response))


@contextmanager
def mock_server() -> Iterator[Mock]:
    command, pipe = [sys.executable, "-m", "benchmarks.peers.server"], subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdout
        if not (address := process.stdout.readline().strip()):
            raise SystemExit("The mock server did not start.")
        yield Mock(address)
