"""The buttons that answer a doubt, and the form for a decision's premises."""

import re

from slack_bolt.async_app import AsyncApp

from bot.debates import actions
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.premises.news import channel_of
from bot.server.server import Server
from bot.slack.render.doubts import premises_form
from bot.watch import answers
from handlers.slack.answers import on_click, on_submit, open_form
from handlers.slack.payloads import Click, Submission


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners for doubts and premises."""
    app.action(re.compile("^(?:reopen_doubted|premise_held|unwatch)$"))(on_click(server, _answer))
    app.action("premises")(on_click(server, _open_premises_form))
    app.view("premises")(on_submit(server, _save))


async def _answer(server: Server, click: Click) -> None:
    by, log = await server.workspace.people.checked(click.user), server.runtime.log
    # A direct message outlasts its reader's place in the channel.
    channel = str(channel_of(await log.state(click.run)))
    if channel != click.channel and not await server.workspace.may_read(by.id, channel):
        raise Refusal("You can no longer read that decision, so nothing was changed.")

    def act(tx: Transaction) -> None:
        match click.action:
            case "reopen_doubted":
                answers.reopen_doubted(tx, click.run, by, server.runtime.config.limits)
            case "premise_held":
                answers.say_it_holds(tx, click.run, int(click.ref), by)
            case "unwatch":
                answers.stop_watching(tx, click.run, int(click.ref), by)

    await log.write(act)


async def _open_premises_form(server: Server, click: Click) -> None:
    state = await server.runtime.log.state(click.run)
    actions.check_decider(state, await server.workspace.people.checked(click.user))
    actions.current_ruling(state, click.ref)
    await open_form(server, click.trigger, premises_form(state, click.ref))


async def _save(server: Server, form: Submission) -> None:
    by, about = await server.workspace.people.checked(form.user), form.about
    await server.runtime.log.write(
        lambda tx: answers.set_premises(
            tx, about["run"], about["ref"], by, form.text("premises"), about["seen"]
        )
    )
