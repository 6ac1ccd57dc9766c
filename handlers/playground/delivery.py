"""Send events, commands and interactions to the app, over Socket Mode or signed HTTP."""

import asyncio
import contextlib
import hmac
import json
import secrets
import time
import uuid
from collections import deque
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlencode

import aiohttp
from aiohttp import WSMsgType, web

from handlers.playground.manifest import Manifest
from handlers.playground.workspace import (
    APP_ID,
    BOT_USER_ID,
    TEAM_ID,
    VERIFICATION_TOKEN,
    Conversation,
    FakeWorkspace,
    Json,
)

_MOST_CONNECTIONS = 10


class Sockets:
    """The app's Socket Mode connections, and the envelopes that wait for their acknowledgement."""

    def __init__(self) -> None:
        self.accepting = asyncio.Event()
        self.accepting.set()
        self.connected = asyncio.Event()
        self._tickets: set[str] = set()
        self._open: dict[web.WebSocketResponse, dict[str, asyncio.Future[Json | None]]] = {}
        self._sent = 0

    async def ticket(self) -> str:
        # An outage holds the request instead of failing it, as a dead network does. The SDK then
        # returns the moment that the outage ends, not after its ten-second back-off.
        await self.accepting.wait()
        ticket = secrets.token_hex(16)
        self._tickets.add(ticket)
        return ticket

    async def serve(self, request: web.Request) -> web.StreamResponse:
        await self.accepting.wait()
        if request.query.get("ticket") not in self._tickets or len(self._open) >= _MOST_CONNECTIONS:
            raise web.HTTPForbidden(text="Get a URL from apps.connections.open, and hold at most ten.")
        socket = web.WebSocketResponse(timeout=0.2)
        await socket.prepare(request)
        waiting = self._open[socket] = {}
        try:
            about = {"debug_info": {"host": "playground"}, "connection_info": {"app_id": APP_ID}}
            await socket.send_json({"type": "hello", "num_connections": len(self._open), **about})
            self.connected.set()
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    with contextlib.suppress(ValueError, KeyError, TypeError, asyncio.InvalidStateError):
                        ack = json.loads(frame.data)
                        waiting[ack["envelope_id"]].set_result(ack.get("payload") or {})
        finally:
            self._forget(socket)
        return socket

    async def send(self, envelope: Json) -> Json | None:
        """Return the acknowledgement's payload, or None when there is no connection or it ends first."""
        if not self._open:
            return None
        self._sent += 1
        socket, waiting = list(self._open.items())[self._sent % len(self._open)]
        envelope_id = str(uuid.uuid4())
        waiting[envelope_id] = asyncio.get_running_loop().create_future()
        try:
            await socket.send_json({"envelope_id": envelope_id, **envelope})
            return await waiting[envelope_id]
        except ConnectionError:
            return None
        finally:
            del waiting[envelope_id]

    async def close(self) -> None:
        sockets = list(self._open)
        for socket in sockets:
            self._forget(socket)
        await asyncio.gather(*(socket.close() for socket in sockets))

    def _forget(self, socket: web.WebSocketResponse) -> None:
        for ack in self._open.pop(socket, {}).values():
            if not ack.done():
                ack.set_result(None)
        if not self._open:
            self.connected.clear()


Kind = Literal["events_api", "slash_commands", "interactive"]


@dataclass(frozen=True)
class Ack:
    """The app's answer to one delivery."""

    ok: bool
    """Whether the app acknowledged in time."""
    seconds: float
    body: Json
    retry: bool = True


class Dispatcher:
    """Delivers payloads to the app, and retries events as Slack does."""

    def __init__(self, manifest: Manifest, workspace: FakeWorkspace) -> None:
        self.sockets = Sockets()
        self.signing_secret = secrets.token_hex(16)
        self.request_url: str | None = None
        self.ack_seconds = 3.0
        self.late_retries: tuple[float, ...] = (60, 300)
        self._manifest = manifest
        self._workspace = workspace
        self._by_people: deque[Json] = deque(maxlen=1000)
        self._tasks: set[asyncio.Task[None]] = set()
        self._session: aiohttp.ClientSession | None = None

    def emit(
        self, subscription: str, event: Json, channel: Conversation | None = None, *, by_person: bool = False
    ) -> list[asyncio.Task[None]]:
        """Start to deliver an event, if the app is to have it. The task ends with the immediate retry."""
        if not self._manifest.receives(subscription) or (channel and not channel.has_bot):
            return []
        installation = {"team_id": TEAM_ID, "user_id": BOT_USER_ID, "is_bot": True, "enterprise_id": None}
        payload = {
            "type": "event_callback",
            "token": VERIFICATION_TOKEN,
            "team_id": TEAM_ID,
            "context_team_id": TEAM_ID,
            "context_enterprise_id": None,
            "event_context": self._workspace.new_id("4-"),
            "api_app_id": APP_ID,
            "event": event,
            "event_id": self._workspace.new_id("Ev"),
            "event_time": int(self._workspace.now()),
            "authorizations": [installation | {"is_enterprise_install": False}],
            "is_ext_shared_channel": bool(channel and channel.shared),
        }
        if by_person:
            self._by_people.append(payload)
        return [self._spawn(self._deliver(payload))]

    async def redeliver(self, count: int, *, new_id: bool) -> None:
        for payload in list(self._by_people)[-count:] if count else []:
            if new_id:
                await self.send("events_api", payload | {"event_id": self._workspace.new_id("Ev")})
            else:
                await self.send("events_api", payload, attempt=1)

    async def send(self, kind: Kind, payload: Json, attempt: int = 0) -> Ack:
        started, body, retry = time.perf_counter(), None, True
        try:
            async with asyncio.timeout(self.ack_seconds):
                if self.request_url:
                    body, retry = await self._post(self.request_url, kind, payload, attempt)
                else:
                    body = await self.sockets.send(_envelope(kind, payload, attempt))
                    # What an outage swallows is never replayed.
                    retry = self.sockets.connected.is_set()
        except (TimeoutError, aiohttp.ClientError):
            pass
        return Ack(body is not None, time.perf_counter() - started, body or {}, retry and body is None)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.sockets.close()
        if self._session:
            await self._session.close()
            self._session = None

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _deliver(self, payload: Json) -> None:
        for attempt in (0, 1):
            if not (await self.send("events_api", payload, attempt)).retry:
                return
        self._spawn(self._retry_late(payload))

    async def _retry_late(self, payload: Json) -> None:
        for attempt, delay in enumerate(self.late_retries, start=2):
            await asyncio.sleep(delay)
            if not (await self.send("events_api", payload, attempt)).retry:
                return

    async def _post(self, url: str, kind: Kind, payload: Json, attempt: int) -> tuple[Json | None, bool]:
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        # Real time, since the app compares it with its own wall clock.
        stamp = str(int(time.time()))
        digest = hmac.new(self.signing_secret.encode(), f"v0:{stamp}:{body}".encode(), "sha256")
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": stamp,
            "X-Slack-Signature": f"v0={digest.hexdigest()}",
        }
        if attempt:
            headers |= {"X-Slack-Retry-Num": str(attempt), "X-Slack-Retry-Reason": "http_timeout"}
        if self._session is None:
            self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True))
        async with self._session.post(url, data=body, headers=headers, allow_redirects=False) as response:
            if response.status // 100 != 2:
                return None, response.headers.get("x-slack-no-retry") != "1"
            text = await response.text()
        if not text:
            return {}, False
        return (json.loads(text) if response.content_type == "application/json" else {"text": text}), False


def _envelope(kind: Kind, payload: Json, attempt: int) -> Json:
    envelope: Json = {"type": kind, "payload": payload, "accepts_response_payload": kind != "events_api"}
    if kind == "events_api":
        envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
    return envelope
