"""People who record a decision with two premises, and the news that undoes those."""

import asyncio
import random
import re
from dataclasses import dataclass, field

from benchmarks.faults.people import LOOK_SECONDS, People, Place, Said
from benchmarks.faults.stage import Stage
from handlers.playground.text import visible

PREMISES = ("alpha", "beta")
_RAISED = re.compile(r"It rests on:\W+We count on (\w+ of Case\d+)")


@dataclass
class Watched:
    user: str
    """They decide nothing else, and are in no other channel."""
    label: str
    channel: str
    news: list[Said] = field(default_factory=list)
    private_news: list[Said] = field(default_factory=list)
    """In a channel that they cannot read."""


@dataclass(frozen=True)
class Notice:
    user: str
    at: float
    labels: set[str]
    premises: list[str]
    """Those that it shows as in doubt."""


class Watchers:
    def __init__(self, stage: Stage, people: People) -> None:
        self.watched: list[Watched] = []
        self._stage, self._people, self._threads = stage, people, list[Place]()

    def prepare(self, label: str, channel: str) -> tuple[Watched, str]:
        """Return a new decider, and the command that they type."""
        self.watched.append(watched := Watched(f"U0{label.upper()}", label, channel))
        # It is about nine in their morning, so that there is no night to wait out.
        behind = (int(self._stage.clock.now() // 3600) - 9 + 12) % 24 - 12
        self._stage.slack.add_user(watched.user, watched.user, tz=f"Etc/GMT{behind:+d}")
        self._stage.slack.invite(channel, watched.user)
        reasons = " ".join(f"We count on {premise} of {label}." for premise in PREMISES)
        return watched, f"/moot record {label}? Yes because {reasons}"

    async def undo(self, watched: Watched, chance: random.Random) -> None:
        """Go against one premise twice and the other once, under this record or others."""
        while not (own := self._thread_of(watched)):  # noqa: ASYNC110
            await asyncio.sleep(LOOK_SECONDS)
        self._threads.append(own)
        for premise in (PREMISES[0], *PREMISES):
            await asyncio.sleep(chance.random() * 3)
            thread = chance.choice([own, chance.choice(self._threads)])
            form = f"Against {premise} of {watched.label} is the code word #."
            is_hidden = watched.channel != thread[0] == self._stage.private_channel
            (watched.private_news if is_hidden else watched.news).append(
                await self._people.say("U0SAM", thread, form)
            )

    def notices(self) -> list[Notice]:
        rooms = (room for room in self._stage.slack.slack.workspace.channels.values() if room.kind == "im")
        return [
            Notice(room.members[0], float(ts), {*re.findall(r"Case\d+", text)}, _RAISED.findall(text))
            for room in rooms
            for ts, message in room.messages.items()
            if message.get("metadata", {}).get("event_payload", {}).get("post", "").startswith("doubt:")
            for text in [visible(message)]
        ]

    def _thread_of(self, watched: Watched) -> Place | None:
        roots = self._stage.slack.messages(watched.channel)
        found = (one["ts"] for one in roots if one["text"].startswith(f"Decided by {watched.user}:"))
        return next(((watched.channel, ts) for ts in found), None)
