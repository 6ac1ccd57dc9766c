"""The API on a Unix socket. Only its owner can open it, and that stands in for the token."""

import asyncio
import logging
import socket
from pathlib import Path

from aiohttp import web

logger = logging.getLogger(__name__)


def socket_path(database: Path) -> Path:
    return database.with_name(f"{database.name}.sock")


def is_local(request: web.Request) -> bool:
    """Say whether a request came over the Unix socket."""
    used = request.transport.get_extra_info("socket") if request.transport else None
    return used is not None and used.family == getattr(socket, "AF_UNIX", None)


async def listen_locally(runner: web.AppRunner, path: Path) -> None:
    """Serve on the socket until cancelled. Only the server that has the database may replace an old one."""
    assert runner.server
    try:
        bound = await asyncio.to_thread(_bind, path)
    except (OSError, AttributeError) as error:
        logger.warning("There is no socket at %s, so `uds` starts nothing: %s", path, error)
        return
    server = await asyncio.get_running_loop().create_unix_server(runner.server, sock=bound)
    try:
        await asyncio.Event().wait()
    finally:
        server.close()
        path.unlink(missing_ok=True)  # noqa: ASYNC240


def _bind(path: Path) -> socket.socket:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_socket():
        path.unlink()
    bound = socket.socket(socket.AF_UNIX)
    try:
        bound.bind(str(path))
        # Nobody can connect before it listens, so the mode is set in time.
        path.chmod(0o600)
    except OSError:
        bound.close()
        raise
    return bound
