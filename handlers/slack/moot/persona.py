"""`/moot persona add | list | where | remove`."""

import asyncio

from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.models.local.source import source_of
from bot.server.server import Server
from bot.slack.render.briefing import briefing_notice
from bot.slack.render.notices import persona_list
from bot.slack.render.words import count
from bot.standups import registry
from bot.team import briefings, team_settings
from bot.text.flags import unquote
from bot.text.typos import nearest
from handlers.slack.answers import Answer
from handlers.slack.moot.briefing import learn_name
from handlers.slack.moot.description import EXAMPLE, ONLY_SERVED, read_persona
from handlers.slack.payloads import Command
from handlers.slack.words import HELP, SHOW, first_word

_HELP = (
    f"{EXAMPLE}\n`/moot persona list` shows them all, and `/moot persona remove NAME` removes one. "
    "`/moot persona where NAME` changes where your briefing is used."
)


async def persona(server: Server, command: Command, rest: str) -> Answer:
    """List, add or remove personas."""
    word, after = first_word(rest)
    if word in HELP:
        return _HELP
    if word in SHOW:
        return await server.runtime.log.read(lambda snapshot: _list(server, snapshot))
    if word in ("add", "create", "new", "set"):
        return await _add(server, command, after)
    if word == "where":
        return await _where(server, command, unquote(after).strip("`"))
    if word in ("remove", "delete", "rm"):
        return await _remove(server, command, unquote(after).strip("`"))
    raise Refusal(
        f"`/moot persona` has no `{word[:40]}`.{nearest(word, ('add', 'list', 'where', 'remove'))}\n{_HELP}"
    )


def _list(server: Server, snapshot: Snapshot) -> Answer:
    config = server.runtime.config
    personas = team_settings.as_defined(snapshot, config)
    added = [key for key in personas if key not in config.personas]
    authors = {key: team_settings.author(snapshot, "persona", key) or "" for key in added}
    return persona_list(personas, authors)


async def _add(server: Server, command: Command, text: str) -> Answer:
    by, config = await server.workspace.people.checked(command.user), server.runtime.config
    team_settings.check_member(by)
    new = read_persona(await server.workspace.reader.named(text))
    if new.model:
        # `org/name` is a served model's name, unless the server has such a folder.
        if await asyncio.to_thread(source_of, new.model, bare_paths=True):
            raise Refusal(ONLY_SERVED)
        if problem := server.runtime.models.problem(None, new.model):
            raise Refusal(problem)
    if new.briefing and command.channel not in await server.workspace.channels.public([command.channel]):
        new = new.model_copy(update={"briefing_channel": command.channel})
        await learn_name(server, command.channel)
    replaced = await server.runtime.log.write(lambda tx: team_settings.add_persona(tx, config, new, by))
    seat = f'"{new.id}"' if " " in new.id else new.id
    lines = [
        f"{'Replaced' if replaced else 'Added'} {new.name}: {new.lens}",
        f"Seat it with `/debate … --panelists {seat},skeptic`.",
    ]
    said = "\n".join(lines)
    return briefing_notice(said, new, briefings.version_of(new)) if new.briefing else said


async def _where(server: Server, command: Command, name: str) -> Answer:
    if not name:
        raise Refusal("Say which one: `/moot persona where NAME`. `/moot persona list` shows them.")
    by, wanted = (
        await server.workspace.people.checked(command.user),
        " ".join(name.lower().lstrip("@").split()),
    )
    found = await server.runtime.log.read(lambda snapshot: briefings.own_briefing(snapshot, wanted, by))
    return briefing_notice(f"Your briefing: “{found.briefing}”", found, briefings.version_of(found))


async def _remove(server: Server, command: Command, name: str) -> str:
    by, config = await server.workspace.people.checked(command.user), server.runtime.config
    team_settings.check_member(by)
    if not name:
        raise Refusal("Say which one: `/moot persona remove NAME`. `/moot persona list` shows them.")

    def remove(tx: Transaction) -> str:
        gone, losses = team_settings.remove_persona(tx, config, name, by)
        lines = [f"Removed {gone.name}. Debates that have begun keep it."]
        lines += [f"The default that named it was cleared in {count(losses, 'channel')}."] * bool(losses)
        elsewhere = 0
        for entry in registry.unseat(tx, config, gone):
            news = f"standup `{entry.name}` named {gone.name}, and goes on without it."
            if entry.row.owner and entry.row.owner != by.id:
                tx.notify_user(entry.row.owner, None, f"{by.name} removed a persona. Your {news}")
            # Another channel's standup may be none of this person's business.
            if entry.row.owner == by.id or entry.row.channel == command.channel:
                lines.append(f"The {news}")
            else:
                elsewhere += 1
        lines += [f"It was taken out of {count(elsewhere, 'standup')} in other channels."] * bool(elsewhere)
        return " ".join(lines)

    return await server.runtime.log.write(remove)
