"""Looks up in Slack what a run needs before its first turn."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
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
from bot.slack.errors import OPERATOR_CAN_FIX, AppMisconfigured, Refused, Unclear, explain
from bot.slack.workspace import Workspace
from storage import preferences, schedules

logger = logging.getLogger(__name__)

T = TypeVar("T")

ATTEMPTS = 6


async def prepare_run(runtime: Runtime, workspace: Workspace, state: State) -> e.Located | e.Ended:
    """Look up a run's channel, decider, precedents and participants. Return the event to store."""
    try:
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


async def _check_still_in(runtime: Runtime, workspace: Workspace, channel: str) -> None:
    """Refuse a channel that the bot was removed from: nobody has just asked it to rejoin."""
    if name := await runtime.log.db.read(lambda db: preferences.get(db, "channel", channel)):
        with suppress(Refused):
            info = (await workspace.api.call("conversations.info", channel=channel))["channel"]
            if not (info.get("is_member", True) or info.get("is_archived")):
                raise Refusal(f"I was removed from #{name}. Type `/invite @Moot` there.")


async def _prepare(runtime: Runtime, workspace: Workspace, state: State) -> e.Located | e.Ended:
    assert state.origin.channel
    try:
        if state.spec.standup:
            await _check_still_in(runtime, workspace, state.origin.channel)
        place = await workspace.directory.enter(state.origin.channel)
    except Refusal as refusal:
        return e.Ended(
            type="failed", error=str(refusal), channel_lost=not isinstance(refusal, AppMisconfigured)
        )
    await store_channel_name(runtime, place)
    zone = None
    if decider := state.spec.deciding_user:
        if decider == workspace.api.me.user:
            raise Refusal("I can't be the decider. Leave `--decider` out to have the judge rule.")
        if not await workspace.directory.is_member(decider, place.channel):
            raise Refusal(
                f"<@{decider}> is not in this channel, and could not read the debate. "
                "Invite them, or name another decider."
            )
        zone = (await workspace.directory.person(decider)).zone
    background = partial(
        team_settings.background, config=runtime.config, channel=place.channel, name=place.name
    )
    precedents = await recall(runtime.log.db, workspace.directory, state, place)
    participants = (
        await _load_participants(workspace, state.spec.standup, place) if state.spec.standup else ()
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


async def _load_participants(workspace: Workspace, standup: Standup, place: Place) -> tuple[Person, ...]:
    """List who is expected at a standup, with groups expanded and non-members left out."""
    if not (standup.participants and standup.collect):
        return ()
    named: dict[str, None] = {}
    for participant in standup.participants:
        named |= dict.fromkeys(await _members(workspace, participant))
    present = {
        user async for user in workspace.api.pages("conversations.members", "members", channel=place.channel)
    }
    people = await asyncio.gather(*(workspace.directory.person(user) for user in named if user in present))
    return tuple(person for person in people if person.kind == "person")


async def _members(workspace: Workspace, participant: str) -> list[str]:
    if not participant.startswith("S"):
        return [participant]
    try:
        return list((await workspace.api.call("usergroups.users.list", usergroup=participant))["users"])
    except Refused as refused:
        if refused.code in OPERATOR_CAN_FIX:
            raise
        logger.warning("The group %s is left out of a standup. %s", participant, refused)
        return []
