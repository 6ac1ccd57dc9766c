"""`/moot persona add | list | remove`."""

import asyncio

from bot.discussion.errors import Refusal
from bot.discussion.flags import unquote
from bot.discussion.typos import nearest
from bot.models.local.source import source_of
from bot.runtime import tailoring, team
from bot.runtime.server import Server
from bot.runtime.view import View
from bot.slack.render.cast import cast
from bot.slack.render.words import count
from handlers.slack.answers import Answer
from handlers.slack.moot.description import EXAMPLE, ONLY_SERVED, read_persona
from handlers.slack.moot.wording import HELP, SHOW, first_word
from handlers.slack.payloads import Command
from storage import preferences

_HELP = f"{EXAMPLE}\n`/moot persona list` shows them all, and `/moot persona remove NAME` removes one."


async def persona(server: Server, command: Command, rest: str) -> Answer:
    word, after = first_word(rest)
    if word in HELP:
        return _HELP
    if word in SHOW:
        return await server.runtime.log.view(lambda view: _list(server, view))
    if word in ("add", "create", "new", "set"):
        return await _add(server, command, after)
    if word in ("remove", "delete", "rm"):
        return await _remove(server, command, unquote(after).strip("`"))
    raise Refusal(f"`/moot persona` has no `{word[:40]}`.{nearest(word, ('add', 'list', 'remove'))}\n{_HELP}")


def _list(server: Server, view: View) -> Answer:
    config = server.runtime.config
    personas = team.personas(view, config)
    added = [key for key in personas if key not in config.personas]
    return cast(personas, {key: preferences.author(view.db, "persona", key) or "" for key in added})


async def _add(server: Server, command: Command, text: str) -> str:
    by, config = await server.workspace.directory.person(command.user), server.runtime.config
    tailoring.check_member(by)
    new = read_persona(await server.workspace.reader.named(text))
    if new.model:
        # `org/name` is a served model's name, unless the server has such a folder.
        if await asyncio.to_thread(source_of, new.model, bare_paths=True):
            raise Refusal(ONLY_SERVED)
        if problem := server.runtime.models.problem(None, new.model):
            raise Refusal(problem)
    replaced = await server.runtime.log.change(lambda change: tailoring.add_persona(change, config, new, by))
    seat = f'"{new.id}"' if " " in new.id else new.id
    lines = [
        f"{'Replaced' if replaced else 'Added'} {new.name}: {new.lens}",
        f"Seat it with `/debate … --panelists {seat},skeptic`.",
    ]
    if new.briefing:
        lines.append(f"Only {new.name} is told the briefing, but may repeat it in a debate in any channel.")
    return "\n".join(lines)


async def _remove(server: Server, command: Command, name: str) -> str:
    by, config = await server.workspace.directory.person(command.user), server.runtime.config
    tailoring.check_member(by)
    if not name:
        raise Refusal("Say which one: `/moot persona remove NAME`. `/moot persona list` shows them.")
    gone, losses = await server.runtime.log.change(
        lambda change: tailoring.remove_persona(change, config, name, by)
    )
    cleared = f" The default that named it was cleared in {count(losses, 'channel')}." if losses else ""
    return f"Removed {gone.name}. Debates that have begun keep it.{cleared}"
