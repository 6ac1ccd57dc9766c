"""`/moot standup …` and `/moot away`, and the standup form."""

from collections.abc import Mapping
from functools import partial

from slack_bolt.async_app import AsyncApp

from bot.calendar.days import spoken_dates
from bot.discussion.spec import Person
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.flags import FLAGS
from bot.server.prepare import store_channel_name
from bot.server.server import Server
from bot.standups import firing, registry
from bot.standups.away import set_away
from bot.standups.form import shown_when, standup_form
from bot.standups.plan import OWN_FLAGS, SWITCHES
from bot.standups.registry import StoredStandup
from bot.standups.report import in_words, standup_report
from bot.text.flags import split_settings
from bot.text.typos import nearest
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
    if verb != "list" and by.outsider:
        raise Refusal("Only members of this workspace can do that.")
    if verb in ("add", "edit", "resume", "run"):
        await store_channel_name(server.runtime, await server.workspace.channels.enter(channel))
    if verb == "list":
        listed = await log.read(
            lambda snapshot: [_described(snapshot, entry) for entry in registry.every(snapshot, channel)]
        )
        return "\n\n".join(listed) or f"This channel has no standups.\n{_HELP}"
    name, given = split_settings(text, (*OWN_FLAGS, *FLAGS, *["owner"] * (verb == "edit")), SWITCHES)
    if verb in ("add", "edit") and not given and not (verb == "add" and name):
        entry = None
        if verb == "edit":
            entry = await log.read(lambda snapshot: registry.find(snapshot, name, channel))
            registry.check_owner(entry, by)
        form = standup_form(entry, by.zone or "UTC", channel=channel, name=entry.name if entry else None)
        await open_form(server, command.trigger, form)
        return None
    if "question" in given:
        given["question"] = await server.workspace.reader.named(given["question"])
    if verb not in ("add", "edit"):
        name, given = given.get("name", name), {"days": given.get("skip", "")}
    return await log.write(partial(_act, server, verb, name, given, channel, by))


async def away(server: Server, command: Command, rest: str) -> Answer:
    """Answer `/moot away`."""
    if first_word(rest)[0] in HELP:
        return _AWAY_HELP
    person = await server.workspace.people.checked(command.user)
    days = await server.runtime.log.write(lambda tx: set_away(tx, person, rest))
    if not days:
        return "Welcome back. Standups will wait for you again."
    dates = spoken_dates(days)
    return f"Standups will not wait for you or remind you on: {dates}. `/moot away back` ends that."


def _act(
    server: Server, verb: str, name: str, given: Mapping[str, str], channel: str, by: Person, tx: Transaction
) -> str:
    config = server.runtime.config
    if verb == "add":
        usual = {"name": name or "daily", "tz": by.zone or "UTC"}
        return _described(tx, registry.add(tx, config, {**usual, **given}, channel, by.id))
    if verb == "skip":
        entry, days = _with_days(tx, name, channel)
        entry, skipped = registry.skip(tx, entry, days or given["days"])
        return f"Skipping {spoken_dates(skipped)}.\n{_described(tx, entry)}"
    if verb == "unskip":
        entry, days = _with_days(tx, name, channel)
        entry, back = registry.unskip(tx, entry, days or given["days"])
        return f"No longer skipping {spoken_dates(back)}.\n{_described(tx, entry)}"
    entry = registry.find(tx, name, channel)
    if verb in ("edit", "remove"):
        registry.check_owner(entry, by)
    match verb:
        case "edit":
            return _described(tx, registry.edit(tx, config, entry, given))
        case "pause":
            return _described(tx, registry.pause(tx, entry, f"{by.name} paused it."))
        case "resume":
            return _described(tx, registry.resume(tx, entry))
        case "run":
            firing.run_now(tx, config, entry)
            return f"Starting `{entry.name}` now."
    registry.remove(tx, entry)
    return f"Removed `{entry.name}`. Its threads and decisions stay."


def _with_days(snapshot: Snapshot, text: str, channel: str) -> tuple[StoredStandup, str]:
    """Tells `daily tomorrow` from `daily` and from `tomorrow`."""
    entries = registry.every(snapshot, channel)
    for entry in sorted(entries, key=lambda entry: -len(entry.name)):
        if f"{text.lower()} ".startswith(f"{entry.name} "):
            return entry, text[len(entry.name) :]
    return (entries[0], text) if len(entries) == 1 else (registry.find(snapshot, text, channel), "")


def _described(snapshot: Snapshot, entry: StoredStandup) -> str:
    return "\n".join(in_words(standup_report(snapshot, entry)))


async def _submitted(server: Server, form: Submission) -> None:
    by = await server.workspace.people.checked(form.user)
    channel, name = form.about["channel"], form.about["name"]

    def save(tx: Transaction) -> None:
        given = {field: ",".join(values) for field, values in form.values.items()}
        given["prompts"] = given["prompts"] and f"{given['prompts'].replace(';', ',')}\n"
        if name:
            entry = registry.find(tx, name, channel)
            # The form cannot show groups, or every rule in words that read back.
            groups = [member for member in entry.plan.participants if member.startswith("S")]
            given["participants"] = ",".join([*form.values["participants"], *groups])
            if given["when"] == shown_when(entry):
                del given["when"]
        tx.notify_user(by.id, channel, _act(server, "edit" if name else "add", name, given, channel, by, tx))

    await server.runtime.log.write(save)
