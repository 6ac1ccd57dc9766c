"""`/moot loop`, its form, and the buttons under a loop's questions."""

import re
import shlex
from dataclasses import replace

from slack_bolt.async_app import AsyncApp

from bot.errors import BadField, Refusal
from bot.loops import actions, registry, starts
from bot.loops.definition.inputs import coerce, split_pairs
from bot.loops.definition.loop import AskNode
from bot.loops.form import FIELD, catalog, start_form
from bot.loops.posts import ACTION
from bot.server.server import Server
from bot.team import team_settings
from handlers.slack.answers import Answer, on_click, on_submit, open_form
from handlers.slack.payloads import Click, Command, Submission

HELP = (
    "`/moot loop list` shows the loops, and `/moot loop run NAME` starts one, with a form for its inputs. "
    "`/moot loop cancel ID` stops a run."
)
_STRAIGHT = str.maketrans("“”„", '"""')


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners for a loop's form and buttons."""
    app.view("loop")(on_submit(server, _submitted))
    app.action(re.compile(rf"^{ACTION}:\w+$"))(on_click(server, _pressed))


async def loop(server: Server, command: Command, text: str) -> Answer:
    """Answer `/moot loop`."""
    log, by = server.runtime.log, await server.workspace.people.checked(command.user)
    verb, name, rest = (*text.split(maxsplit=2), "", "", "")[:3]
    if by.guest or by.outsider:
        raise Refusal("Only full members of this workspace can use loops. Ask one of them.")
    match verb.lower():
        case "" | "list" | "ls":
            return catalog([edition.loop for edition in await log.read(registry.every)])
        case "run" | "start" if name:
            return await _run(server, command, name, rest)
        case "cancel" | "stop" if name:
            run = await log.write(lambda tx: actions.cancel(tx, name, by))
            return f"Run `{run.id}` has ended: {run.status}."
    return HELP


async def _run(server: Server, command: Command, name: str, pairs: str) -> Answer:
    runtime = server.runtime
    found = (await runtime.log.read(lambda snapshot: registry.find(snapshot, name))).loop
    starts.check_start(found, "manual")
    if pairs or not found.inputs:
        inputs = split_pairs(_words(pairs))
        request = starts.LoopRequest(found.name, "manual", inputs, command.user, command.channel)
        return await _start(server, replace(request, key=command.trigger or None))
    personas = await runtime.log.read(lambda snapshot: team_settings.personas(snapshot, runtime.config))
    known = {"channel": command.channel_name or command.channel, "workspace_id": server.workspace.api.me.team}
    await open_form(server, command.trigger, start_form(found, personas, known, command.channel))
    return None


async def _submitted(server: Server, form: Submission) -> None:
    runtime, name = server.runtime, form.about["name"]
    inputs = {field.removeprefix(FIELD): form.text(field) for field in form.values}
    found = (await runtime.log.read(lambda snapshot: registry.find(snapshot, name))).loop
    personas = await runtime.log.read(lambda snapshot: team_settings.personas(snapshot, runtime.config))
    for field, wanted in found.inputs.items():
        try:
            if value := inputs.get(field):
                coerce(field, wanted.type, value, personas)
        except Refusal as refusal:
            raise BadField(FIELD + field, str(refusal)) from None
    channel = form.about["channel"]
    started = await _start(server, starts.LoopRequest(name, "manual", inputs, form.user, channel, form.view))
    await runtime.log.write(lambda tx: tx.notify_user(form.user, channel, started))


async def _start(server: Server, request: starts.LoopRequest) -> str:
    runtime, channels = server.runtime, server.workspace.channels
    queued = await runtime.log.read(lambda snapshot: starts.resolve(snapshot, request, runtime.config))
    asked = {node.channel.lstrip("#").lower() for node in queued.loop.nodes if isinstance(node, AskNode)}
    for channel in (await channels.own(max_age=0)).values() if asked else ():
        is_private = not channel.public and asked & {channel.id.lower(), channel.name}
        if is_private and request.starter not in await channels.members(channel.id):
            raise Refusal("This loop would ask in a channel that you are not in. Name one of your own.")
    run = await runtime.log.write(lambda tx: starts.start(tx, request, runtime.config))
    return f"The loop `{run.loop.name}` is on its way. To stop it: `/moot loop cancel {run.id}`"


async def _pressed(server: Server, click: Click) -> None:
    by, choice = await server.workspace.people.checked(click.user), click.action.partition(":")[2]
    await server.runtime.log.write(lambda tx: actions.answer(tx, click.run, click.ref, by, choice))


def _words(text: str) -> list[str]:
    """Only double quotes group, since an apostrophe is part of a word."""
    words = shlex.shlex(text.translate(_STRAIGHT), posix=True)
    words.whitespace_split, words.quotes, words.commenters, words.escape = True, '"', "", ""
    try:
        return [word for word in words if word not in ("--input", "—input")]
    except ValueError:
        raise Refusal('A quote is never closed. Write an input like `question="Ship it?"`.') from None
