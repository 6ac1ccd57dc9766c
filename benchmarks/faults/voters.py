"""People who are asked in private, and change their minds. Each debate has its own."""

import asyncio
import math
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from benchmarks.faults.people import Json, People, buttons
from benchmarks.faults.stage import Stage
from handlers.playground.errors import Impossible
from handlers.playground.text import visible

OPTIONS = ("ship", "hold", "trim")
WAIT_SECONDS = 300
"""The debates' `--wait`, on the fast clock."""
FORM_SECONDS = 0.6
PATIENCE = 60
"""Real seconds for which someone looks out for a request or a verdict. A debate may fail without either."""
_TYPED = ("{option}", "{option}, because of the code word {word}", "I choose {option}. See code word {word}")


@dataclass
class Choice:
    """A message or a form, as it now reads."""

    option: str
    word: str
    at: float
    ts: str = ""
    """A form has none."""
    is_acknowledged: bool = True
    deleted_at: float = math.inf


@dataclass
class Poll:
    label: str
    channel: str
    is_anonymous: bool
    choices: dict[str, list[Choice]]
    """By person, in the order that they were made."""
    writers: dict[str, str] = field(default_factory=dict)
    """By code word."""
    withdrawn: list[str] = field(default_factory=list)


class Voters:
    def __init__(self, stage: Stage, people: People) -> None:
        self.polls: list[Poll] = []
        self._stage, self._slack, self._people = stage, stage.slack, people

    def gather(self, label: str, channel: str, *, is_anonymous: bool) -> Poll:
        users = [f"U0{label.upper()}{letter}" for letter in "ABCD"]
        for user in users:
            self._slack.add_user(user, user)
            self._slack.invite(channel, user)
        return Poll(label, channel, is_anonymous, {user: [] for user in users})

    async def answer(self, poll: Poll, chance: random.Random) -> None:
        """Some stay silent, so that the wait runs out, and some anonymous debates get too few answers."""
        self.polls.append(poll)
        speaking = [*poll.choices][: chance.choice([2, 3, 4, 4])]
        await asyncio.gather(*(self._vote(poll, user, self._stage.chance(user)) for user in speaking))

    async def _vote(self, poll: Poll, user: str, chance: random.Random) -> None:
        await self._wait_for(lambda: self._slack.dms(user) or poll.label in self._people.ruled)
        if not self._slack.dms(user):
            return
        request = self._slack.dms(user)[0]
        for _ in range(chance.randint(1, 3)):
            await self._move(poll, user, request, chance)
        await self._wait_for(lambda: poll.label in self._people.ruled)
        if chance.random() < 0.6:
            await self._move(poll, user, request, chance)

    async def _wait_for(self, has_come: Callable[[], object]) -> None:
        with suppress(AssertionError):
            await self._slack.until(has_come, PATIENCE)

    async def _move(self, poll: Poll, user: str, request: Json, chance: random.Random) -> None:
        await asyncio.sleep(chance.random() * 1.5)
        made, channel, now = poll.choices[user], request["channel"], self._stage.clock.now()
        last = made[-1] if made and made[-1].ts and made[-1].deleted_at == math.inf else None
        move = chance.choice(["loose", "under", "form", *["edit", "edit", "delete"] * bool(last)])
        choice = Choice(chance.choice(OPTIONS), self._people.code_word(), now)
        poll.writers[choice.word] = user
        text = chance.choice(_TYPED).format(option=choice.option, word=choice.word)
        if last and move == "delete":
            poll.withdrawn.append(last.word)
            last.deleted_at = now
            await self._slack.delete(channel, last.ts)
        elif last and move == "edit":
            poll.withdrawn.append(last.word)
            last.option, last.word = choice.option, choice.word
            await self._slack.edit(channel, last.ts, text)
        elif move == "form":
            made += await self._fill_in(user, request, choice)
        else:
            made.append(choice)
            choice.ts = await self._slack.say(user, channel, text, request["ts"] if move == "under" else None)

    async def _fill_in(self, user: str, request: Json, choice: Choice) -> list[Choice]:
        """Returns the choice, unless the form did not open."""
        channel, ts = request["channel"], request["ts"]
        if not buttons(self._slack.message(channel, ts), "answer_form"):
            return []
        await self._slack.click(user, channel, ts, "answer_form")
        await asyncio.sleep(FORM_SECONDS)
        if "What would you choose?" not in visible(self._slack.modal(user) or {}):
            return []
        choice.at = self._stage.clock.now()
        fields = {"option": choice.option, "text:0": f"The code word {choice.word}"}
        ack = await self._slack.submit(user, fields)
        with suppress(Impossible):
            await self._slack.close_modal(user)
        choice.is_acknowledged = ack.ok and not ack.body
        return [choice]
