"""The buttons that act at once."""

import re

from slack_bolt.async_app import AsyncApp

from bot.debates import actions, followups
from bot.eventlog.transaction import Transaction
from bot.server.server import Server
from handlers.slack.answers import on_click
from handlers.slack.payloads import Click

_ACTIONS = re.compile(r"^(?:decide_now|stop|accept|reopen|extend|confirm|reaffirm|(?:vote|answer):\d+)$")


def register(app: AsyncApp, server: Server) -> None:
    app.action(_ACTIONS)(on_click(server, _pressed))


async def _pressed(server: Server, click: Click) -> None:
    by, limits = await server.workspace.directory.person(click.user), server.runtime.config.limits

    def act(tx: Transaction) -> None:
        match click.action.split(":"):
            case ["decide_now"]:
                actions.decide_now(tx, click.run, by, closing=click.ref == "close")
            case ["stop"]:
                actions.stop(tx, click.run, by)
            case ["accept"]:
                actions.accept(tx, click.run, click.ref, by, limits)
            case ["reopen"]:
                followups.reopen(tx, click.run, by, limits)
            case ["extend"]:
                actions.extend(tx, click.run, by)
            case ["confirm"]:
                actions.confirm(tx, click.run, click.ref, by, limits)
            case ["reaffirm"]:
                actions.reaffirm(tx, click.run, by)
            case ["answer", index]:
                actions.answer(tx, click.run, click.ref, by, int(index))
            case ["vote", index]:
                actions.vote(tx, click.run, by, int(index))

    await server.runtime.log.write(act)
