"""Gives a recap to whoever asks, and posts a channel's own when its time comes."""

import asyncio
import json
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from bot.calendar.days import find_zone
from bot.calendar.schedule import Schedule, make_schedule
from bot.decisions import recap, recap_words
from bot.decisions.entries import FixedView
from bot.decisions.recap import Period, Recap
from bot.discussion.spec import Person
from bot.discussion.windows import zone
from bot.engine.runtime import Runtime
from bot.engine.scheduler import fire_due, reschedule
from bot.errors import Refusal
from bot.eventlog.inbox import InboxItem
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.runs.visible_runs import read_visible
from bot.server import recap_posts
from bot.slack.errors import AppMisconfigured
from bot.slack.pacing import Priority, priority
from bot.slack.render.blocks import Draft
from bot.slack.workspace import Workspace
from storage import schedules
from storage.schedules import ScheduleRow, SlotRow

KIND = "recap"
AT_ONCE = 4
_HINT = "`/moot recap every friday 16:00` posts one to the channel."


class Recaps:
    """Answers `/moot recap`, and is the leader's job that posts scheduled recaps."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._runtime, self._log, self._workspace = runtime, runtime.log, workspace

    async def answer(self, item: InboxItem) -> Draft:
        """Answer `/moot recap`. The item's text is the period."""
        where = zone((await self._workspace.people.named(item.where.user)).zone)
        since = recap.parse_start(item.text, self._runtime.clock.now(), where)
        return await self.for_person(item.where.user, str(item.where.channel), since)

    async def for_person(self, user: str, channel: str, since: float) -> Draft:
        """Draw a channel's recap for one person. In a direct message, it covers all that they may read."""
        where, is_direct = zone((await self._workspace.people.named(user)).zone), channel.startswith("D")
        read = partial(read_visible, self._log, self._workspace, user)
        found = await recap.recap_for(self._runtime, read, Period(since, "" if is_direct else channel, where))
        scheduled = await self._log.read(partial(of_channel, channel=channel))
        return recap_words.in_slack(
            found, where, names_channels=is_direct, hint="" if scheduled or is_direct else _HINT
        )

    async def post_due(self) -> float | None:
        """Claim the slots that are due, post each one's recap, and return when the next is.

        A slot stays running until the commit that queues its post, so a crash neither loses nor doubles one.
        """
        next_at = await fire_due(self._log, KIND, _claim, self._runtime.clock.now)
        while slots := await self._log.db.read(partial(schedules.running, kind=KIND)):
            with priority(Priority.BULK):
                outcomes = await asyncio.gather(*map(self._post, slots[:AT_ONCE]), return_exceptions=True)
            for error in filter(None, outcomes):
                raise error
        return next_at

    async def _post(self, slot: SlotRow) -> None:
        try:
            await self._workspace.channels.enter(slot.channel, join=False)
        except Refusal as refusal:
            return await self._log.write(partial(_give_up, slot, refusal))
        where, now = Schedule.model_validate_json(slot.rule).zone, self._runtime.clock.now()
        since = max(json.loads(slot.data).get("covered", now - recap.USUAL_SECONDS), now - recap.MOST_SECONDS)
        made = await recap.compose(
            self._runtime,
            lambda query: self._log.read(lambda snapshot: query(FixedView(snapshot, [slot.channel]))),
            Period(since, slot.channel, ZoneInfo(where)),
        )
        return await self._log.write(partial(_finish, slot, made, where))


def of_channel(snapshot: Snapshot, channel: str) -> ScheduleRow | None:
    return next(iter(schedules.every(snapshot.db, KIND, channels=[channel])), None)


def schedule(tx: Transaction, channel: str, by: Person, when: str, tz: str) -> str:
    """Give a channel its one scheduled recap, in place of any that it had. Return what to tell the person."""
    rule = make_schedule(when, tz, start=datetime.fromtimestamp(tx.now, ZoneInfo(find_zone(tz))).date())
    days = [at.date() for at in rule.upcoming(tx.now + 1, 3)]
    if not days or len(set(days)) < len(days):
        raise Refusal("A recap comes at most once a day, such as `/moot recap every friday 16:00`.")
    fields = {"data": "{}", "schedule": rule.model_dump_json(), "owner": by.id}
    row = of_channel(tx, channel) or schedules.add(tx.db, kind=KIND, name=KIND, channel=channel, **fields)
    _tell_owner(tx, row, by, "changed the time of the recap that you had set up")
    schedules.change(tx.db, row.number, owner=by.id)
    reschedule(tx, row, rule, None)
    first = rule.upcoming(tx.now + 1, 1)[0]
    return (
        f"I will post a recap here {rule.describe()}, unless there is nothing to tell. "
        f"The next is on {first:%a} {first.day} {first:%b, %H:%M}. `/moot recap off` ends that."
    )


def turn_off(tx: Transaction, channel: str, by: Person) -> str:
    """End a channel's scheduled recap. Return what to tell the person."""
    if (row := of_channel(tx, channel)) is None:
        return "This channel has no scheduled recap."
    _tell_owner(tx, row, by, "turned off the recap that you had set up")
    schedules.remove(tx.db, row.number)
    return "I will post no more recaps here. `/moot recap` still gives you one."


def _tell_owner(tx: Transaction, row: ScheduleRow, by: Person, news: str) -> None:
    if row.owner != by.id:
        tx.notify_user(row.owner, None, f"<@{by.id}> {news}.")


def _claim(tx: Transaction, row: ScheduleRow, missed: list[float], slot: float | None) -> None:
    """A recap is still worth having late, so after any downtime there is one, which covers the gap."""
    if all(one.schedule != row.number for one in schedules.running(tx.db, KIND)):
        schedules.record(tx.db, row.number, slot, tx.now, "running")


def _is_running(tx: Transaction, slot: SlotRow) -> bool:
    """It may have been turned off meanwhile, or posted by another server."""
    return any((one.number, one.at) == (slot.number, slot.at) for one in schedules.running(tx.db, KIND))


def _finish(slot: SlotRow, made: Recap, where: str, tx: Transaction) -> None:
    if not _is_running(tx, slot):
        return None
    if recap.is_empty(recap.report(made, FixedView(tx, [slot.channel]))):
        return schedules.settle(tx.db, slot.number, "no-op", None)
    schedules.settle(tx.db, slot.number, "completed", None)
    schedules.change(tx.db, slot.schedule, data=json.dumps({"covered": made.until}))
    return recap_posts.queue(tx, slot.channel, made, where, slot.owner)


def _give_up(slot: SlotRow, refusal: Refusal, tx: Transaction) -> None:
    if not _is_running(tx, slot):
        return None
    if isinstance(refusal, AppMisconfigured):
        schedules.settle(tx.db, slot.number, "failed", str(refusal))
        return tx.notify_user(slot.owner, None, f"I could not post your recap. {refusal}")
    schedules.remove(tx.db, slot.schedule)
    again = "Then type `/moot recap every WHEN` there."
    return tx.notify_user(slot.owner, None, f"Your recap is off. {refusal} {again}")
