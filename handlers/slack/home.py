"""The Home tab, drawn afresh each time that it is opened, and its button."""

import asyncio
import logging

from slack_bolt.async_app import AsyncApp

from bot.debates import actions
from bot.runs.visible_runs import VisibleRuns, read_visible
from bot.server.server import Server
from bot.slack.api import Json
from bot.slack.errors import UPDATE_THE_APP, Refused, SlackError
from bot.slack.pacing import Priority, priority
from bot.slack.render.blocks import Block
from bot.slack.render.home import home_view, unavailable_view
from handlers.slack.answers import ACK_SECONDS, on_click
from handlers.slack.payloads import Click
from storage.errors import StorageError

logger = logging.getLogger(__name__)


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners of the Home tab."""
    drawing: dict[str, asyncio.Task[None]] = {}

    @app.event("app_home_opened")
    async def opened(event: Json) -> None:
        if event.get("tab") == "home":
            await draw(event["user"])

    async def finish_step(server: Server, click: Click) -> None:
        by = await server.workspace.people.checked(click.user)
        try:
            await server.runtime.log.write(lambda tx: actions.finish_step(tx, click.run, click.ref, by))
        finally:
            await draw(by.id)

    app.action("home_step_done")(on_click(server, finish_step))

    async def draw(user: str) -> None:
        if user not in drawing:
            drawing[user] = asyncio.create_task(_draw(server, user))
            drawing[user].add_done_callback(lambda _: drawing.pop(user))
        # Under a rate limit the drawing goes on after the event is acknowledged.
        await asyncio.wait([drawing[user]], timeout=ACK_SECONDS)


async def _draw(server: Server, user: str) -> None:
    try:
        with priority(Priority.PERSON):
            await server.workspace.api.call("views.publish", user_id=user, view=await _view(server, user))
    except SlackError as error:
        is_off = isinstance(error, Refused) and error.code == "not_enabled"
        logger.warning("The Home tab of %s was not drawn. %s %s", user, error, UPDATE_THE_APP * is_off)


async def _view(server: Server, user: str) -> Block:
    try:
        return home_view(await read_visible(server.runtime.log, server.workspace, user, VisibleRuns.home))
    except (SlackError, StorageError) as error:
        # Slack would go on showing the last view, with channels that the person may have left.
        logger.warning("The Home tab of %s is left empty. %s", user, error)
        return unavailable_view()
