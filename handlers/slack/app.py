"""The Bolt app."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult

from bot.server.server import Server
from handlers.slack import (
    answering,
    brief,
    buttons,
    cited,
    debate,
    directory,
    home,
    loop,
    messages,
    moot,
    offers,
    premises,
    record,
    standup,
)
from storage.errors import Unavailable

_LISTENERS = (
    debate,
    moot,
    home,
    messages,
    buttons,
    brief,
    answering,
    offers,
    record,
    premises,
    standup,
    loop,
    directory,
    cited,
)


def build_app(server: Server, signing_secret: str | None) -> AsyncApp:
    """Build the Bolt app with every listener."""
    api = server.workspace.api
    # Left to itself, Bolt would ask Slack who the bot is while the first command waits.
    me = AuthorizeResult(
        enterprise_id=api.me.enterprise,
        team_id=api.me.team,
        bot_user_id=api.me.user,
        bot_id=api.me.bot,
        bot_token=api.client.token,
    )

    async def authorize() -> AuthorizeResult:
        return me

    logger = logging.getLogger("moot.bolt")
    logger.setLevel(logging.ERROR)
    with _without("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET"):
        app = AsyncApp(
            name="Moot",
            logger=logger,
            client=api.client,
            authorize=authorize,
            signing_secret=signing_secret or "",
            request_verification_enabled=bool(signing_secret),
            # What is acknowledged has been stored.
            process_before_response=True,
        )

    @app.error
    async def failed(error: Exception) -> None:
        """The request goes unacknowledged."""
        if isinstance(error, Unavailable):
            logging.getLogger(__name__).warning("%s", error)
            # Slack sends an event again, but perhaps only after the verdict.
            server.connection.note()
        else:
            logger.error("A listener failed.", exc_info=error)

    for listeners in _LISTENERS:
        listeners.register(app, server)
    return app


@contextmanager
def _without(*names: str) -> Iterator[None]:
    """With these in the environment, Bolt switches to OAuth and drops the bot's token."""
    hidden = {name: os.environ.pop(name) for name in names if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
