"""`/moot defaults` and `/moot context`: what every debate in a channel starts with."""

import re
from collections.abc import Callable

from bot.discussion.request import slack_id
from bot.discussion.spec import Person, Place
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.flags import FLAGS
from bot.server.prepare import check_decider, store_channel_name
from bot.server.server import Server
from bot.slack.markup import clip
from bot.team import team_settings
from bot.text.flags import split_settings, unquote
from bot.text.masking import mask
from bot.text.typos import nearest
from handlers.slack.answers import Answer
from handlers.slack.payloads import Command
from handlers.slack.words import CLEAR, HELP, SHOW, first_word

_DEFAULTS_HELP = (
    "Set them with the flags of `/debate`: `/moot defaults --rounds 3 --wait 10m`. "
    "Undo one with `/moot defaults clear wait`, or all with `/moot defaults clear`."
)
_CONTEXT_HELP = (
    "Set it with `/moot context We are twelve people who sell a billing API.` "
    f"It holds up to {team_settings.MAX_BACKGROUND:,} characters, and `/moot context clear` removes it."
)
_ALL_OF_IT = re.compile(
    r"(?:\W*+(?:all|of|it|the|this|my|our|me|everything|current|context|channel|here|for|now|please)\b)*+\W*+",
    re.IGNORECASE,
)
"""What people add to `clear` or `show`, meaning nothing more."""
_FEW_WORDS = 4


async def defaults(server: Server, command: Command, rest: str) -> Answer:
    """Show, set or clear a channel's default flags."""
    word, after = first_word(rest)
    if word in HELP:
        return _DEFAULTS_HELP
    if word in SHOW and not after:
        return await _show(server, command.channel, _defaults)
    given = {} if word in CLEAR else _flags(after if word == "set" else rest)
    cleared = (_flag_names(after) or FLAGS) if word in CLEAR else ()
    by, place = await _editing(server, command)
    decider = slack_id(unquote(given.get("decider", "")))
    if decider and not decider.startswith("B"):
        # Otherwise every debate in the channel would be refused.
        await check_decider(server.workspace, decider, place)

    def store(snapshot: Snapshot) -> str:
        team_settings.change_defaults(snapshot, server.runtime.config, place, by, given, cleared)
        done = "Cleared" if cleared else "Saved"
        return f"{done}. {_defaults(server, snapshot, place.channel, place.name)}"

    return await server.runtime.log.write(store)


async def context(server: Server, command: Command, rest: str) -> Answer:
    """Show, set or clear a channel's context."""
    word, after = first_word(rest)
    is_bare = _ALL_OF_IT.fullmatch(after)
    if is_bare and word in (*SHOW, *HELP):
        return await _show(server, command.channel, _context)
    clearing, text = is_bare and word in CLEAR, unquote(after if word == "set" else rest)
    if word in (*CLEAR, *SHOW) and not clearing and len(after.split()) <= _FEW_WORDS:
        raise Refusal(
            "That may be a command or a context, so nothing was changed. `/moot context clear` removes all "
            "of the context, and `/moot context set …` stores the words after `set`."
        )
    # One stray word must not replace what someone took care to write.
    if not clearing and (not text or (not after and word.isascii())):
        raise Refusal(f"That is no context.{nearest(word, ('show', 'clear'))} {_CONTEXT_HELP}")
    by, place = await _editing(server, command)
    text = await server.workspace.reader.named(text)

    def store(snapshot: Snapshot) -> str:
        if clearing:
            team_settings.clear_background(snapshot, place.channel)
        else:
            team_settings.set_background(snapshot, place.channel, text, by)
        done = "Cleared" if clearing else "Saved" if mask(text) == text else "Saved, with a secret masked"
        return f"{done}. {_context(server, snapshot, place.channel, place.name)}"

    return await server.runtime.log.write(store)


async def _show(server: Server, channel: str, describe: Callable[[Server, Snapshot, str, str], str]) -> str:
    name = await server.workspace.channels.name(channel)
    return await server.runtime.log.read(lambda snapshot: describe(server, snapshot, channel, name))


async def _editing(server: Server, command: Command) -> tuple[Person, Place]:
    by = await server.workspace.people.checked(command.user)
    team_settings.check_member(by)
    place = await server.workspace.channels.enter(command.channel)
    await store_channel_name(server.runtime, place)
    return by, place


def _flags(text: str) -> dict[str, str]:
    stray, flags = split_settings(text, FLAGS, ())
    if stray or not flags:
        word = first_word(stray)[0]
        guess = nearest(word, ("show", "clear")) or nearest(f"--{word}", (f"--{flag}" for flag in FLAGS))
        problem = f"`{clip(stray, 40)}` is not a flag.{guess}" if stray else "There are no flags."
        raise Refusal(f"{problem} {_DEFAULTS_HELP}")
    return flags


def _flag_names(text: str) -> tuple[str, ...]:
    names = [first_word(word)[0].replace("_", "-") for word in text.replace(",", " ").split()]
    for name in names:
        if name not in (*FLAGS, "all"):
            raise Refusal(
                f"There is no flag `{name[:40]}`.{nearest(name, FLAGS)} They are {', '.join(FLAGS)}."
            )
    return tuple(FLAGS if "all" in names else names)


def _defaults(server: Server, snapshot: Snapshot, channel: str, name: str) -> str:
    config = server.runtime.config
    stored = team_settings.stored_defaults(snapshot, config, channel)
    flags = {**config.defaults, **team_settings.configured(config, channel, name).defaults, **stored}
    if not flags:
        return f"This channel has no defaults. {_DEFAULTS_HELP}"
    author = team_settings.author(snapshot, "defaults", channel)
    lines = ["Debates here start with:"]
    for flag, value in flags.items():
        lines.append(f"`--{flag}` {clip(value, 600)}" + ("" if flag in stored else " (from moot.yml)"))
    if stored:
        lines.append(f"Last changed by <@{author}>.")
    return "\n".join(lines).strip()


def _context(server: Server, snapshot: Snapshot, channel: str, name: str) -> str:
    written = team_settings.configured(server.runtime.config, channel, name).context
    stored = team_settings.stored_background(snapshot, channel)
    author = team_settings.author(snapshot, "context", channel)
    parts = [f"From moot.yml:\n{clip(mask(written), 1500)}"] if written else []
    parts += [f"Set by <@{author}>:\n{stored}"] if stored else []
    if not parts:
        return f"This channel has no context. {_CONTEXT_HELP}"
    return "\n\n".join(["Every debate here reads this.", *parts])
