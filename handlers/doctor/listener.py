"""A Socket Mode connection that waits for the event of one post."""

import asyncio
import logging

from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from bot.slack.api import Json, SlackApi

# The SDK would log the socket's address, which holds a ticket.
_SILENT = logging.getLogger("moot.doctor.socket")
_SILENT.disabled = True


class Listener(SocketModeClient):
    """Acknowledges only the bot's own messages, so that Slack sends any other event again."""

    def __init__(self, api: SlackApi, app_token: str) -> None:
        super().__init__(app_token, logger=_SILENT, web_client=api.client, auto_reconnect_enabled=False)
        self.proxy, self._bot = api.client.proxy, api.me.bot
        self._hello: asyncio.Queue[Json] = asyncio.Queue()
        self._own: asyncio.Queue[Json] = asyncio.Queue()
        self.message_listeners.append(self._greet)
        self.socket_mode_request_listeners.append(self._take)

    async def open(self, url: str) -> int:
        """Connect, and return how many other connections the app has."""
        self.wss_uri = url
        await self.connect()  # type: ignore[no-untyped-call]
        return int((await self._hello.get()).get("num_connections", 1)) - 1

    async def wait_for(self, channel: str, ts: str) -> None:
        """Return once the event of that message has come."""
        while True:
            event = await self._own.get()
            if (event.get("channel"), event.get("ts")) == (channel, ts):
                return

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        """A connection that Slack ends stays closed, and the check fails."""

    async def _greet(self, _: object, message: Json, __: object) -> None:
        if message.get("type") == "hello":
            self._hello.put_nowait(message)

    async def _take(self, _: object, request: SocketModeRequest) -> None:
        event = request.payload.get("event") or {}
        if event.get("type") == "message" and event.get("bot_id") == self._bot:
            await self.send_socket_mode_response(SocketModeResponse(request.envelope_id))
            self._own.put_nowait(event)
