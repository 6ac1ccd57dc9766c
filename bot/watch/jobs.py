"""Adds the watch to a server."""

from collections.abc import Awaitable, Callable
from functools import partial

from bot.server.server import Server
from bot.slack.pacing import Priority, priority
from bot.watch.checks import Checks
from bot.watch.notices import WHAT, Notices


def register(server: Server) -> None:
    """Add the leader's two jobs, and have the outbox draw the messages."""
    checks = Checks(server.runtime, server.workspace.channels.public)
    notices = Notices(server.runtime, server.workspace)
    server.post_source.drawers[WHAT] = notices.draw
    server.add_job(partial(_in_bulk, checks.work), lambda tx: "news" in tx.watch_queues)
    server.add_job(partial(_in_bulk, notices.work), lambda tx: "doubt" in tx.watch_queues)


async def _in_bulk(job: Callable[[], Awaitable[float | None]]) -> float | None:
    """Nobody waits for the watch, so it asks Slack last."""
    with priority(Priority.BULK):
        return await job()
