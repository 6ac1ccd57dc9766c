"""Debates on long sources, whose server is killed as a panelist looks things up."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.discussion import events as e
from bot.discussion.facts.sheet import fact_sheet
from bot.discussion.state import State

PASSAGE, MESSAGE = "The auditors visit each spring.", "All systems are frozen in May."
TOTAL = "Spent: 500,500"
_FILLER = "Paragraph {} describes the routine of the office, at some length and to no purpose. " * 3
FILES = [
    {
        "name": "terms.txt",
        "text": "\n\n".join([*(_FILLER.format(n, n, n) for n in range(90)), PASSAGE, "End."]),
    },
    {"name": "costs.csv", "text": "Team,Cost\n" + "".join(f"{'AB'[n % 2]},{n}\n" for n in range(1, 1001))},
]
LOOKUPS = [
    {"where": "sources", "query": "auditors"},
    {"where": "calculation", "name": "Spent", "query": "SELECT sum(Cost) FROM t1"},
    {"where": "channel", "query": "systems frozen"},
]
ASKING_SECONDS = 60


class Researcher:
    """The model's part. It points at each source's first passage, and its skeptic looks for the rest."""

    def __init__(self) -> None:
        self._has_asked: dict[str, asyncio.Event] = {}

    def expect(self, label: str) -> None:
        self._has_asked[label] = asyncio.Event()

    async def asking(self, label: str) -> None:
        """Return as the debate's lookups are on their way to the server."""
        with suppress(TimeoutError):
            async with asyncio.timeout(ASKING_SECONDS):
                await self._has_asked[label].wait()

    def answer(self, name: str, label: str, prompt: str) -> dict[str, Any] | None:
        if label not in self._has_asked:
            return None
        if name == "sift":
            return {"passages": re.findall(r"\[(\d+)\] ", prompt)[:1]}
        if name == "skeptic" and '\n"lookups":' in prompt and "What you looked up" not in prompt:
            self._has_asked[label].set()
            return {"lookups": LOOKUPS, "text": ""}
        return None


@dataclass
class Research:
    """What such a debate has stored."""

    siftings: list[int]
    """For each file, how often its passages were picked."""
    lookups: list[list[str]]
    """For each turn that the skeptic finished, where it looked."""
    calculations: int
    searches: list[str]
    """The status of each search of the channel, but for the opening one."""
    sheet: str

    @classmethod
    def of(cls, state: State, log: Sequence[e.Event]) -> "Research | None":
        files = [source.id for source in state.sources.values() if source.ref.kind == "file"]
        sifted = Counter(one.id for event in log if isinstance(event, e.Sifted) for one in event.sources)
        # Only injected garbage has no ballot. If that was the turn's first answer, it asked for no lookup.
        looked = {one.call for one in state.lookups}
        turns = (turn for turn in state.turns if turn.ballot or turn.call.id in looked)
        calls = [turn.call.id for turn in turns if turn.call.speaker.id == "skeptic"]
        searches = [one for one in state.sources.values() if one.ref.search and not one.ref.is_opening]
        found = cls(
            [sifted[one] for one in files],
            [[one.where for one in state.lookups if one.call == call] for call in calls],
            len(state.calculations),
            [one.content.status if one.content else "unfinished" for one in searches],
            "\n".join(fact.text for fact in fact_sheet(state)),
        )
        return found if files else None

    def faults(self) -> Iterator[str]:
        if self.siftings != [1] * len(FILES):
            yield f"sifted its files {self.siftings} times"
        # A model that hangs or fails may have cost the skeptic its turn.
        for places in self.lookups:
            if places != [one["where"] for one in LOOKUPS]:
                yield f"looked in {places} for one turn"
            if (self.calculations, len(self.searches)) != (1, 1):
                yield f"has {self.calculations} sums and {len(self.searches)} searches"
            wanted = [PASSAGE, TOTAL, *[MESSAGE] * (self.searches != ["unread"])]
            yield from (f"has “{one}” {n} times" for one in wanted if (n := self.sheet.count(one)) != 1)
