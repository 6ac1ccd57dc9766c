"""`/debate`, and the form that it opens when bare."""

from slack_bolt.async_app import AsyncApp

from bot.debates import starts, team_settings
from bot.debates.starts import Request
from bot.discussion.request import DEFAULT_PANEL, REVIEW_PANEL, new_persona
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.server.server import Server
from bot.slack.render.blocks import Block
from bot.slack.render.forms import debate_form
from bot.slack.render.notices import debate_help
from bot.text.flags import join_list
from handlers.slack.answers import Answer, on_command, on_submit, open_form
from handlers.slack.payloads import Command, Submission

_HELP = ("help", "--help", "—help", "-h", "?")
_FLAGS = ("judge", "pattern", "options", "rounds", "wait", "decider")


def register(app: AsyncApp, server: Server) -> None:
    app.command("/debate")(on_command(server, _command))
    app.view("debate")(on_submit(server, _submitted))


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
        await server.intake.start(command.text, request)
    else:
        await ask_for_details(server, request, command.trigger)
    return None


async def ask_for_details(server: Server, request: Request, trigger: str) -> None:
    """Opens the form for a request that has no topic yet."""
    config, request = server.runtime.config, await server.intake.named(request)
    where = ("channel", "channel_name", "thread_ts", "since", "reply_url")
    about = {name: getattr(request, name) for name in where}

    def form(snapshot: Snapshot) -> Block:
        return debate_form(
            starts.default_spec(snapshot, request, config), team_settings.personas(snapshot, config), **about
        )

    await open_form(server, trigger, await server.runtime.log.read(form))


async def _submitted(server: Server, form: Submission) -> None:
    flags = {name: form.text(name) for name in _FLAGS if form.text(name)}
    flags["panelists"] = join_list([*form.values["panelists"], *_guests(form.text("guests"))])
    if flags["panelists"] == DEFAULT_PANEL and flags.get("pattern") == "review":
        flags["panelists"] = REVIEW_PANEL
    request = Request(
        form.text("topic"),
        flags,
        form.text("context"),
        starter=form.user,
        key=form.view,
        cleared=tuple(name for name in ("options", "wait", "decider") if name not in flags),
        **form.about,
    )
    await server.intake.open(request)


def _guests(text: str) -> list[str]:
    try:
        guests = [new_persona(*line.partition("=")[::2]) for line in text.splitlines() if line.strip()]
    except Refusal as refusal:
        raise BadField("guests", str(refusal)) from None
    return [f"{guest.name}={guest.lens}" for guest in guests]
