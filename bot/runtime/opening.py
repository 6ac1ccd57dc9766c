"""Finding out from Slack what a run needs before its first word."""

import logging
from contextlib import suppress
from functools import partial

from bot.discussion import events as e
from bot.discussion.errors import Refusal
from bot.discussion.spec import Place
from bot.discussion.state import State
from bot.runtime import team
from bot.runtime.recall import recall
from bot.runtime.roll import call_roll
from bot.runtime.runtime import Runtime
from bot.slack.errors import Mendable, Refused, Unclear, explain
from bot.slack.workspace import Workspace
from storage import preferences, schedules
from storage.errors import Unavailable

logger = logging.getLogger(__name__)

ATTEMPTS = 6


async def locate(runtime: Runtime, workspace: Workspace, state: State) -> e.Located | e.Ended:
    attempt = 0
    while attempt < ATTEMPTS:
        try:
            return await _locate(runtime, workspace, state)
        except Refusal as refusal:
            return e.Ended(type="failed", error=str(refusal))
        except Refused as refused:
            return e.Ended(type="failed", error=explain(refused))
        except (Unclear, Unavailable) as error:
            logger.warning("Run %s waits to start. %s", state.id, error)
            await runtime.clock.sleep(min(2**attempt, 10))
            # The database is waited for as long as it takes, like everywhere else.
            attempt += isinstance(error, Unclear)
    return e.Ended(type="failed", error="Slack is not answering. Try again in a few minutes.")


async def remember(runtime: Runtime, place: Place) -> None:
    """Keeps a channel's name beside its id, for the command line."""
    db, key = runtime.log.db, place.channel
    if place.name != await db.read(lambda db: preferences.get(db, "channel", key)):
        await db.write(lambda db: preferences.put(db, "channel", key, place.name, "", runtime.clock.now()))


async def _check_still_in(runtime: Runtime, workspace: Workspace, channel: str) -> None:
    """Nobody has just asked for a standup, so it does not rejoin a channel that the bot was removed from."""
    if name := await runtime.log.db.read(lambda db: preferences.get(db, "channel", channel)):
        with suppress(Refused):
            info = (await workspace.api.call("conversations.info", channel=channel))["channel"]
            if not (info.get("is_member", True) or info.get("is_archived")):
                raise Refusal(f"I was removed from #{name}. Type `/invite @Moot` there.")


async def _locate(runtime: Runtime, workspace: Workspace, state: State) -> e.Located | e.Ended:
    assert state.origin.channel
    try:
        if state.spec.standup:
            await _check_still_in(runtime, workspace, state.origin.channel)
        place = await workspace.directory.enter(state.origin.channel)
    except Refusal as refusal:
        return e.Ended(type="failed", error=str(refusal), channel_lost=not isinstance(refusal, Mendable))
    await remember(runtime, place)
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
    background = partial(team.background, config=runtime.config, channel=place.channel, name=place.name)
    precedents = await recall(runtime.log.db, workspace.directory, state, place)
    roll = await call_roll(workspace, state.spec.standup, place) if state.spec.standup else ()
    away = await runtime.log.view(lambda view: schedules.away_at(view.db, view.now)) if roll else set()
    return e.Located(
        place=place,
        precedents=precedents,
        zone=zone,
        text=await runtime.log.view(background),
        roll=roll,
        away=tuple(person.id for person in roll if person.id in away),
    )
