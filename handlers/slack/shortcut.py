"""The message shortcut "Debate this"."""

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.debates.starts import Request
from bot.server.intake import as_topic
from bot.server.server import Server
from bot.slack.api import Json
from bot.slack.incoming import thread_of
from handlers.slack.answers import FORESEEN, tell
from handlers.slack.debate import ask_for_details


def register(app: AsyncApp, server: Server) -> None:
    @app.shortcut("debate_this")
    async def debate_this(ack: AsyncAck, body: Json) -> None:
        message, user, channel = body["message"], body["user"]["id"], body["channel"]["id"]
        request = Request(
            as_topic(message),
            starter=user,
            channel=channel,
            thread_ts=thread_of(message),
            since=body["action_ts"],
            key=body["trigger_id"],
            reply_url=body.get("response_url"),
        )
        try:
            if request.topic and message.get("bot_id") != server.workspace.api.me.bot:
                await server.intake.open(request)
            else:
                await ask_for_details(server, request, body["trigger_id"])
        except FORESEEN as error:
            await tell(server, user, channel, error, message.get("thread_ts"), request.reply_url)
        await ack()
