"""`/moot standup …` and `/moot away`, and the standup form."""

from functools import partial

from slack_bolt.async_app import AsyncApp

from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.flags import FLAGS, STANDUP_SWITCHES, STANDUP_VALUES
from bot.server.server import Server
from bot.standups import commands, registry
from bot.standups.form import group_handles, shown_when, standup_form
from bot.text.flags import split_settings
from bot.text.typos import nearest
from handlers.slack import offers
from handlers.slack.answers import Answer, on_submit, open_form
from handlers.slack.payloads import Command, Submission
from handlers.slack.words import HELP, first_word

_VERBS = ("add", "list", "edit", "pause", "resume", "skip", "unskip", "run", "remove")
_ALIASES = {"": "list", "ls": "list", "new": "add", "create": "add", "delete": "remove", "unpause": "resume"}
_HELP = """`/moot standup add` opens a form. Or type it out:
`/moot standup add daily --when weekdays 9:30 --question Ship today? --collect 30m --participants @team`
`--dm` asks each in private, `--local` at that time in their own zone, and `--digest-only` has no debate.
More flags: `--tz`, `--prompts`, `--holidays DE-BE`, `--skip`, `--show-debate`, and those of `/debate`.
Then: `list`, `edit`, `pause`, `resume`, `skip [DAYS]`, `unskip`, `run` or `remove`, then its name.
`edit --owner @someone` hands it over."""
_AWAY_HELP = """Standups will not wait for you or remind you while you are away.
`/moot away` is for today. Or say when: `until Friday`, `for 3 days`, `24 Dec..2 Jan`.
`/moot away back` ends it."""


def register(app: AsyncApp, server: Server) -> None:
    """Add the listeners for the standup form and the Show debate button."""
    app.view("standup")(on_submit(server, _submitted))


async def standup(server: Server, command: Command, rest: str) -> Answer:
    """Answer `/moot standup`."""
    word, text = (*rest.split(maxsplit=1), "", "")[:2]
    verb = _ALIASES.get(word.lower(), word.lower())
    if verb == "help":
        return _HELP
    if verb not in _VERBS:
        raise Refusal(f"`/moot standup` has no `{word[:40]}`.{nearest(verb, _VERBS)}\n{_HELP}")
    log, channel = server.runtime.log, command.channel
    by = await server.workspace.people.checked(command.user)
    await commands.admit(server, verb, channel, by)
    if verb == "list":
        listed = await log.read(partial(commands.listed, channel=channel))
        return f"{listed}\n{_HELP}" if listed == commands.NO_STANDUPS else listed
    name, given = split_settings(
        text, (*STANDUP_VALUES, *FLAGS, *["owner"] * (verb == "edit")), STANDUP_SWITCHES
    )
    if verb in ("add", "edit") and not given and not (verb == "add" and name):
        entry = None
        if verb == "edit":
            entry = await log.read(lambda snapshot: registry.find(snapshot, name, channel))
            registry.check_owner(entry, by)
        handles = await group_handles(server.workspace.people, by)
        form = standup_form(
            entry, by.zone or "UTC", {}, handles, channel=channel, name=entry.name if entry else None
        )
        await open_form(server, command.trigger, form)
        return None
    if "question" in given:
        given["question"] = await server.workspace.reader.named(given["question"])
    if verb not in ("add", "edit"):
        name, given = given.get("name", name), {"days": given.get("skip", "")}
    return await log.write(lambda tx: commands.act(tx, server.runtime.config, verb, name, given, channel, by))


async def away(server: Server, command: Command, rest: str) -> Answer:
    """Answer `/moot away`."""
    if first_word(rest)[0] in HELP:
        return _AWAY_HELP
    person = await server.workspace.people.checked(command.user)
    return await server.runtime.log.write(lambda tx: commands.away(tx, person, rest))


async def _submitted(server: Server, form: Submission) -> None:
    by = await server.workspace.people.checked(form.user)
    channel, name = await offers.channel_of(server, form), form.about["name"]
    verb = "edit" if name else "add"
    await commands.admit(server, verb, channel, by)

    def save(tx: Transaction) -> None:
        given = {field: ",".join(values) for field, values in form.values.items() if field != "flags"}
        given |= offers.other_flags(form)
        given["prompts"] = given["prompts"] and f"{given['prompts'].replace(';', ',')}\n"
        given["participants"] = ",".join(filter(None, (given["participants"], given.pop("groups", ""))))
        # The form cannot show every rule in words that read back.
        if name and given["when"] == shown_when(registry.find(tx, name, channel)):
            del given["when"]
        tx.notify_user(
            by.id, channel, commands.act(tx, server.runtime.config, verb, name, given, channel, by)
        )

    await server.runtime.log.write(save)
    await offers.withdraw(server, form)
