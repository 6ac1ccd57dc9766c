"""Pass on changes to what a debate may have taken from outside its thread: messages, files and channels."""

from collections.abc import Awaitable, Callable

from slack_bolt.async_app import AsyncApp

from bot.server.server import Server
from bot.slack.api import Json


def register(app: AsyncApp, server: Server) -> None:
    """Add the listener for deleted files, and a step before the one listener that a message may have."""

    @app.event("file_deleted")
    async def file_deleted(event: Json) -> None:
        await server.cited.file_deleted(event["file_id"])

    @app.use
    async def follow_changes(event: Json | None, next_: Callable[[], Awaitable[None]]) -> None:
        if event and event["type"] == "message":
            await _follow(server, event)
        await next_()


async def _follow(server: Server, event: Json) -> None:
    channel, before = event["channel"], event.get("previous_message") or {}
    match event.get("subtype"):
        case "message_deleted":
            await server.cited.message_changed(channel, {"ts": event["deleted_ts"], **before}, None)
        case "message_changed":
            after = event["message"]
            is_deleted = after.get("subtype") == "tombstone"
            await server.cited.message_changed(channel, before or after, None if is_deleted else after)
        case str(subtype) if subtype.endswith("_convert_to_private"):
            await server.cited.turned_private(channel)
