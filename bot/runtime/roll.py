"""Who is expected at a standup."""

import asyncio
import logging

from bot.discussion.spec import Person, Place, Standup
from bot.slack.errors import CAN_BE_MENDED, Refused
from bot.slack.workspace import Workspace

logger = logging.getLogger(__name__)


async def call_roll(workspace: Workspace, standup: Standup, place: Place) -> tuple[Person, ...]:
    """Groups as they are today. Whoever is not in the channel could not answer, and so is not expected."""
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
        if refused.code in CAN_BE_MENDED:
            raise
        logger.warning("The group %s is left out of a standup. %s", participant, refused)
        return []
