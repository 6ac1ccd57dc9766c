"""Keep the directories of people and channels fresh from Slack's events."""

from slack_bolt.async_app import AsyncApp

from bot.server.server import Server
from bot.slack.api import Json
from handlers.slack.manifest import CHANNEL_EVENTS, PEOPLE_EVENTS


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners for changes to people and channels."""

    async def person_changed(event: Json) -> None:
        server.workspace.people.changed(event["user"])

    async def channel_changed(event: Json) -> None:
        server.workspace.channels.changed(event["channel"])

    for name in PEOPLE_EVENTS:
        app.event(name)(person_changed)
    for name in CHANNEL_EVENTS:
        app.event(name)(channel_changed)
