"""Adds, finds, changes and removes standups. Each function is part of one transaction."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime

from bot.calendar.days import parse_dates, spoken_dates
from bot.calendar.schedule import Schedule
from bot.config.config import Config
from bot.debates import starts
from bot.debates.starts import Request
from bot.discussion.events import Ended, StopRequested
from bot.discussion.persona import Persona
from bot.discussion.request import slack_id
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.engine.scheduler import reschedule
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.flags import NOT_IN_STANDUPS
from bot.standups.plan import (
    StandupPlan,
    check_name,
    check_not_past,
    revised_plan,
    revised_schedule,
    today_in,
)
from bot.team import team_settings
from bot.text.flags import join_list, split_list, unquote
from bot.text.typos import nearest
from storage import schedules
from storage.schedules import ScheduleRow

KIND = "standup"
BY_HAND = "It was paused by hand."
MOST_OPEN = 50
"""So many of a standup's last runs may still be collecting."""


@dataclass(frozen=True)
class StoredStandup:
    """A standup's row, with its plan and schedule parsed."""

    row: ScheduleRow
    plan: StandupPlan
    schedule: Schedule

    @classmethod
    def of(cls, row: ScheduleRow) -> "StoredStandup":
        return cls(row, StandupPlan.model_validate_json(row.data), Schedule.model_validate_json(row.schedule))

    @property
    def name(self) -> str:
        return str(self.row.name)

    def upcoming(self, now: float, count: int = 3) -> list[datetime]:
        if not self.row.next_at:
            return []
        # The run of a local standup is stored ahead of its time.
        return self.schedule.upcoming(now if self.schedule.local else max(self.row.next_at, now), count)


def every(snapshot: Snapshot, channel: str | None = None) -> list[StoredStandup]:
    rows = schedules.every(snapshot.db, KIND, channels=_spellings(snapshot, channel))
    return [StoredStandup.of(row) for row in rows]


def find(snapshot: Snapshot, name: str, channel: str | None = None) -> StoredStandup:
    """Return a standup, or refuse. The name may be left out where a channel has only one."""
    name, channels = " ".join(unquote(name).lower().split()), _spellings(snapshot, channel)
    rows = schedules.every(snapshot.db, KIND, name=name or None, channels=channels)
    if len(rows) == 1:
        return StoredStandup.of(rows[0])
    if rows and name:
        where = ", ".join(row.channel for row in rows[:10])
        raise Refusal(f"Several channels have a standup called `{name}`: {where}. Pick one with `--channel`.")
    known = [row.name for row in schedules.every(snapshot.db, KIND, channels=channels)]
    here = " in this channel" if channel else ""
    if not known:
        raise Refusal(f"There are no standups{here}. `standup add` sets one up.")
    missing = (
        f"There is no standup called `{name[:40]}`{here}.{nearest(name, known)}" if name else "Say which."
    )
    raise Refusal(f"{missing} The standups are: {', '.join(known[:20])}.")


def add(
    tx: Transaction, config: Config, given: Mapping[str, str], channel: str, owner: str | None
) -> StoredStandup:
    """Check and store a new standup."""
    channel = team_settings.identify(tx, channel)[0].strip().lstrip("#")
    if not channel:
        raise BadField("channel", "Say where it runs, such as `--channel general`.")
    name, schedule = check_name(given.get("name", "")), revised_schedule(None, given, tx.now)
    plan = _checked(tx, config, revised_plan(StandupPlan(), given), channel)
    _check_free(tx, name, channel)
    if (next_at := schedule.next_after(tx.now)) is None:
        raise BadField("when", 'That never comes. Try something like `--when "weekdays 9:30"`.')
    fields = {
        "data": plan.model_dump_json(),
        "schedule": schedule.model_dump_json(),
        "next_at": schedule.opening(next_at),
    }
    tx.rescheduled = True
    row = schedules.add(tx.db, kind=KIND, name=name, channel=channel, owner=owner, **fields)
    return StoredStandup.of(row)


def edit(tx: Transaction, config: Config, entry: StoredStandup, given: Mapping[str, str]) -> StoredStandup:
    """Apply flags to a standup. `move-to` names another channel, and `owner` another owner."""
    if not given:
        raise Refusal('Say what to change, such as `--when "weekdays 10:00"`.')
    name = check_name(given.get("name", entry.name))
    channel = team_settings.identify(tx, given.get("move-to") or entry.row.channel)[0].strip().lstrip("#")
    if (name, channel) != (entry.name, entry.row.channel):
        _check_free(tx, name, channel, but=entry.row.number)
    plan = _checked(tx, config, revised_plan(entry.plan, given), channel)
    owner = _owner(given["owner"]) if "owner" in given else entry.row.owner
    schedules.change(
        tx.db, entry.row.number, name=name, channel=channel, owner=owner, data=plan.model_dump_json()
    )
    return _reschedule(tx, entry, revised_schedule(entry.schedule, given, tx.now), entry.row.paused)


def pause(tx: Transaction, entry: StoredStandup, why: str = BY_HAND) -> StoredStandup:
    return _reschedule(tx, entry, entry.schedule, why)


def resume(tx: Transaction, entry: StoredStandup) -> StoredStandup:
    return _reschedule(tx, entry, entry.schedule, None)


def skip(tx: Transaction, entry: StoredStandup, days: str = "") -> tuple[StoredStandup, list[date]]:
    """Skip the given days, or else the day of the next run."""
    today = today_in(entry.schedule.zone, tx.now)
    skipped = parse_dates(days, today) if days.strip() else [run.date() for run in entry.upcoming(tx.now, 1)]
    if not skipped:
        raise Refusal(f"`{entry.name}` is paused, so it has no next run to skip.")
    check_not_past(skipped, today)
    schedule = entry.schedule.with_skip(day for day in (*entry.schedule.skip, *skipped) if day >= today)
    return _reschedule(tx, entry, schedule, entry.row.paused), skipped


def unskip(tx: Transaction, entry: StoredStandup, days: str = "") -> tuple[StoredStandup, list[date]]:
    """Take back the skipping of the given days, or else of all."""
    today = today_in(entry.schedule.zone, tx.now)
    skipped = [day for day in entry.schedule.skip if day >= today]
    named = parse_dates(days, today) if days.strip() else skipped
    if not (back := [day for day in skipped if day in named]):
        raise Refusal(f"`{entry.name}` skips {f'only {spoken_dates(skipped)}' if skipped else 'no days'}.")
    schedule = entry.schedule.with_skip(day for day in skipped if day not in back)
    return _reschedule(tx, entry, schedule, entry.row.paused), back


def remove(tx: Transaction, entry: StoredStandup) -> None:
    """Delete a standup, and stop any of its runs that still waits for updates. Its record stays."""
    for slot in schedules.history(tx.db, entry.row.number, MOST_OPEN):
        if slot.run_id and (state := tx.load(slot.run_id)).collecting and not state.stop:
            tx.append(state, StopRequested(reason="Its standup was removed."))
    schedules.keep_runs(tx.db, entry.row.number)
    schedules.remove(tx.db, entry.row.number)


def unseat(tx: Transaction, config: Config, gone: Persona) -> list[StoredStandup]:
    """Take a persona that was just removed out of the standups that name it, and return those."""
    left, changed = team_settings.personas(tx, config), []
    for entry in every(tx):
        flags = dict(entry.plan.flags)
        # One that was broken before is not this removal's doing.
        if team_settings.usable(flags, left) == team_settings.usable(flags, {**left, gone.id: gone}):
            continue
        if "panelists" in flags:
            seats = split_list(flags["panelists"])
            flags["panelists"] = join_list([s for s in seats if s.lower().lstrip("@") != gone.id])
        plan = entry.plan.model_copy(update={"flags": team_settings.usable(flags, left)})
        try:
            _checked(tx, config, plan, entry.row.channel)
        except Refusal:
            plan = plan.model_copy(update={"flags": team_settings.usable(entry.plan.flags, left)})
        schedules.change(tx.db, entry.row.number, data=plan.model_dump_json())
        changed.append(entry)
    return changed


def check_owner(entry: StoredStandup, by: Person) -> None:
    """Refuse anyone but the standup's owner or an admin."""
    if not (by.admin or by.id == entry.row.owner):
        who = f"<@{entry.row.owner}> or an admin" if entry.row.owner else "an admin"
        raise Refusal(
            f"Only {who} can change or remove `{entry.name}`. Anyone here can pause, skip or run it."
        )


def request(entry: StoredStandup) -> Request:
    # A standup that asks for its debate to be shown gets it, in a quiet channel too.
    cleared = (*NOT_IN_STANDUPS, *["quiet"] * entry.plan.show_debate)
    return Request(entry.plan.question, entry.plan.flags, channel=entry.row.channel, cleared=cleared)


def _owner(given: str) -> str:
    if not (owner := slack_id(unquote(given))) or owner.startswith("B"):
        raise BadField(
            "owner", "The owner is a person, picked from Slack's list or given as an id like `U012AB3CD`."
        )
    return owner


def _checked(snapshot: Snapshot, config: Config, plan: StandupPlan, channel: str) -> StandupPlan:
    starts.resolve(
        snapshot, Request(plan.question, plan.flags, channel=channel, cleared=NOT_IN_STANDUPS), config
    )
    return plan


def _check_free(snapshot: Snapshot, name: str, channel: str, but: int | None = None) -> None:
    rows = schedules.every(snapshot.db, KIND, name=name, channels=_spellings(snapshot, channel))
    if any(row.number != but for row in rows):
        raise BadField("name", f"That channel has a standup called `{name}`. Edit it, or pick another name.")


def _reschedule(
    tx: Transaction, entry: StoredStandup, schedule: Schedule, paused: str | None
) -> StoredStandup:
    _withdraw_early_runs(tx, entry, schedule, paused)
    reschedule(tx, entry.row, schedule, paused)
    return StoredStandup.of(schedules.get(tx.db, entry.row.number))


def _withdraw_early_runs(
    tx: Transaction, entry: StoredStandup, schedule: Schedule, paused: str | None
) -> None:
    """Stop a local standup's run whose time lies ahead, so that a change applies to it.

    One that has begun to ask people goes on, unless its time is no longer to come at all.
    """
    for slot in schedules.history(tx.db, entry.row.number, MOST_OPEN) if entry.schedule.local else ():
        if slot.run_id and slot.slot and slot.slot > tx.now and not (state := tx.load(slot.run_id)).end:
            is_off = paused or schedule.next_after(slot.slot - 1) != slot.slot
            if is_off or not has_begun(state):
                tx.append(state, Ended(type="cancelled", error="Its standup was changed before its time."))
                schedules.forget(tx.db, slot.number)


def has_begun(state: State) -> bool:
    """Tell whether a standup's run has asked anyone yet."""
    is_early = state.spec.standup and state.spec.standup.local_time
    return not is_early or bool(state.gathering and state.gathering.asked)


def _spellings(snapshot: Snapshot, channel: str | None) -> Collection[str] | None:
    """Return a channel's id and name. A standup from the command line has the name until it first runs."""
    return {channel, *team_settings.identify(snapshot, channel)} if channel else None
