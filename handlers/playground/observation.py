"""Let a test read the workspace, and wait until it looks a certain way."""

import asyncio
import contextlib
import textwrap
from collections.abc import Callable
from typing import TypeVar

from handlers.playground.api.gateway import Gateway, LoggedCall
from handlers.playground.pings import Ping
from handlers.playground.slack import Slack
from handlers.playground.text import visible
from handlers.playground.workspace import Json

T = TypeVar("T")


class Observation:
    """The half of `Playground` that reads the workspace."""

    slack: Slack
    gateway: Gateway

    @property
    def calls(self) -> list[LoggedCall]:
        return self.gateway.calls

    @property
    def pings(self) -> list[Ping]:
        return self.slack.timeline.pings

    def messages(self, channel: str) -> list[Json]:
        """The top level, oldest first, with replies that were also sent to the channel."""
        return self.slack.workspace.channel(channel).top_level()

    def thread(self, channel: str, ts: str) -> list[Json]:
        room = self.slack.workspace.channel(channel)
        return [room.messages[ts], *room.replies(ts)] if ts in room.messages else []

    def ephemerals(self, user: str) -> list[Json]:
        return list(self.slack.timeline.ephemerals.get(user, {}).values())

    def dms(self, user: str) -> list[Json]:
        room = self.slack.workspace.dm(user)
        return [message | {"channel": room.id} for message in room.messages.values()]

    def status(self, channel: str, ts: str) -> str | None:
        """As a person reads it, name first: "Skeptic is thinking…"."""
        return self.slack.timeline.status(channel, ts)

    def modal(self, user: str) -> Json | None:
        return self.slack.views.modal(user)

    def home(self, user: str) -> Json | None:
        return self.slack.views.homes.get(user)

    async def until(self, predicate: Callable[[], T | None], seconds: float = 20) -> T:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        while not (value := predicate()):
            if loop.time() >= deadline:
                raise AssertionError(f"Still not true after {seconds:g} s. The workspace:\n{self.dump()}")
            change = self.slack.workspace.next_change
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(0.05):
                    await change.wait()
        return value

    def dump(self) -> str:
        lines = []
        for room in self.slack.workspace.channels.values():
            if room.messages:
                lines.append(f"#{room.name} ({room.id})")
            for root in room.top_level():
                lines.append(self._line(root, "  "))
                lines += [self._line(reply, "      ") for reply in room.replies(root["ts"])]
        for user in self.slack.workspace.users:
            if ephemerals := self.ephemerals(user):
                lines += [
                    f"Only visible to {user}",
                    *(self._line(ephemeral, "  ") for ephemeral in ephemerals),
                ]
            if view := self.modal(user):
                lines += [f"Modal of {user}", textwrap.indent(visible(view), "  ")]
        lines.append("Last calls: " + ", ".join(call.method for call in self.calls[-10:]))
        lines += [f"Refused: {call.method}: {call.error}" for call in self.calls if call.error][-10:]
        return "\n".join(lines)

    def _line(self, message: Json, indent: str) -> str:
        user = self.slack.workspace.users.get(message.get("user", ""))
        author = message.get("username") or (user.name if user else message.get("bot_id", "Slack"))
        return f"{indent}{message['ts']} {author}: {visible(message).replace(chr(10), ' | ')[:400]}"
