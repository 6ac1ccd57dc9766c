"""Messages that are written, edited or deleted."""

from slack_bolt.async_app import AsyncApp

from bot.runtime.intake import Intake
from bot.runtime.server import Server
from bot.slack.api import Json
from bot.slack.incoming import thread_of
from storage.errors import Unavailable


def register(app: AsyncApp, server: Server) -> None:
    @app.event("message")
    async def message(event: Json) -> None:
        try:
            await _take_in(server.intake, event)
        except Unavailable:
            # Slack will send it again, but perhaps only after the verdict.
            server.gaps.note()
            raise


async def _take_in(intake: Intake, event: Json) -> None:
    channel = event["channel"]
    match event.get("subtype"):
        case "message_deleted":
            was = {"ts": event["deleted_ts"], **(event.get("previous_message") or {})}
            await intake.deleted(channel, event["deleted_ts"], thread_of(was))
        case "message_changed":
            await intake.message(channel, event["message"])
        case _:
            await intake.message(channel, event)
