"""Opening a standup when its time comes, and noting how it ended."""

import logging
from dataclasses import replace
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from bot.config.config import Config
from bot.discussion.errors import Refusal
from bot.discussion.spec import Recap, Standup
from bot.discussion.state import State
from bot.runtime import starts
from bot.runtime.change import Change
from bot.runtime.log import Log
from bot.runtime.server import Server
from bot.runtime.slots import fire_due
from bot.runtime.view import View
from bot.standups import book
from bot.standups.book import KIND, Entry
from storage import schedules
from storage.schedules import ScheduleRow

logger = logging.getLogger(__name__)


def attend(server: Server) -> None:
    runtime = server.runtime
    due = partial(fire_due, runtime.log, KIND, partial(fire, runtime.config), runtime.clock.now)
    server.add_chore(due, lambda change: change.rescheduled)
    server.add_chore(
        partial(settle, runtime.log),
        lambda change: any(s.end and s.spec.standup for s in change.touched.values()),
    )


def fire(config: Config, change: Change, row: ScheduleRow, missed: list[float], slot: float | None) -> None:
    entry = Entry.of(row)
    if missed:
        last = f"{datetime.fromtimestamp(missed[-1], ZoneInfo(entry.schedule.zone)):%a %d %b at %H:%M}"
        which = f"its run on {last}" if len(missed) == 1 else f"{len(missed)} runs, the last on {last},"
        _tell_owner(change, entry, f"missed {which} because Moot was not running.")
    if slot is None:
        return
    try:
        _open(change, config, entry, slot)
    except Refusal as refusal:
        schedules.record(change.db, row.number, slot, change.now, "failed", detail=str(refusal))
        _tell_owner(change, entry, f"could not start. {refusal}")


def run_now(change: Change, config: Config, entry: Entry) -> State:
    """Outside its schedule, which is left as it is."""
    for slot in schedules.history(change.db, entry.row.number, 1):
        if slot.run_id and change.load(slot.run_id).collecting:
            raise Refusal(
                f"`{entry.name}` is collecting updates now. Reply in its thread, or close it there."
            )
    return _open(change, config, entry, None)


async def settle(log: Log) -> None:
    if await log.db.read(partial(schedules.finished, kind=KIND)):
        await log.change(_settle)


def _open(change: Change, config: Config, entry: Entry, slot: float | None) -> State:
    plan, request = entry.plan, book.request(entry)
    standup = Standup(
        name=entry.name, last=_recap(change, entry), **plan.model_dump(exclude={"question", "flags"})
    )
    spec = starts.resolve(change, request, config).model_copy(update={"standup": standup})
    state = starts.create(change, replace(request, context=_background(standup)), spec, config, None)
    schedules.record(change.db, entry.row.number, slot, change.now, "running", run_id=state.id)
    return state


def _recap(view: View, entry: Entry) -> Recap | None:
    thread = view.thread(found) if (found := schedules.last_decided(view.db, entry.row.number)) else None
    if not (thread and (run := thread.current) and run.ruling and run.place):
        return None
    # What was decided in one channel stays there when a standup moves.
    if entry.row.channel not in (run.place.channel, run.place.name):
        return None
    people = [person for past in thread.runs for person in past.people.values()]
    names, verdict = {person.id: person.name for person in people}, run.ruling.verdict
    return Recap(
        decision=verdict.decision,
        why=verdict.recommendation or verdict.reasoning,
        by=run.ruling.by.name if run.ruling.by else None,
        link=run.link,
        steps=tuple((step.text, names.get(step.owner or "")) for step in run.ruling.steps if not step.done),
    )


def _background(standup: Standup) -> str:
    lines = []
    if standup.collect:
        lines.append(f"This is a standup. The replies are people's updates. {' '.join(standup.prompts)}")
    if last := standup.last:
        lines.append(f"The last standup's decision: {last.decision}. {last.why}")
        lines += [f"Still open: {text}" + (f" ({owner})" if owner else "") for text, owner in last.steps]
    return "\n".join(lines)


def _settle(change: Change) -> None:
    for slot in schedules.finished(change.db, KIND):
        state, entry = change.load(slot.run_id), Entry.of(schedules.get(change.db, slot.schedule))
        assert state.end
        schedules.settle(change.db, slot.number, state.end.type, state.end.error)
        if entry.row.channel != state.origin.channel:
            continue
        if state.place and entry.row.channel != state.place.channel:
            # An id survives the channel being renamed.
            schedules.change(change.db, slot.schedule, channel=state.place.channel)
        if state.end.channel_lost and not entry.row.paused:
            book.pause(change, entry, state.end.error or "Its channel is gone.")
            again = f"Then type `/moot standup resume {entry.name}` there."
            _tell_owner(change, entry, f"is paused. {state.end.error} {again}")
        elif state.end.error and not state.started:
            _tell_owner(change, entry, f"could not start. {state.end.error}")


def _tell_owner(change: Change, entry: Entry, news: str) -> None:
    logger.warning("The standup %s %s", entry.name, news)
    if entry.row.owner:
        change.tell(entry.row.owner, None, f"Your standup `{entry.name}` {news}")
