"""Keeping standups. Each function is part of one transaction."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime

from bot.calendar.days import parse_dates
from bot.calendar.schedule import Schedule
from bot.config.config import Config
from bot.discussion.errors import BadField, Refusal
from bot.discussion.flags import unquote
from bot.discussion.spec import Person
from bot.discussion.typos import nearest
from bot.runtime import starts, team
from bot.runtime.change import Change
from bot.runtime.slots import reschedule
from bot.runtime.starts import Request
from bot.runtime.view import View
from bot.standups.plan import Plan, check_name, revised_plan, revised_schedule, today_in
from storage import schedules
from storage.schedules import ScheduleRow

KIND = "standup"
BY_HAND = "It was paused by hand."


@dataclass(frozen=True)
class Entry:
    row: ScheduleRow
    plan: Plan
    schedule: Schedule

    @classmethod
    def of(cls, row: ScheduleRow) -> "Entry":
        return cls(row, Plan.model_validate_json(row.data), Schedule.model_validate_json(row.schedule))

    @property
    def name(self) -> str:
        return str(self.row.name)

    def upcoming(self, now: float, count: int = 3) -> list[datetime]:
        return self.schedule.upcoming(max(self.row.next_at, now), count) if self.row.next_at else []


def every(view: View, channel: str | None = None) -> list[Entry]:
    return [Entry.of(row) for row in schedules.every(view.db, KIND, channels=_spellings(view, channel))]


def find(view: View, name: str, channel: str | None = None) -> Entry:
    """The name may be left out where a channel has one standup."""
    name, channels = " ".join(unquote(name).lower().split()), _spellings(view, channel)
    rows = schedules.every(view.db, KIND, name=name or None, channels=channels)
    if len(rows) == 1:
        return Entry.of(rows[0])
    if rows and name:
        where = ", ".join(row.channel for row in rows[:10])
        raise Refusal(f"Several channels have a standup called `{name}`: {where}. Pick one with `--channel`.")
    known = [row.name for row in schedules.every(view.db, KIND, channels=channels)]
    here = " in this channel" if channel else ""
    if not known:
        raise Refusal(f"There are no standups{here}. `standup add` sets one up.")
    missing = (
        f"There is no standup called `{name[:40]}`{here}.{nearest(name, known)}" if name else "Say which."
    )
    raise Refusal(f"{missing} The standups are: {', '.join(known[:20])}.")


def add(change: Change, config: Config, given: Mapping[str, str], channel: str, owner: str | None) -> Entry:
    channel = team.identify(change, channel)[0].strip().lstrip("#")
    if not channel:
        raise BadField("channel", "Say where it runs, such as `--channel general`.")
    name, schedule = check_name(given.get("name", "")), revised_schedule(None, given, change.now)
    plan = _checked(change, config, revised_plan(Plan(), given), channel)
    _check_free(change, name, channel)
    if (next_at := schedule.next_after(change.now)) is None:
        raise BadField("when", 'That never comes. Try something like `--when "weekdays 9:30"`.')
    fields = {"data": plan.model_dump_json(), "schedule": schedule.model_dump_json(), "next_at": next_at}
    change.rescheduled = True
    return Entry.of(schedules.add(change.db, kind=KIND, name=name, channel=channel, owner=owner, **fields))


def edit(change: Change, config: Config, entry: Entry, given: Mapping[str, str]) -> Entry:
    """`move-to` names another channel."""
    if not given:
        raise Refusal('Say what to change, such as `--when "weekdays 10:00"`.')
    name = check_name(given.get("name", entry.name))
    channel = team.identify(change, given.get("move-to") or entry.row.channel)[0].strip().lstrip("#")
    if (name, channel) != (entry.name, entry.row.channel):
        _check_free(change, name, channel, but=entry.row.number)
    plan = _checked(change, config, revised_plan(entry.plan, given), channel)
    schedules.change(change.db, entry.row.number, name=name, channel=channel, data=plan.model_dump_json())
    return _retime(change, entry, revised_schedule(entry.schedule, given, change.now), entry.row.paused)


def pause(change: Change, entry: Entry, why: str = BY_HAND) -> Entry:
    return _retime(change, entry, entry.schedule, why)


def resume(change: Change, entry: Entry) -> Entry:
    return _retime(change, entry, entry.schedule, None)


def skip(change: Change, entry: Entry, days: str = "") -> tuple[Entry, list[date]]:
    """With no days given, the day of the next run."""
    today = today_in(entry.schedule.zone, change.now)
    skipped = (
        parse_dates(days, today) if days.strip() else [run.date() for run in entry.upcoming(change.now, 1)]
    )
    if not skipped:
        raise Refusal(f"`{entry.name}` is paused, so it has no next run to skip.")
    schedule = entry.schedule.with_skip(day for day in (*entry.schedule.skip, *skipped) if day >= today)
    return _retime(change, entry, schedule, entry.row.paused), skipped


def remove(change: Change, entry: Entry) -> None:
    """Its runs and decisions stay."""
    schedules.remove(change.db, entry.row.number)


def check_owner(entry: Entry, by: Person) -> None:
    if not (by.admin or by.id == entry.row.owner):
        who = f"<@{entry.row.owner}> or an admin" if entry.row.owner else "an admin"
        raise Refusal(
            f"Only {who} can change or remove `{entry.name}`. Anyone here can pause, skip or run it."
        )


def request(entry: Entry) -> Request:
    return Request(entry.plan.question, entry.plan.flags, channel=entry.row.channel)


def _checked(view: View, config: Config, plan: Plan, channel: str) -> Plan:
    starts.resolve(view, Request(plan.question, plan.flags, channel=channel), config)
    return plan


def _check_free(view: View, name: str, channel: str, but: int | None = None) -> None:
    rows = schedules.every(view.db, KIND, name=name, channels=_spellings(view, channel))
    if any(row.number != but for row in rows):
        raise BadField("name", f"That channel has a standup called `{name}`. Edit it, or pick another name.")


def _retime(change: Change, entry: Entry, schedule: Schedule, paused: str | None) -> Entry:
    reschedule(change, entry.row, schedule, paused)
    return Entry.of(schedules.get(change.db, entry.row.number))


def _spellings(view: View, channel: str | None) -> Collection[str] | None:
    """One that was added on the command line goes by its channel's name until it first runs."""
    return {channel, *team.identify(view, channel)} if channel else None
