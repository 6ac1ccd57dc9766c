"""Small teams that nudge, check a verdict and get a recap. Each has a channel of its own."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.faults.people import PRESS_AGAIN_SECONDS, STARTER, Json, People, Said, buttons
from benchmarks.faults.stage import Stage
from benchmarks.faults.voters import PATIENCE
from handlers.playground.errors import Impossible
from handlers.playground.text import visible

OFFER_SECONDS = 5
"""Real seconds after a digest. A model that failed has found no blocker, and then no offer comes."""


@dataclass
class Team:
    label: str
    channel: str
    users: list[str]
    word: str
    """In the first one's blocker or objection."""
    wants_recap: bool = False


class Teams:
    def __init__(self, stage: Stage, people: People) -> None:
        self.teams: list[Team] = []
        self._slack, self._people = stage.slack, people

    def gather(self, label: str) -> Team:
        users = [f"U0{label.upper()}{letter}" for letter in "ABC"]
        for user in users:
            self._slack.add_user(user, user)
        self._slack.add_channel(channel := f"C0{label.upper()}", label.lower(), members=[STARTER, *users])
        self.teams.append(team := Team(label, channel, users, self._people.code_word()))
        return team

    async def nudge(self, team: Team) -> tuple[str, str] | None:
        """Plays a standup. Returns where its blocker was written, if that has gone the whole way."""
        owner, other, _ = team.users
        texts = {owner: f"I am blocked until {other} sends the code word {team.word}", other: "Wrote docs."}
        place, *_ = await asyncio.gather(*(self._reply(user, "answer_form", texts[user]) for user in texts))
        await self._wait_for(lambda: self._slack.messages(team.channel))
        if not await self._press(lambda: self._slack.dms(owner), owner, "nudge:", OFFER_SECONDS):
            return None
        is_done = await self._press(lambda: self._slack.dms(other), other, "nudge_done")
        return place if is_done else None

    async def check(self, team: Team) -> None:
        """Plays a debate that splits the team, and its check with people."""
        first, *others = team.users
        await asyncio.gather(
            *(self._reply(u, "answer_form", "hold" if u == first else "ship") for u in team.users)
        )
        room = self._slack.slack.workspace.channel(team.channel)

        def thread() -> list[Json]:
            return [message | {"channel": room.id} for message in room.messages.values()]

        await self._wait_for(lambda: any(buttons(m, "accept") or "Failed" in visible(m) for m in thread()))
        if await self._press(thread, STARTER, "check_consent", 0.1):
            objection = self._reply(first, "consent", f"objection, because of the code word {team.word}")
            consents = (self._reply(user, "consent", "consent") for user in others)
            await asyncio.gather(objection, *consents)

    async def shows(self, team: Team, words: str) -> bool:
        return await self._wait_for(
            lambda: any(words in visible(m) for m in self._slack.messages(team.channel))
        )

    async def withdraw(self, team: Team, place: tuple[str, str]) -> None:
        self._people.said.append(Said(place, "", withdrawn=[team.word]))
        await self._slack.delete(*place)

    async def _reply(self, user: str, action: str, text: str) -> tuple[str, str] | None:
        """Writes under the request that has this button."""

        def requests() -> list[Json]:
            return [message for message in self._slack.dms(user) if buttons(message, action)]

        if not await self._wait_for(requests):
            return None
        request = requests()[0]
        return request["channel"], await self._slack.say(user, request["channel"], text, request["ts"])

    async def _press(
        self, among: Callable[[], list[Json]], user: str, action: str, seconds: float = PATIENCE
    ) -> bool:
        """Presses for as long as the button shows, so some presses are lost and some are doubled."""
        if not await self._wait_for(lambda: any(buttons(message, action) for message in among()), seconds):
            return False
        while found := [message for message in among() if buttons(message, action)]:
            with suppress(Impossible):
                await self._slack.click(
                    user, found[0]["channel"], found[0]["ts"], buttons(found[0], action)[0]
                )
            await asyncio.sleep(PRESS_AGAIN_SECONDS)
        return True

    async def _wait_for(self, has_come: Callable[[], object], seconds: float = PATIENCE) -> bool:
        with suppress(AssertionError):
            return bool(await self._slack.until(has_come, seconds))
        return False
