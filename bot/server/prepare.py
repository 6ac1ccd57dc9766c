"""Looks up in Slack what a run needs before its first turn."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from bot.clock import Clock
from bot.decisions.recall import recall
from bot.discussion import events as e
from bot.discussion.request import check_crowd
from bot.discussion.spec import MAX_PEOPLE, MIN_ANONYMOUS, Person, Place, Spec
from bot.discussion.state import State
from bot.discussion.windows import local_time
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.retry import backoff, retry_unavailable
from bot.slack.errors import AppMisconfigured, Refused, Unclear, explain
from bot.slack.pacing import Priority, priority
from bot.slack.workspace import Workspace
from bot.team import team_settings
from storage import preferences, schedules

logger = logging.getLogger(__name__)

T = TypeVar("T")

ATTEMPTS = 6


async def prepare_run(runtime: Runtime, workspace: Workspace, state: State) -> e.Located | e.Ended:
    """Look up a run's channel, decider, precedents and participants. Return the event to store."""
    try:
        with priority(Priority.PERSON if state.origin.starter else Priority.BULK):
            return await retry_slack(runtime.clock, state.id, partial(_prepare, runtime, workspace, state))
    except (Refusal, Unclear) as error:
        return e.Ended(type="failed", error=str(error))


async def retry_slack(clock: Clock, run_id: str, look_up: Callable[[], Awaitable[T]]) -> T:
    """Repeat a look-up while Slack gives no answer. Raises Refusal or Unclear, worded for a person."""
    for attempt in range(ATTEMPTS):
        try:
            return await retry_unavailable(clock, look_up)
        except Refused as refused:
            raise Refusal(explain(refused)) from None
        except Unclear as error:
            logger.warning("Run %s waits for Slack. %s", run_id, error)
            await clock.sleep(backoff(attempt))
    raise Unclear("Slack is not answering. Try again in a few minutes.")


async def store_channel_name(runtime: Runtime, place: Place) -> None:
    """Store a channel's name, and whether it is public, for the command line."""
    db, key = runtime.log.db, place.channel
    if place.public != bool(await db.read(lambda db: preferences.get(db, "public", key))):
        await db.write(lambda db: preferences.switch(db, "public", key, place.public))
    if place.name != await db.read(lambda db: preferences.get(db, "channel", key)):
        await db.write(lambda db: preferences.put(db, "channel", key, place.name, "", runtime.clock.now()))


async def store_private(runtime: Runtime, channel: str) -> None:
    """Note that a channel is no longer public."""
    await runtime.log.db.write(lambda db: preferences.remove(db, "public", channel))


async def check_decider(workspace: Workspace, decider: str, place: Place) -> None:
    """Refuse a decider who could not read the debate."""
    if decider == workspace.api.me.user:
        raise Refusal("I can't be the decider. Leave `--decider` out to have the judge rule.")
    if decider not in await workspace.channels.members(place.channel):
        raise Refusal(
            f"<@{decider}> is not in this channel, and could not read the debate. "
            "Invite them, or name another decider."
        )


async def _prepare(runtime: Runtime, workspace: Workspace, state: State) -> e.Located | e.Ended:
    channel, db = state.origin.channel, runtime.log.db
    assert channel
    # Nobody has just asked the bot to rejoin a standup's channel that it was removed from.
    was_in = state.spec.standup and await db.read(lambda db: preferences.get(db, "channel", channel))
    try:
        place = await workspace.channels.enter(channel, join=not was_in)
    except Refusal as refusal:
        return e.Ended(
            type="failed", error=str(refusal), channel_lost=not isinstance(refusal, AppMisconfigured)
        )
    await store_channel_name(runtime, place)
    await _check_briefings(runtime, state.spec, place)
    # Side by side, these share one look-up of the channel's members.
    zone, precedents, participants = await asyncio.gather(
        _decider_zone(workspace, state.spec.deciding_user, place),
        recall(runtime, workspace, state, place),
        _load_participants(workspace, state.spec, place),
    )
    background = partial(
        team_settings.background, config=runtime.config, channel=place.channel, name=place.name
    )
    away = await runtime.log.read(partial(_away, state.spec, participants)) if participants else ()
    if state.spec.anonymous:
        await _check_crowd(workspace, place, len(participants) - len(away) if state.spec.ask else None)
    return e.Located(
        place=place,
        precedents=precedents,
        zone=zone,
        text=await runtime.log.read(background),
        roll=participants,
        away=away,
    )


async def _check_briefings(runtime: Runtime, spec: Spec, place: Place) -> None:
    """Briefings were chosen by the channel that last had this name, and another may have taken it since."""
    for persona in (*spec.panelists, spec.judge):
        if persona.briefing and (was := persona.briefing_channel) and was != place.channel:
            await runtime.log.db.write(partial(preferences.remove, kind="channel", name=was))
            raise Refusal(
                f"#{place.name} is no longer the channel that had that name. Start the debate again."
            )


async def _decider_zone(workspace: Workspace, decider: str | None, place: Place) -> str | None:
    if decider is None:
        return None
    await check_decider(workspace, decider, place)
    return (await workspace.people.named(decider)).zone


async def _load_participants(workspace: Workspace, spec: Spec, place: Place) -> tuple[Person, ...]:
    """List whom a standup expects or a debate asks: groups expanded, less non-members and the deactivated."""
    given = (spec.standup.participants if spec.standup.collect else ()) if spec.standup else spec.ask
    if not given:
        return ()
    present, named = await asyncio.gather(workspace.channels.members(place.channel), _named(workspace, given))
    # Someone who is asked by name need not be a member, if they could read the thread.
    for user in (user for user in spec.ask if user in named and user not in present):
        if not await workspace.may_read(user, place.channel):
            raise Refusal(f"<@{user}> cannot read this channel. Invite them, or leave them out of `--ask`.")
    people = await workspace.people.several([user for user in named if user in present or user in spec.ask])
    found = tuple(person for person in people if person.kind == "person" and not person.deactivated)
    if spec.ask and not 0 < len(found) <= MAX_PEOPLE:
        raise Refusal(
            f"`--ask` takes 1 to {MAX_PEOPLE} people from this channel, and that names {len(found)}."
        )
    return found


async def _named(workspace: Workspace, given: Sequence[str]) -> dict[str, None]:
    named: dict[str, None] = {}
    for one in given:
        members = await workspace.people.in_group(one) if one.startswith("S") else [one]
        if members is None:
            logger.warning("The group %s is left out, since Slack does not list it.", one)
        named |= dict.fromkeys(members or ())
    return named


def _away(spec: Spec, people: Sequence[Person], snapshot: Snapshot) -> tuple[str, ...]:
    """List those who are away at the time when they would be asked."""
    wall = spec.standup and spec.standup.local_time
    times = {person.id: local_time(wall, person.zone) if wall else snapshot.now for person in people}
    away = {at: schedules.away_at(snapshot.db, at) for at in set(times.values())}
    return tuple(user for user, at in times.items() if user in away[at])


async def _check_crowd(workspace: Workspace, place: Place, asked: int | None) -> None:
    """Count those who are asked, or else those in the channel who could vote."""
    if asked is None:
        members = sorted(await workspace.channels.members(place.channel))[: 4 * MIN_ANONYMOUS]
        asked = sum(person.kind == "person" for person in await workspace.people.several(members))
    check_crowd(asked)
