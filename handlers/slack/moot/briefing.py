"""The buttons and the form with which a briefing's author says where it is used."""

from contextlib import suppress

from slack_bolt.async_app import AsyncApp

from bot.errors import BadField, Refusal
from bot.eventlog.transaction import Transaction
from bot.server.prepare import store_channel_name
from bot.server.server import Server
from bot.slack.render.briefing import EVERYWHERE, PICK, briefing_notice, channel_form
from bot.team import briefings, team_settings
from handlers.slack.answers import on_click, on_submit, open_form
from handlers.slack.payloads import Click, Submission


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners."""
    app.action(EVERYWHERE)(on_click(server, _everywhere))
    app.action(PICK)(on_click(server, _open_channel_form))
    app.view(PICK)(on_submit(server, _keep_to_channel))


async def learn_name(server: Server, channel: str) -> None:
    """Store the name of a briefing's channel, by which a debate from outside Slack may be started there."""
    with suppress(Refusal):
        await store_channel_name(server.runtime, await server.workspace.channels.enter(channel, join=False))


async def _everywhere(server: Server, click: Click) -> None:
    await _place(server, click.user, click.ref, click.run, None, told_in=click.channel)


async def _open_channel_form(server: Server, click: Click) -> None:
    by = await server.workspace.people.checked(click.user)
    persona = await server.runtime.log.read(
        lambda snapshot: briefings.own_briefing(snapshot, click.ref, by, click.run)
    )
    await open_form(server, click.trigger, channel_form(persona, click.run))


async def _keep_to_channel(server: Server, form: Submission) -> None:
    channel = form.text("channel")
    if form.user not in await server.workspace.channels.members(channel):
        raise BadField("channel", "Pick a channel that you are in. If it is private, invite me there first.")
    await learn_name(server, channel)
    await _place(server, form.user, form.about["name"], form.about["version"], channel, told_in=None)


async def _place(
    server: Server, user: str, name: str, version: str, channel: str | None, *, told_in: str | None
) -> None:
    by = await server.workspace.people.checked(user)
    team_settings.check_member(by)

    def work(tx: Transaction) -> None:
        persona = briefings.place(tx, name, version, channel, by)
        tx.notify_user(
            user,
            told_in,
            briefing_notice("Saved. Debates that have begun stay as they are.", persona, version),
        )

    await server.runtime.log.write(work)
