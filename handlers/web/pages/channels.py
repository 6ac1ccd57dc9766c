"""Checks the channel that a form names, before anything is stored."""

from contextlib import suppress
from functools import partial

from aiohttp import web

from bot.errors import BadField, refusal_as
from bot.slack.errors import SlackError
from bot.slack.pacing import Priority, priority
from handlers.web.site import SERVER


async def check_channel(request: web.Request, channel: str | None) -> None:
    """Refuse a channel that Moot cannot use. If Slack does not answer, the run finds out in its own time."""
    if channel := (channel or "").strip():
        with refusal_as(partial(BadField, "channel")), suppress(SlackError), priority(Priority.PERSON):
            await request.app[SERVER].workspace.channels.enter(channel)
