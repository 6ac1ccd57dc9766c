"""Finds the earlier decisions that a new debate is told of, and may repeat to all who read its thread."""

import asyncio
import logging
from collections.abc import Collection
from functools import partial

from bot.discussion.spec import Place, Precedent
from bot.discussion.state import State
from bot.engine.host import Host
from bot.engine.lookups import doubts_for, precedent
from bot.slack.errors import SlackError
from bot.slack.pacing import Priority, current_priority
from bot.slack.workspace import Workspace
from storage import citations, search
from storage.decisions import WORKSPACE, DecisionRow

logger = logging.getLogger(__name__)

MAX_PRECEDENTS = 3
LOOKUP_SECONDS = 2.0
BULK_LOOKUP_SECONDS = 45.0
"""A scheduled run keeps nobody waiting, and may have to queue behind the others of its minute."""


async def recall(host: Host, workspace: Workspace, state: State, place: Place) -> tuple[Precedent, ...]:
    """Return the decisions most like the run's topic, from channels that its readers may see."""
    db = host.log.db

    async def related(channels: Collection[str] | None) -> list[DecisionRow]:
        topic, thread = state.spec.topic, state.thread
        return await db.read(
            lambda db: search.related(db, topic, MAX_PRECEDENTS, but_thread=thread, channels=channels)
        )

    # Whoever has a scoped token reads the run too, and is no member of a private channel.
    own = set() if state.origin.token and not place.public else {place.channel}
    found = await related(None)
    if wanted := {row.channel for row in found} - own:
        found = await related({*own, *await other_channels(workspace, place, wanted)})
    if found:
        await db.write(partial(citations.add_decisions, run_id=state.id, rows=found))
    doubts = await doubts_for(host, state, place, found)
    return tuple(precedent(row, doubts) for row in found)


async def other_channels(workspace: Workspace, place: Place, wanted: Collection[str] = ()) -> list[str]:
    """Return the other channels whose decisions may be told in this place. If all `wanted` may, those."""
    channels, is_bulk = workspace.channels, current_priority.get() is Priority.BULK
    try:
        async with asyncio.timeout(BULK_LOOKUP_SECONDS if is_bulk else LOOKUP_SECONDS):
            if await workspace.has_outsiders(place):
                return []
            real = set(wanted) - {WORKSPACE}
            is_public = wanted and await channels.public(real) >= real
            if is_public and all([await channels.is_allowed(channel) for channel in real]):
                return list(wanted)
            own = (await channels.own()).values()
            return [WORKSPACE, *(c.id for c in own if c.public and channels.allows(c.id, c.name))]
    except (TimeoutError, SlackError) as error:
        logger.warning(
            "A debate recalls only its own channel, since Slack did not say who reads it. %r", error
        )
        return []
