"""Socket Mode. Reconnecting is done here, because the runs have to know of every gap."""

import asyncio
import logging
from contextlib import suppress

from slack_bolt.adapter.socket_mode.async_internals import run_async_bolt_app, send_async_response
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from bot.errors import Refusal
from bot.retry import backoff
from bot.server.server import Server
from bot.slack.api import Json, SlackApi
from bot.slack.errors import Refused, SlackError, explain
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 8
STEADY_SECONDS = 30
MAX_BACKOFF = 30


async def socket_url(api: SlackApi, app_token: str) -> str:
    """Ask Slack for a Socket Mode address."""
    try:
        return str((await api.call("apps.connections.open", app_token=app_token))["url"])
    except Refused as refused:
        if refused.code == "accesslimited":
            raise Refusal(explain(refused)) from None
        raise Refusal(
            f"Slack does not accept SLACK_APP_TOKEN ({refused.code}). Under the app's Basic Information, "
            "generate an App-Level Token with the scope `connections:write`, and turn Socket Mode on."
        ) from None


async def listen(app: AsyncApp, server: Server, app_token: str) -> None:
    """Stay connected until cancelled. Raise `Refusal` if the token has never worked."""
    loop, drops, worked = asyncio.get_running_loop(), 0, False
    while True:
        began = loop.time()
        try:
            url = await socket_url(server.workspace.api, app_token)
            worked = True
            await _Connection(app, server, app_token).hold(url)
        except (Refusal, SlackError, TimeoutError) as error:
            if isinstance(error, Refusal) and not worked:
                raise
            logger.warning("Not connected to Slack. %s", str(error) or "It did not answer.")
        drops = 0 if loop.time() - began > STEADY_SECONDS else drops + 1
        await asyncio.sleep(backoff(drops, first=0.1, longest=MAX_BACKOFF))


class _Connection(SocketModeClient):
    """One socket. The SDK's own reconnection can go on retrying an address that works only once."""

    def __init__(self, app: AsyncApp, server: Server, app_token: str) -> None:
        web_client = server.workspace.api.client
        super().__init__(app_token, logger=app.logger, web_client=web_client, auto_reconnect_enabled=False)
        self.proxy = web_client.proxy
        self._app, self._server, self._lost = app, server, asyncio.Event()
        self._answering: set[asyncio.Task[object]] = set()
        self.on_close_listeners.append(self._lose)
        self.on_error_listeners.append(self._lose)
        self.message_listeners.append(self._greet)
        self.socket_mode_request_listeners.append(self._dispatch)

    async def hold(self, url: str) -> None:
        self.wss_uri = url
        try:
            await asyncio.wait_for(self.connect(), CONNECT_SECONDS)  # type: ignore[no-untyped-call]
            while await self.is_connected() and not self._lost.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._lost.wait(), 1)
        finally:
            await self._lose()
            if self._answering:
                await asyncio.wait(self._answering, timeout=2)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.disconnect(), 2)  # type: ignore[no-untyped-call]
            await self.close()  # type: ignore[no-untyped-call]

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        await self._lose()

    async def _lose(self, *_: object) -> None:
        if not self._lost.is_set():
            self._lost.set()
            self._server.connection.disconnected()

    async def _greet(self, _: object, message: Json, __: object) -> None:
        if message.get("type") != "hello" or self._lost.is_set():
            return
        self._server.connection.connected()
        count = message.get("num_connections", 1)
        with suppress(Unavailable):
            if count > 1 and count > 1 + len(await self._server.connection.others()):
                logger.warning(
                    "Slack counts %s connections with this app token. If another Moot with another database "
                    "has one, it takes some of the events: stop it.",
                    count,
                )

    async def _dispatch(self, _: object, request: SocketModeRequest) -> None:
        began = asyncio.get_running_loop().time()
        task = asyncio.current_task()
        assert task
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)
        response = await run_async_bolt_app(self._app, request)
        # Slack repeats what was not acknowledged, and a repeat counts once.
        with suppress(ConnectionError):
            await send_async_response(self, request, response, began)
