"""Pass messages that are written, edited or deleted to the server's intake."""

from slack_bolt.async_app import AsyncApp

from bot.server.prepare import store_private
from bot.server.server import Server
from bot.slack.api import Json
from bot.slack.incoming import thread_of

_MEMBERS = ("_join", "_leave")


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners for messages and mentions."""

    @app.event("app_mention")
    async def app_mention(event: Json) -> None:
        """It is the only event when the mention has brought the bot into the channel."""
        if server.workspace.reader.is_mention(event):
            await server.intake.message(event["channel"], event)

    @app.event("message")
    async def message(event: Json) -> None:
        channel = event["channel"]
        match event.get("subtype"):
            case "message_deleted":
                was = {"ts": event["deleted_ts"], **(event.get("previous_message") or {})}
                await server.intake.deleted(channel, event["deleted_ts"], thread_of(was))
            case "message_changed":
                await server.intake.message(channel, event["message"])
            case str(subtype) if subtype.startswith(("channel_", "group_")) and not subtype.endswith(
                _MEMBERS
            ):
                # It was renamed, archived or made private. These come with any manifest.
                server.workspace.channels.changed(channel)
                if subtype.endswith("_private"):
                    await store_private(server.runtime, channel)
            case _:
                await server.intake.message(channel, event)
