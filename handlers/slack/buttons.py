"""The buttons that act at once."""

import re

from slack_bolt.async_app import AsyncApp

from bot.runtime import followups, signoff
from bot.runtime.change import Change
from bot.runtime.server import Server
from handlers.slack.answers import on_click
from handlers.slack.payloads import Click

_ACTIONS = re.compile(r"^(?:decide_now|stop|accept|reopen|extend|confirm|reaffirm|(?:vote|answer):\d+)$")


def register(app: AsyncApp, server: Server) -> None:
    app.action(_ACTIONS)(on_click(server, _pressed))


async def _pressed(server: Server, click: Click) -> None:
    by, limits = await server.workspace.directory.person(click.user), server.runtime.config.limits

    def act(change: Change) -> None:
        match click.action.split(":"):
            case ["decide_now"]:
                signoff.decide_now(change, click.run, by, closing=click.ref == "close")
            case ["stop"]:
                signoff.stop(change, click.run, by)
            case ["accept"]:
                signoff.accept(change, click.run, click.ref, by, limits)
            case ["reopen"]:
                followups.reopen(change, click.run, by, limits)
            case ["extend"]:
                signoff.extend(change, click.run, by)
            case ["confirm"]:
                signoff.confirm(change, click.run, click.ref, by, limits)
            case ["reaffirm"]:
                signoff.reaffirm(change, click.run, by)
            case ["answer", index]:
                signoff.answer(change, click.run, click.ref, by, int(index))
            case ["vote", index]:
                signoff.vote(change, click.run, by, int(index))

    await server.runtime.log.change(act)
