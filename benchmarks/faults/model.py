"""A scripted model that takes its time, and goes wrong when told to."""

import random
import re
from collections import deque
from itertools import count
from typing import Any

from benchmarks.faults.clock import FastClock
from benchmarks.faults.research import Researcher
from tests.support.model_server import Request, calling, error
from tests.support.panel import amended, replies, scripted, speaker

TURN_SECONDS = 60
"""The debates' `--round-timeout`, on the fast clock like the two below."""
SLOWEST, HANG = 25, 80
GARBAGE = ('{"text": ', '{"decision": 7, "speakers": "all", "verdict": []}', "", "\x00<html>\ufffd")
OUTAGE = "Down for a while"
CODE_WORD = re.compile(r"zq\d{6}qz")
"""Each reply has one of its own, by which its copies are found."""
_FACT = re.compile(r"^<fact [^>]*>([^<]*code word[^<]*)</fact>", re.MULTILINE)


_LABEL = re.compile(r"Case\d+")
_PREMISE = re.compile(r"\[(D\d+\.\d+)\] We count on (\w+ of Case\d+)")
_NEWS = re.compile(r"\[(N\d+\.\d+)\] Against (\w+ of Case\d+)")


class Model:
    def __init__(self, chance: random.Random, clock: FastClock) -> None:
        self.failures: deque[str] = deque()
        """For the next calls: "500", "429", "hang" or "garbage"."""
        self.down_until = 0.0
        self.told: dict[str, float] = {}
        """When each code word was first in a prompt, other than to read it for its writer."""
        self.reasons: dict[str, str] = {}
        """By a debate's label, a code word for its verdict."""
        self.researcher = Researcher()
        self._chance, self._clock = chance, clock
        self._panel, self._tickets = amended(self._amend, scripted(substantial=False)), count(1)

    async def answer(self, request: Request) -> Any:
        if speaker(request) not in ("stance", "intent", "intent_debate", "ask"):
            for word in CODE_WORD.findall(request.text):
                self.told.setdefault(word, self._clock.now())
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

    def _amend(self, name: str, request: Request) -> Any:
        """The judge and the skeptic copy people's words, so that a deletion has copies to find."""
        if name == "triage":
            return self._read(request)
        if name == "watch":
            return _compared(request.user)
        said, label = _FACT.findall(request.user)[-2:], _LABEL.search(request.user)
        if label and (answer := self.researcher.answer(name, label[0], request.user)):
            return answer
        if name == "judge" and label and label[0] in self.reasons:
            return {"reasoning": f"It rests on {self.reasons[label[0]]}."}
        quoted = " ".join(said)
        copies = {
            "judge": {"caveats": said},
            "reading": quoted,
            "skeptic": {"text": f"I note this. {quoted}"},
        }
        return copies.get(name) if said else None

    def _read(self, request: Request) -> dict[str, str]:
        """After a verdict most replies are chatter, since each fact has the debate taken up again."""
        if '"update":' in request.user:
            return {}
        is_news = "<verdict" not in request.user or self._chance.random() < 0.3
        read = dict.fromkeys(replies(request), "fact" if is_news else "chatter")
        for name, text in replies(request).items():
            if text.startswith("Skeptic") and f"{name}_to" in request.user:
                read |= {name: "question", f"{name}_to": "Skeptic"}
        return read


def _compared(prompt: str) -> dict[str, Any]:
    """Answer the watch's call as a faultless model would."""
    premises = {words: name for name, words in _PREMISE.findall(prompt)}
    return {
        "premises": [{"reason": name, "words": ""} for name in premises.values()],
        "timeless": re.findall(r'<precedent id="(D\d+)"', prompt),
        "doubts": [
            {"premise": premises[words], "news": [name], "finding": "undone"}
            for name, words in _NEWS.findall(prompt)
            if words in premises
        ],
    }
