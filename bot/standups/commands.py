"""What people in Slack can do to standups, by command, form or plain words, and what they are then told."""

from collections.abc import Mapping

from bot.calendar.days import spoken_dates
from bot.config.config import Config
from bot.discussion.spec import Person
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.server.prepare import store_channel_name
from bot.server.server import Server
from bot.standups import firing, registry
from bot.standups.away import set_away
from bot.standups.registry import StoredStandup
from bot.standups.report import in_words, standup_report

NO_STANDUPS = "This channel has no standups."


def check_member(verb: str, by: Person) -> None:
    if verb != "list" and by.outsider:
        raise Refusal("Only members of this workspace can do that.")


async def admit(server: Server, verb: str, channel: str, by: Person) -> None:
    """Refuse an outsider, and enter the channel if the standup is to post there."""
    check_member(verb, by)
    if verb in ("add", "edit", "resume", "run"):
        await store_channel_name(server.runtime, await server.workspace.channels.enter(channel))


def listed(snapshot: Snapshot, channel: str) -> str:
    entries = registry.every(snapshot, channel)
    return "\n\n".join(_described(snapshot, entry) for entry in entries) or NO_STANDUPS


def act(
    tx: Transaction, config: Config, verb: str, name: str, given: Mapping[str, str], channel: str, by: Person
) -> str:
    """Do what a verb of `/moot standup` says, and return the answer."""
    if verb == "add":
        usual = {"name": name or "daily", "tz": by.zone or "UTC"}
        return _described(tx, registry.add(tx, config, {**usual, **given}, channel, by.id))
    if verb == "skip":
        entry, days = _with_days(tx, name, channel)
        entry, skipped = registry.skip(tx, entry, days or given["days"])
        is_idle = {*skipped} <= {*entry.schedule.idle_skips()}
        return f"Skipping {spoken_dates(skipped)}.\n" * (not is_idle) + _described(tx, entry)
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


def away(tx: Transaction, person: Person, typed: str) -> str:
    """Set a person's days away, and return the answer."""
    if not (days := set_away(tx, person, typed)):
        return "Welcome back. Standups will wait for you again."
    return (
        f"Standups will not wait for you or remind you on: {spoken_dates(days)}. `/moot away back` ends that."
    )


def _with_days(snapshot: Snapshot, text: str, channel: str) -> tuple[StoredStandup, str]:
    """Tells `daily tomorrow` from `daily` and from `tomorrow`."""
    entries = registry.every(snapshot, channel)
    for entry in sorted(entries, key=lambda entry: -len(entry.name)):
        if f"{text.lower()} ".startswith(f"{entry.name} "):
            return entry, text[len(entry.name) :]
    return (entries[0], text) if len(entries) == 1 else (registry.find(snapshot, text, channel), "")


def _described(snapshot: Snapshot, entry: StoredStandup) -> str:
    return "\n".join(in_words(standup_report(snapshot, entry)))
