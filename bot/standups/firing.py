"""Opens a standup when its time comes, and records how it ended."""

import logging
from dataclasses import replace
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from bot.blockers import open_blockers
from bot.config.config import Config
from bot.debates import starts
from bot.discussion.spec import Recap, Standup
from bot.discussion.state import State
from bot.engine.scheduler import fire_due
from bot.errors import Refusal
from bot.eventlog.log import EventLog
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.server.server import Server
from bot.standups import registry
from bot.standups.registry import KIND, StoredStandup
from storage import schedules
from storage.schedules import ScheduleRow

logger = logging.getLogger(__name__)


def register(server: Server) -> None:
    """Add to a server the jobs that open standups and record their outcomes."""
    runtime = server.runtime
    due = partial(fire_due, runtime.log, KIND, partial(fire, runtime.config), runtime.clock.now)
    server.add_job(due, lambda tx: tx.rescheduled)
    server.add_job(
        partial(record_outcomes, runtime.log),
        lambda tx: any(s.end and s.spec.standup for s in tx.touched.values()),
    )


def fire(config: Config, tx: Transaction, row: ScheduleRow, missed: list[float], slot: float | None) -> None:
    """Open the standup that is due at `slot`, and tell its owner of runs that were missed."""
    entry = StoredStandup.of(row)
    if missed:
        last = f"{datetime.fromtimestamp(missed[-1], ZoneInfo(entry.schedule.zone)):%a %d %b at %H:%M}"
        which = f"its run on {last}" if len(missed) == 1 else f"{len(missed)} runs, the last on {last},"
        _tell_owner(tx, entry, f"missed {which} because Moot was not running.")
    if slot is None:
        return
    try:
        _open(tx, config, entry, slot)
    except Refusal as refusal:
        schedules.record(tx.db, row.number, slot, tx.now, "failed", detail=str(refusal))
        _tell_owner(tx, entry, f"could not start. {refusal}")


def run_now(tx: Transaction, config: Config, entry: StoredStandup) -> State:
    """Open a standup at once, leaving its schedule as it is."""
    for slot in schedules.history(tx.db, entry.row.number, 2 if entry.plan.local else 1):
        if slot.run_id and (state := tx.load(slot.run_id)).collecting and registry.has_begun(state):
            fix = "Reply in its thread, or close it there."
            if state.collects_in_private:
                fix = "Its digest comes when that ends. `/moot list` shows it, and `/moot cancel` stops it."
            raise Refusal(f"`{entry.name}` is collecting updates now. {fix}")
    return _open(tx, config, entry, None)


async def record_outcomes(log: EventLog) -> None:
    """Record how finished standups ended, and pause those whose channel is gone."""
    if await log.db.read(partial(schedules.finished, kind=KIND)):
        await log.write(_record_outcomes)


def _open(tx: Transaction, config: Config, entry: StoredStandup, slot: float | None) -> State:
    plan, request = entry.plan, registry.request(entry)
    # One that is opened by hand asks everyone at once.
    wall = datetime.fromtimestamp(slot, ZoneInfo(entry.schedule.zone)) if slot and plan.local else None
    standup = Standup(
        name=entry.name,
        last=_recap(tx, entry),
        dm=plan.dm or plan.local,
        local_time=wall.replace(tzinfo=None).isoformat() if wall else None,
        **plan.model_dump(exclude={"question", "flags", "dm", "local"}),
    )
    spec = starts.resolve(tx, request, config).model_copy(update={"standup": standup})
    state = starts.create(tx, replace(request, context=_background(standup)), spec, config, None)
    before = schedules.last_run(tx.db, entry.row.number)
    schedules.record(tx.db, entry.row.number, slot, tx.now, "running", run_id=state.id)
    if before:
        open_blockers.pass_on(tx, tx.load(before))
    return state


def _recap(snapshot: Snapshot, entry: StoredStandup) -> Recap | None:
    found = None if entry.plan.digest_only else schedules.last_decided(snapshot.db, entry.row.number)
    thread = snapshot.thread(found) if found else None
    if not (
        thread
        and (run := thread.about(thread.runs[0]).current)
        and (ruling := run.current_verdict)
        and run.place
    ):
        return None
    # What was decided in one channel stays there when a standup moves.
    if entry.row.channel not in (run.place.channel, run.place.name):
        return None
    people = [person for past in thread.runs for person in past.people.values()]
    names, verdict = {person.id: person.name for person in people}, ruling.verdict
    return Recap(
        decision=verdict.decision,
        why=verdict.recommendation or verdict.reasoning,
        by=ruling.by.name if ruling.by else None,
        link=run.link,
        steps=tuple((step.text, names.get(step.owner or "")) for step in ruling.steps if not step.done),
    )


def _background(standup: Standup) -> str:
    if (last := standup.last) is None:
        return ""
    steps = (f"Still open: {text}" + (f" ({owner})" if owner else "") for text, owner in last.steps)
    return "\n".join([f"The last standup's decision: {last.decision}. {last.why}", *steps])


def _record_outcomes(tx: Transaction) -> None:
    for slot in schedules.finished(tx.db, KIND):
        state, entry = tx.load(slot.run_id), StoredStandup.of(schedules.get(tx.db, slot.schedule))
        assert state.end
        schedules.settle(tx.db, slot.number, state.end.type, state.end.error)
        if entry.row.channel != state.origin.channel:
            continue
        if state.place and entry.row.channel != state.place.channel:
            # An id survives the channel being renamed.
            schedules.change(tx.db, slot.schedule, channel=state.place.channel)
        if state.end.channel_lost and not entry.row.paused:
            registry.pause(tx, entry, state.end.error or "Its channel is gone.")
            again = f"Then type `/moot standup resume {entry.name}` there."
            _tell_owner(tx, entry, f"is paused. {state.end.error} {again}")
        elif state.end.error and not state.started:
            _tell_owner(tx, entry, f"could not start. {state.end.error}")


def _tell_owner(tx: Transaction, entry: StoredStandup, news: str) -> None:
    logger.warning("The standup %s %s", entry.name, news)
    if entry.row.owner:
        tx.notify_user(entry.row.owner, None, f"Your standup `{entry.name}` {news}")
