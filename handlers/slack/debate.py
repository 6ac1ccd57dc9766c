"""Start a debate from Slack: `/debate`, the shortcut "Debate this", and the form that both may open."""

from dataclasses import replace

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.debates import starts
from bot.debates.starts import Request
from bot.discussion.request import DEFAULT_PANEL, REVIEW_PANEL, new_persona
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.flags import IN_SLACK_FORM
from bot.server.debate_desk import as_topic
from bot.server.server import Server
from bot.slack.api import Json
from bot.slack.incoming import thread_of
from bot.slack.pacing import Priority, priority
from bot.slack.render.blocks import Block
from bot.slack.render.forms import debate_form
from bot.slack.render.notices import debate_help
from bot.team import team_settings
from bot.text.flags import join_list
from handlers.slack import offers
from handlers.slack.answers import (
    EXPECTED_ERRORS,
    Answer,
    on_click,
    on_command,
    on_submit,
    open_form,
    report_error,
)
from handlers.slack.payloads import Click, Command, Submission

_HELP = ("help", "--help", "—help", "-h", "?")


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners that start a debate."""
    app.command("/debate")(on_command(server, _command))
    app.action("offer_debate")(on_click(server, _offered))
    app.view("debate")(on_submit(server, _submitted))
    _register_shortcut(app, server)


async def _command(server: Server, command: Command) -> Answer:
    runtime = server.runtime
    if command.text.lower() in _HELP:
        return debate_help(
            await runtime.log.read(lambda snapshot: team_settings.personas(snapshot, runtime.config))
        )
    request = Request(
        "",
        starter=command.user,
        channel=command.channel,
        channel_name=command.channel_name,
        key=command.trigger or None,
        reply_url=command.reply_url,
    )
    if command.text:
        await server.intake.debates.start(command.text, request)
    else:
        await _open_debate_form(server, request, command.trigger)
    return None


async def _offered(server: Server, click: Click) -> None:
    request = Request("", starter=click.user, channel=click.channel)
    await _open_debate_form(server, request, click.trigger, click.ref)


async def _open_debate_form(server: Server, request: Request, trigger: str, topic: str = "") -> None:
    """Open the form for a request that is yet to be filled in."""
    config, request = server.runtime.config, await server.intake.debates.named(request)
    about = {name: getattr(request, name) for name in offers.WHERE}

    def form(snapshot: Snapshot) -> Block:
        return debate_form(
            starts.default_spec(snapshot, request, config),
            team_settings.personas(snapshot, config, request.channel, request.channel_name),
            topic,
            **about,
        )

    await open_form(server, trigger, await server.runtime.log.read(form))


async def _submitted(server: Server, form: Submission) -> None:
    flags, cleared = {}, []
    for flag in IN_SLACK_FORM:
        unshown = form.about.get("unshown", {}).get(flag.name, [])
        if flag.kind == "people":
            value = ",".join([*form.values.get(flag.name, ()), *unshown])
        else:
            value = form.text(flag.name) or "".join(unshown)
        if value:
            flags[flag.name] = value
        elif flag.kind in ("options", "time", "person", "people"):
            cleared.append(flag.name)
    flags |= offers.other_flags(form)
    where = {name: form.about[name] for name in offers.WHERE}
    where["channel"], key = await offers.channel_of(server, form), await offers.take_up(server, form)
    guests = _guests(form.text("guests"))
    if unlisted := form.about.get("unshown", {}).get("guests"):
        place, config = Request("", **where), server.runtime.config
        usual = await server.runtime.log.read(lambda snapshot: starts.default_spec(snapshot, place, config))
        guests += [f"{guest.name}={guest.lens}" for guest in usual.panelists if guest.id in unlisted]
    flags["panelists"] = join_list([*form.values["panelists"], *guests])
    if flags["panelists"] == DEFAULT_PANEL and flags.get("pattern") == "review":
        flags["panelists"] = REVIEW_PANEL
    request = Request(form.text("topic"), flags, form.text("context"), form.user, key=key, **where)
    await server.intake.debates.open(replace(request, cleared=tuple(cleared)))
    await offers.withdraw(server, form)


def _guests(text: str) -> list[str]:
    try:
        guests = [new_persona(*line.partition("=")[::2]) for line in text.splitlines() if line.strip()]
    except Refusal as refusal:
        raise BadField("guests", str(refusal)) from None
    return [f"{guest.name}={guest.lens}" for guest in guests]


def _register_shortcut(app: AsyncApp, server: Server) -> None:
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
            with priority(Priority.PERSON):
                if request.topic and message.get("bot_id") != server.workspace.api.me.bot:
                    await server.intake.debates.open(replace(request, links=()))
                else:
                    await _open_debate_form(server, request, body["trigger_id"])
        except EXPECTED_ERRORS as error:
            await report_error(server, user, channel, error, message.get("thread_ts"), request.reply_url)
        await ack()
