"""A scripted model that takes its time, and goes wrong when told to."""

import random
import re
from collections import deque
from itertools import count
from typing import Any

from benchmarks.faults.clock import FastClock
from tests.support.model_server import Request, calling, error
from tests.support.panel import amended, scripted

TURN_SECONDS = 60
"""The debates' `--round-timeout`, on the fast clock like the two below."""
SLOWEST, HANG = 25, 80
GARBAGE = ('{"text": ', '{"decision": 7, "speakers": "all", "verdict": []}', "", "\x00<html>\ufffd")
OUTAGE = "Down for a while"
CODE_WORD = re.compile(r"zq\d{6}qz")
"""Each reply has one of its own, by which its copies are found."""
_FACT = re.compile(r"^<fact [^>]*>([^<]*code word[^<]*)</fact>", re.MULTILINE)


def _quote(name: str, request: Request) -> Any:
    """The judge copies people's words, so that a deletion has copies to find."""
    said = _FACT.findall(request.user)[-2:]
    return {"judge": {"caveats": said}, "reading": " ".join(said)}.get(name) if said else None


class Model:
    def __init__(self, chance: random.Random, clock: FastClock) -> None:
        self.failures: deque[str] = deque()
        """For the next calls: "500", "429", "hang" or "garbage"."""
        self.down_until = 0.0
        self._chance, self._clock = chance, clock
        self._panel, self._tickets = amended(_quote, scripted(substantial=False)), count(1)

    async def answer(self, request: Request) -> Any:
        if self._clock.now() < self.down_until:
            return error(503, OUTAGE)
        failure = self.failures.popleft() if self.failures else None
        await self._clock.sleep(HANG if failure == "hang" else self._chance.random() * SLOWEST)
        if failure == "garbage":
            return self._chance.choice(GARBAGE)
        if failure:
            return error(429 if failure == "429" else 500, "Not now")
        if "tools" in request.body and "ticket-" not in request.text:
            # A ticket of its own for each request tells a repeat by Moot from a second wish of the model's.
            return calling("deploy", ticket=f"ticket-{next(self._tickets)}")
        return await self._panel(request)
