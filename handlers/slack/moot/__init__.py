"""`/moot`: everything but starting a debate."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from slack_bolt.async_app import AsyncApp

from bot.errors import Refusal
from bot.server.server import Server
from bot.slack.markup import decode
from bot.slack.render.blocks import Draft, context, section
from bot.slack.render.offers import EXAMPLES
from bot.text.typos import nearest
from handlers.slack import loop, record, standup
from handlers.slack.answers import Answer, on_command
from handlers.slack.moot import briefing, channel, lists, persona, recap
from handlers.slack.payloads import Command
from handlers.slack.words import first_word


class Subcommand(NamedTuple):
    """A subcommand of `/moot`, with its line of help."""

    handle: Callable[[Server, Command, str], Awaitable[Answer]]
    """Takes the rest of the line as its author saw it, except that mentions stay `<@U…>`."""
    help: str


SUBCOMMANDS = {
    "ask": Subcommand(
        lists.ask, "`/moot ask Why did we choose SQS?` answers from your decisions and standups"
    ),
    "record": Subcommand(
        record.record, "`/moot record SQS because nobody wants to run Kafka` keeps a decision"
    ),
    "recap": Subcommand(recap.recap, "`/moot recap [7d | every WHEN | off]` tells what you missed here"),
    "search": Subcommand(lists.search, "`/moot search WORDS` finds earlier decisions"),
    "list": Subcommand(lists.list_debates, "`/moot list` shows running and recent debates"),
    "cancel": Subcommand(lists.cancel, "`/moot cancel [ID]` stops a debate"),
    "usage": Subcommand(lists.usage, "`/moot usage` shows tokens and cost"),
    "standup": Subcommand(standup.standup, "`/moot standup add | list | help` schedules standups"),
    "loop": Subcommand(loop.loop, "`/moot loop list | run NAME | cancel ID` runs published workflows"),
    "away": Subcommand(standup.away, "`/moot away [until DAY | back]` excuses you from standups"),
    "persona": Subcommand(persona.persona, "`/moot persona add | list | remove` keeps your own panelists"),
    "defaults": Subcommand(channel.defaults, "`/moot defaults [FLAGS | clear]` sets this channel's flags"),
    "context": Subcommand(channel.context, "`/moot context [TEXT | clear]` tells debates here who you are"),
}
_ALIASES = {
    "find": "search",
    "standups": "standup",
    "loops": "loop",
    "ls": "list",
    "stop": "cancel",
    "personas": "persona",
    "default": "defaults",
    "h": "help",
    "?": "help",
    "": "help",
}


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners for `/moot`, and for the buttons under its answers."""
    app.command("/moot")(on_command(server, _command))
    briefing.register(app, server)


async def _command(server: Server, command: Command) -> Answer:
    word, rest = first_word(decode(command.text, {}, keep_mentions=True))
    name = _ALIASES.get(word, word)
    if name == "help":
        return moot_help()
    if name not in SUBCOMMANDS:
        raise Refusal(
            f"`/moot` has no `{word[:40]}`.{nearest(name, [*SUBCOMMANDS, 'help'])} "
            "`/moot help` lists what it has, and `/debate TOPIC` starts a debate. "
            "Or mention me, and ask in your own words."
        )
    await server.workspace.channels.check_allowed(command.channel)
    return await SUBCOMMANDS[name].handle(server, command, rest)


def moot_help() -> Draft:
    """Draw `/moot help`."""
    commands = [
        "*Commands*",
        "`/debate Should we ship on Friday?` has it debated. `/debate help` lists its flags",
    ]
    commands += [one.help for one in SUBCOMMANDS.values()]
    home = "Moot's Home tab shows what waits for you. Only you see these answers."
    return Draft("How to use Moot", [section(EXAMPLES), section("\n".join(commands)), context(home)])
