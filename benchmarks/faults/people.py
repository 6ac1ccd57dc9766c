"""The team. They know only what Slack shows, and what the receiver has got when Moot tells them to look."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Any

from benchmarks.faults.model import CODE_WORD
from benchmarks.faults.stage import Stage
from handlers.playground.errors import Impossible
from handlers.playground.text import visible

Json = dict[str, Any]
Place = tuple[str, str]
"""A channel and a message's ts."""

STARTER = "U0ALEX"
LOOK_SECONDS, PRESS_AGAIN_SECONDS = 0.1, 1
RECENT = 15
_LABEL, _TICKET = re.compile(r"Case\d+"), re.compile(r"ticket-\d+")


@dataclass
class Said:
    thread: Place
    text: str
    """As it now reads, or empty once it is deleted."""
    decides: bool = False
    ts: str = ""
    withdrawn: list[str] = field(default_factory=list)
    """The code words that it had before an edit or its deletion."""


@dataclass
class Removal:
    word: str
    """The code word in the decision's reason."""
    thread: Place | None = None
    is_done: bool = False
    """Its button was pressed until it went."""


class People:
    def __init__(self, stage: Stage) -> None:
        self.said: list[Said] = []
        self.to_decide: set[str] = set()
        """The labels of debates that are to get a result."""
        self.to_leave: dict[str, str] = {}
        """By a debate's label, its decider, who is to be removed from its channel."""
        self.left: dict[str, float] = {}
        """When each of those was."""
        self.to_remove: dict[str, Removal] = {}
        """By label. Nobody replies in these threads, so that each has one decision."""
        self.ruled: set[str] = set()
        """The labels of the debates that show a verdict."""
        self.askers: list[str] = []
        """Each has put one question to the log."""
        self.doubts = 0
        """Actions that Moot was cut off in, and asked about."""
        self.busy: set[asyncio.Task[None]] = set()
        self._stage, self._slack, self._chance = stage, stage.slack, stage.chance("people")
        self._labels: dict[Place, str] = {}
        self._numbers = count()

    async def watch(self) -> None:
        """Until cancelled."""
        read = dict.fromkeys(self._stage.channels, "")
        async with asyncio.TaskGroup() as tasks:
            while True:
                for channel, last in read.items():
                    messages = self._slack.slack.workspace.channel(channel).messages
                    for ts in sorted(takewhile(last.__lt__, reversed(messages))):
                        read[channel] = ts
                        self.busy.add(task := tasks.create_task(self._notice(channel, messages[ts])))
                        task.add_done_callback(self.busy.discard)
                await asyncio.sleep(LOOK_SECONDS)

    async def reply(self, times: int = 1) -> None:
        """Mostly in a recent thread, which may be live, and now and then in any."""
        if threads := [thread for thread, label in self._labels.items() if label not in self.to_remove]:
            thread = self._chance.choice(threads[-RECENT:] if self._chance.random() < 0.9 else threads)
            forms = self._chance.choices(
                ["Fact {} has the code word #.", "Skeptic, what of fact {} and the code word #?"],
                [5, 1],
                k=times,
            )
            await asyncio.gather(*(self.say("U0SAM", thread, form) for form in forms))

    async def retract(self) -> None:
        """Edit or delete a recent reply."""
        if not (
            standing := [said for said in self.said[-2 * RECENT :] if said.ts and CODE_WORD.search(said.text)]
        ):
            return
        said = self._chance.choice(standing)
        said.withdrawn += CODE_WORD.findall(said.text)
        said.text = CODE_WORD.sub(self.code_word(), said.text) if self._chance.random() < 0.5 else ""
        channel = said.thread[0]
        await (
            self._slack.edit(channel, said.ts, said.text)
            if said.text
            else self._slack.delete(channel, said.ts)
        )

    async def ask(self) -> None:
        """By direct message, which waits in the inbox for its answer."""
        self.askers.append(user := f"U0ASKER{len(self.askers)}")
        self._slack.add_user(user, user)
        await self._slack.say(user, self._slack.slack.workspace.dm(user).id, "What did we decide?")

    def code_word(self) -> str:
        return f"zq{next(self._numbers):06}qz"

    async def say(self, user: str, thread: Place, form: str) -> Said:
        text = form.replace("{}", str(len(self.said))).replace("#", self.code_word())
        self.said.append(said := Said(thread, text, decides=text.startswith("RESULT")))
        said.ts = await self._slack.say(user, thread[0], text, thread[1])
        return said

    async def _notice(self, channel: str, message: Json) -> None:
        thread = (channel, message.get("thread_ts", message["ts"]))
        if thread[1] == message["ts"] and (label := _LABEL.search(visible(message))):
            self._labels[thread] = label[0]
            if label[0] in self.to_decide:
                await asyncio.sleep(self._chance.random() * 2)
                await self.say(STARTER, thread, "RESULT: no because of fact {}")
            if decider := self.to_leave.pop(label[0], None):
                await asyncio.sleep(self._chance.random() * 4)
                self._slack.remove_member(channel, decider)
                self.left[decider] = self._stage.clock.now()
        metadata = message.get("metadata", {})
        if metadata.get("event_type") == "moot_request" and metadata["event_payload"]["loop"] == "person":
            await self.say(STARTER, thread, 'RESULT: {"decision": "ship", "rationale": "Fact {}"}')
        if (topic := self._labels.get(thread)) and metadata.get("event_type") == "moot_result":
            self.ruled.add(topic)
        if topic in self.to_remove and buttons(message, "remove"):
            await self._remove(self.to_remove[topic], thread, message["ts"])
        self.doubts += _is_doubt(message)
        await self._answer(thread, message["ts"])

    async def _remove(self, removal: Removal, thread: Place, ts: str) -> None:
        removal.thread = thread
        await asyncio.sleep(self._chance.random() * 2)
        with suppress(Impossible):
            while buttons(self._slack.message(thread[0], ts), "remove"):
                await self._slack.click(STARTER, thread[0], ts, "Remove")
                await asyncio.sleep(PRESS_AGAIN_SECONDS)
        removal.is_done = True

    async def _answer(self, thread: Place, ts: str) -> None:
        """Presses for as long as the buttons show, so some presses are lost and some are doubled."""
        try:
            while labels := buttons(message := self._slack.message(thread[0], ts), "answer:"):
                await self._slack.click(STARTER, thread[0], ts, self._choose(thread, message, labels))
                await asyncio.sleep(PRESS_AGAIN_SECONDS)
        except Impossible:
            # Moot deletes a question that has nothing left to say.
            return

    def _choose(self, thread: Place, message: Json, labels: list[str]) -> str:
        if not _is_doubt(message):
            return "Approve" if "Approve" in labels else self._chance.choice(labels[:-1] or labels)
        if ticket := _TICKET.search(visible(message)):
            return "Deny" if self._stage.receiver.actions[ticket[0]] else "Approve"
        return "It arrived" if self._stage.receiver.actions[self._labels[thread]] else "Send again"


def buttons(message: Json, action: str) -> list[str]:
    rows = (block["elements"] for block in message.get("blocks", ()) if block["type"] == "actions")
    return [button["text"]["text"] for row in rows for button in row if action in button["action_id"]]


def _is_doubt(message: Json) -> bool:
    return any(words in message["text"] for words in ("may have worked", "may or may not have arrived"))
