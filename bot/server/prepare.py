"""Looks up in Slack what a run needs before its first turn."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from bot.clock import Clock
from bot.debates import team_settings
from bot.discussion import events as e
from bot.discussion.spec import Person, Place, Standup
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.retry import backoff, retry_unavailable
from bot.server.recall import recall
from bot.slack.errors import AppMisconfigured, Refused, Unclear, explain
from bot.slack.pacing import Priority, priority
from bot.slack.workspace import Workspace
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
    """Store a channel's name beside its id, for the command line."""
    db, key = runtime.log.db, place.channel
    if place.name != await db.read(lambda db: preferences.get(db, "channel", key)):
        await db.write(lambda db: preferences.put(db, "channel", key, place.name, "", runtime.clock.now()))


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
    # Side by side, these share one look-up of the channel's members.
    zone, precedents, participants = await asyncio.gather(
        _decider_zone(workspace, state.spec.deciding_user, place),
        recall(db, workspace, state, place),
        _load_participants(workspace, state.spec.standup, place),
    )
    background = partial(
        team_settings.background, config=runtime.config, channel=place.channel, name=place.name
    )
    away = (
        await runtime.log.read(lambda snapshot: schedules.away_at(snapshot.db, snapshot.now))
        if participants
        else set()
    )
    return e.Located(
        place=place,
        precedents=precedents,
        zone=zone,
        text=await runtime.log.read(background),
        roll=participants,
        away=tuple(person.id for person in participants if person.id in away),
    )


async def _decider_zone(workspace: Workspace, decider: str | None, place: Place) -> str | None:
    if decider is None:
        return None
    await check_decider(workspace, decider, place)
    return (await workspace.people.named(decider)).zone


async def _load_participants(
    workspace: Workspace, standup: Standup | None, place: Place
) -> tuple[Person, ...]:
    """List who is expected at a standup: groups expanded, less non-members and the deactivated."""
    if not (standup and standup.participants and standup.collect):
        return ()
    present, named = await asyncio.gather(
        workspace.channels.members(place.channel), _named(workspace, standup)
    )
    people = await workspace.people.several([user for user in named if user in present])
    return tuple(person for person in people if person.kind == "person" and not person.deactivated)


async def _named(workspace: Workspace, standup: Standup) -> dict[str, None]:
    named: dict[str, None] = {}
    for participant in standup.participants:
        members = (
            await workspace.people.in_group(participant) if participant.startswith("S") else [participant]
        )
        if members is None:
            logger.warning(
                "The group %s is left out of a standup, since Slack does not list it.", participant
            )
        named |= dict.fromkeys(members or ())
    return named
