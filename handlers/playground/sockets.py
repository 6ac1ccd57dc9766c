"""Socket Mode: the app's connections, and envelopes that wait for their acknowledgement."""

import asyncio
import contextlib
import json
import secrets
import uuid

from aiohttp import WSMsgType, web

from handlers.playground.workspace import APP_ID, Json

_MOST_CONNECTIONS = 10


class Sockets:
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
            hello = {
                "type": "hello",
                "num_connections": len(self._open),
                "debug_info": {"host": "playground"},
            }
            await socket.send_json(hello | {"connection_info": {"app_id": APP_ID}})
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
        """The acknowledgement's payload, or None when there is no connection or it ends first."""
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
