"""Finds the earlier decisions that a new debate is told of, and may repeat to all who read its thread."""

import asyncio
import logging
from collections.abc import Collection

from bot.discussion.report import moment
from bot.discussion.spec import Place, Precedent
from bot.discussion.state import State
from bot.slack.directory import Directory
from bot.slack.errors import SlackError
from bot.slack.markup import clip
from storage import search
from storage.database import Database
from storage.decisions import DecisionRow

logger = logging.getLogger(__name__)

MAX_PRECEDENTS = 3
MAX_TEXT = 600
LOOKUP_SECONDS = 2.0


async def recall(db: Database, directory: Directory, state: State, place: Place) -> tuple[Precedent, ...]:
    """Return the decisions most like the run's topic, from channels that its readers may see."""

    async def related(channels: Collection[str] | None) -> list[DecisionRow]:
        topic, thread = state.spec.topic, state.thread
        return await db.read(
            lambda db: search.related(db, topic, MAX_PRECEDENTS, but_thread=thread, channels=channels)
        )

    found = await related(None)
    if any(row.channel != place.channel for row in found):
        found = await related({place.channel, *await other_channels(directory, place)})
    return tuple(map(_precedent, found))


async def other_channels(directory: Directory, place: Place) -> list[str]:
    """Return the other channels whose decisions may be told in this place."""
    try:
        async with asyncio.timeout(LOOKUP_SECONDS):
            if await directory.has_outsiders(place):
                return []
            return [c.id for c in await directory.public_channels() if directory.allows(c.id, c.name)]
    except (TimeoutError, SlackError) as error:
        logger.warning(
            "A debate recalls only its own channel, since Slack did not say who reads it. %r", error
        )
        return []


def _precedent(row: DecisionRow) -> Precedent:
    return Precedent(
        run=row.run_id,
        topic=clip(row.topic, MAX_TEXT),
        decision=row.decision,
        why=clip(row.why, MAX_TEXT),
        date=moment(row.at)[:10],
        link=row.link,
    )
