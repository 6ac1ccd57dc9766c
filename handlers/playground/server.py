"""The playground: a server on loopback, and the handle by which tests and the demo drive it."""

import asyncio
import contextlib
import textwrap
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler

from handlers.playground.api import files
from handlers.playground.api.directory import described
from handlers.playground.api.gateway import Gateway, LoggedCall
from handlers.playground.interactions import Interactions
from handlers.playground.manifest import Manifest
from handlers.playground.page import PageRoutes
from handlers.playground.pings import Ping
from handlers.playground.slack import Slack
from handlers.playground.text import visible
from handlers.playground.workspace import BOT_ID, BOT_USER_ID, TEAM_ID, Conversation, Json, Kind, User

T = TypeVar("T")

_HOST = "127.0.0.1"


class Playground(Interactions):
    """A local stand-in for Slack. Start it, point the app at `api_url`, and act as its people."""

    bot_user_id = BOT_USER_ID
    bot_id = BOT_ID

    def __init__(self, manifest: Manifest, now: Callable[[], float] = time.time) -> None:
        self.slack = Slack(manifest, now)
        self.gateway = Gateway(self.slack)
        self.bot_token = self.slack.bot_token
        self.app_token = self.slack.app_token
        self.signing_secret = self.slack.delivery.signing_secret
        self._runner: web.AppRunner | None = None

    async def start(self, port: int = 0) -> None:
        app = web.Application(middlewares=[_local_only], client_max_size=8 * 2**20)
        app.router.add_route("*", "/api/{method}", self.gateway.serve)
        app.router.add_get("/files/{id}/{name}", self.gateway.download)
        app.router.add_post("/upload/{id}", partial(files.receive, self.slack))
        app.router.add_get("/socket", self.slack.delivery.sockets.serve)
        app.router.add_post("/respond/{key}", self.slack.responses.serve)
        app.add_routes(PageRoutes(self).routes())
        # Streams and planned hangs never end by themselves, so they are cancelled rather than awaited.
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await runner.setup()
        try:
            await web.TCPSite(runner, _HOST, port).start()
        except OSError:
            await runner.cleanup()
            raise
        self._runner = runner
        self.slack.url = f"http://{_HOST}:{runner.addresses[0][1]}"

    async def stop(self) -> None:
        self.slack.delivery.sockets.accepting.clear()
        await self.slack.delivery.close()
        if self._runner:
            await self._runner.cleanup()
            self._runner = None
        self.accept_connections()

    @property
    def url(self) -> str:
        return self.slack.url

    @property
    def api_url(self) -> str:
        return f"{self.url}/api/"

    @property
    def request_url(self) -> str | None:
        """When set, deliveries go there over signed HTTP instead of the socket."""
        return self.slack.delivery.request_url

    @request_url.setter
    def request_url(self, url: str | None) -> None:
        self.slack.delivery.request_url = url

    @property
    def page_size(self) -> int:
        """The most items on a page, whatever `limit` the app asks for."""
        return self.slack.page_size

    @page_size.setter
    def page_size(self, size: int) -> None:
        self.slack.page_size = size

    def add_user(
        self,
        id: str,  # noqa: A002
        name: str,
        team_id: str | None = None,
        admin: bool = False,
        guest: bool = False,
        tz: str = "UTC",
    ) -> None:
        """Add a person, or change the one with this id."""
        kind = "user_change" if id in self.slack.workspace.users else "team_join"
        user = self.slack.workspace.users[id] = User(id, name, team_id or TEAM_ID, tz, admin, guest)
        if self._is_heard and user.team_id == TEAM_ID:
            self.slack.delivery.emit(kind, {"type": kind, "user": described(self.slack, user)})
        self.slack.workspace.changed()

    def add_channel(
        self,
        id: str,  # noqa: A002
        name: str,
        private: bool = False,
        members: Iterable[str] = ("U0ALEX", "U0SAM", "U0KIM"),
        bot: bool = True,
        shared: bool = False,
    ) -> None:
        everyone = [*members, BOT_USER_ID] if bot else [*members]
        kind: Kind = "group" if private else "channel"
        self.slack.workspace.channels[id] = Conversation(id, name, kind, everyone, shared)
        self.slack.workspace.changed()

    def add_dm(self, id: str, members: Iterable[str]) -> None:  # noqa: A002
        """A conversation between people, which the bot cannot see."""
        people = list(members)
        self.slack.workspace.channels[id] = Conversation(id, "", "im" if len(people) <= 2 else "mpim", people)
        self.slack.workspace.changed()

    def make_private(self, channel: str) -> None:
        room = self.slack.workspace.channel(channel)
        room.kind = "group"
        said = {"user": room.members[0], "text": "made this channel *private*."}
        self.slack.timeline.post(room, {"subtype": "channel_convert_to_private", **said})

    def archive(self, channel: str) -> None:
        room = self.slack.workspace.channel(channel)
        room.archived = True
        self._announce(f"{room.kind}_archive", room)

    def invite(self, channel: str, user: str) -> None:
        workspace = self.slack.workspace
        self.slack.timeline.add_member(workspace.channel(channel), workspace.user(user).id)

    def remove_member(self, channel: str, user: str) -> None:
        room = self.slack.workspace.channel(channel)
        self._announce(f"{room.kind}_left" if user == BOT_USER_ID else "member_left_channel", room, user=user)
        room.members.remove(user)

    def fail(self, method: str, how: str, times: int = 1) -> None:
        """Spoil the next calls: "429", "500", "drop_before", "drop_after", "hang", or a Slack error."""
        self.gateway.failures[method].extend([how] * times)

    async def connected(self, seconds: float = 60) -> None:
        await asyncio.wait_for(self.slack.delivery.sockets.connected.wait(), seconds)

    async def disconnect(self, refuse: bool = False) -> None:
        """Drop every socket. Events are lost until the app is back, which with `refuse` it cannot yet be."""
        if refuse:
            self.slack.delivery.sockets.accepting.clear()
        await self.slack.delivery.sockets.close()

    def accept_connections(self) -> None:
        self.slack.delivery.sockets.accepting.set()

    async def redeliver(self, n: int = 1, new_id: bool = False) -> None:
        """Repeat the last `n` events that someone other than the app caused."""
        await self.slack.delivery.redeliver(n, new_id=new_id)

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
                lines.append(f"Only visible to {user}")
                lines += [self._line(ephemeral, "  ") for ephemeral in ephemerals]
            if view := self.modal(user):
                lines += [f"Modal of {user}", textwrap.indent(visible(view), "  ")]
        lines.append("Last calls: " + ", ".join(call.method for call in self.calls[-10:]))
        lines += [f"Refused: {call.method}: {call.error}" for call in self.calls if call.error][-10:]
        return "\n".join(lines)

    def _line(self, message: Json, indent: str) -> str:
        user = self.slack.workspace.users.get(message.get("user", ""))
        author = message.get("username") or (user.name if user else message.get("bot_id", "Slack"))
        return f"{indent}{message['ts']} {author}: {visible(message).replace(chr(10), ' | ')[:400]}"

    @property
    def _is_heard(self) -> bool:
        return bool(self.request_url or self.slack.delivery.sockets.connected.is_set())

    def _announce(self, kind: str, room: Conversation, **fields: str) -> None:
        self.slack.delivery.emit(kind, {"type": kind, "channel": room.id, **fields}, room)
        self.slack.workspace.changed()


@web.middleware
async def _local_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Any site that the user visits can aim requests at loopback, directly or by rebinding its own name."""
    own_origin = f"http://{request.host}"
    if request.host.partition(":")[0] not in (_HOST, "localhost"):
        raise web.HTTPForbidden(text=f"The playground answers only at {_HOST} and localhost.")
    if request.headers.get("Origin", own_origin) != own_origin:
        raise web.HTTPForbidden(text="The playground answers only its own page.")
    return await handler(request)
