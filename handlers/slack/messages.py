"""Messages that are written, edited or deleted."""

import logging

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncApp

from bot.runtime.server import Server
from bot.slack.api import Json
from bot.slack.incoming import thread_of
from storage.errors import Unavailable

logger = logging.getLogger(__name__)


def register(app: AsyncApp, server: Server) -> None:
    @app.event("message")
    async def message(event: Json) -> BoltResponse | None:
        channel, subtype = event["channel"], event.get("subtype")
        about = event["message"] if subtype == "message_changed" else event
        try:
            if subtype == "message_deleted":
                about = {"ts": event["deleted_ts"], **(event.get("previous_message") or {})}
                await server.intake.deleted(channel, event["deleted_ts"], thread_of(about))
            else:
                await server.intake.message(channel, about)
        except Unavailable as error:
            logger.warning("A message waits. %s", error)
            server.intake.missed(channel, thread_of(about))
            # Only Slack's repeat brings back a summons in a thread that the log does not know.
            return BoltResponse(status=503)
        return None
