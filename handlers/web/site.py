"""The application's shared state, and the error that web handlers raise."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from aiohttp import web

from bot.config.config import ScopedToken
from bot.engine.runtime import Runtime
from bot.server.server import Server
from handlers.web.token import Token

SERVER = web.AppKey("server", Server)
TOKEN = web.AppKey("token", Token)
SCOPE = web.RequestKey("scope", ScopedToken)
"""Set on a request that came with a scoped token."""
WAITING = web.AppKey("waiting", set[asyncio.Task[Any]])


class Problem(Exception):
    """An answer other than success. The message names the cause and the fix."""

    def __init__(
        self, status: int, message: str, field: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.field, self.headers = status, field, dict(headers or {})


def runtime_of(request: web.Request) -> Runtime:
    return request.app[SERVER].runtime


def is_for_programs(request: web.Request) -> bool:
    """Say whether a path answers programs, not browsers."""
    return request.path.startswith("/api/") or request.path in ("/api", "/metrics", "/slack/events")


@contextmanager
def waiting(request: web.Request) -> Iterator[None]:
    """Mark a long wait, so that it is cancelled when the server stops."""
    task = asyncio.current_task()
    assert task
    request.app[WAITING].add(task)
    try:
        yield
    finally:
        request.app[WAITING].discard(task)


async def cancel_waits(app: web.Application) -> None:
    for task in app[WAITING]:
        task.cancel()
