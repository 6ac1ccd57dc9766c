"""The directory of the workspace's people: read in pages, and kept fresh by Slack's events."""

import asyncio
import logging
from collections.abc import Collection
from dataclasses import dataclass

from bot.clock import Clock
from bot.config.config import Config
from bot.discussion.spec import Person
from bot.slack.api import Json, SlackApi
from bot.slack.errors import OPERATOR_CAN_FIX, Refused, SlackError
from bot.slack.lookups import Lookups
from bot.slack.pacing import Priority, priority

logger = logging.getLogger(__name__)

REFILL_SECONDS = 540
"""An event may be missed, go to another server, or not be in the app's manifest."""
RETRY_SECONDS = 60
RIGHTS_SECONDS = 600
"""Whether someone is an admin or a guest is asked again after this, when they act on it."""
GROUPS_SECONDS = 10
"""Short: it only lets the standups of one minute share a look-up."""
FEW = 15
"""So many strangers are looked up one by one. For more, the workspace's list is waited for."""


@dataclass(frozen=True)
class Group:
    """A user group: its handle and its name, and who is in it."""

    names: list[str]
    members: list[str]


class People:
    """Looks up people and user groups. Nothing here is stored."""

    def __init__(self, api: SlackApi, clock: Clock, config: Config) -> None:
        self._api, self._clock, self._config = api, clock, config
        self._people = Lookups(clock, self._fetch, keep=2 * REFILL_SECONDS)
        self._lists = Lookups(clock, self._fill, keep=REFILL_SECONDS)
        self._groups = Lookups(clock, self._fetch_groups, keep=GROUPS_SECONDS)
        self._names: dict[str, list[str]] = {}

    async def named(self, user: str) -> Person:
        """Return a person as the directory has them, which is good for a name or a time zone."""
        return await self._people.get(user)

    async def checked(self, user: str, max_age: float = RIGHTS_SECONDS) -> Person:
        """Return a person whose rights are about to be used."""
        return await self._people.get(user, max_age)

    def zone(self, user: str) -> str | None:
        """Return a person's time zone, if the directory has it."""
        person = self._people.known(user)
        return person.zone if person else None

    def name(self, user: str) -> str | None:
        """Return a person's name, if the directory has it."""
        person = self._people.known(user)
        return person.name if person else None

    def called(self, name: str) -> list[str]:
        """Return the ids of those in the directory who have this name."""
        return [one.id for one in self._people.all_known() if one.name.casefold() == name.casefold()]

    def names(self, user: str) -> list[str]:
        """Return all that a person in the directory goes by: display name, real name and handle."""
        return self._names.get(user, [])

    async def colleagues(self) -> list[Person]:
        """Return everyone in this workspace."""
        await self._lists.get("")
        return [person for person in self._people.all_known() if not person.outsider]

    async def groups(self) -> dict[str, Group]:
        return await self._groups.get("")

    async def several(self, users: Collection[str]) -> list[Person]:
        """Return many people, in order, without a call for each."""
        await self.strangers(users)
        return list(await asyncio.gather(*map(self._people.get, users)))

    async def strangers(self, users: Collection[str]) -> list[str]:
        """Return those whom the directory lacks. If they are many, it is filled first."""
        if sum(self._people.known(user) is None for user in users) > FEW:
            await self._lists.get("")
        return [user for user in users if self._people.known(user) is None]

    async def in_group(self, group: str) -> list[str] | None:
        """Return a user group's members, or None if there is no such group."""
        found = (await self.groups()).get(group)
        return found.members if found else None

    def changed(self, user: Json) -> None:
        """Take in a person as an event describes them."""
        self._people.put(user["id"], self._person(user))

    async def keep_filled(self) -> None:
        """Read the workspace's list of people now and every few minutes, until cancelled."""
        while True:
            try:
                # Nothing else uses this method's limit, and a person may come to wait for the list.
                with priority(Priority.PERSON):
                    await self._lists.get("")
                await self._clock.sleep(REFILL_SECONDS)
            except SlackError as error:
                logger.warning("The list of people is read again in a minute. %s", error)
                await self._clock.sleep(RETRY_SECONDS)

    def close(self) -> None:
        for lookups in (self._people, self._lists, self._groups):
            lookups.close()

    async def _fill(self, _: str) -> bool:
        async for user in self._api.pages("users.list", "members"):
            self.changed(user)
        return True

    async def _fetch(self, user: str) -> Person:
        try:
            return self._person((await self._api.call("users.info", user=user))["user"])
        except Refused as refused:
            if refused.code not in ("user_not_found", "user_not_visible"):
                raise
            return Person(id=user, name=user, outsider=True)

    async def _fetch_groups(self, _: str) -> dict[str, Group]:
        try:
            found = await self._api.call("usergroups.list", include_users=True)
        except Refused as refused:
            # A workspace on the free plan has none.
            if refused.code in OPERATOR_CAN_FIX:
                raise
            return {}
        return {
            one["id"]: Group([one.get("handle") or "", one.get("name") or ""], list(one.get("users", ())))
            for one in found["usergroups"]
        }

    def _person(self, user: Json) -> Person:
        me, profile = self._api.me, user.get("profile", {})
        same_grid = me.enterprise and user.get("enterprise_user", {}).get("enterprise_id") == me.enterprise
        other_team = user.get("team_id", me.team) != me.team and not same_grid
        outsider = bool(user.get("is_stranger") or other_team)
        is_admin = bool(user.get("is_admin") or user.get("is_owner"))
        names = profile.get("display_name"), profile.get("real_name"), user.get("real_name"), user.get("name")
        self._names[user["id"]] = [name for name in names if name]
        return Person(
            id=user["id"],
            name=next((name for name in names if name), user["id"]),
            kind="bot" if user.get("is_bot") else "person",
            bot_id=profile.get("bot_id"),
            admin=user["id"] in self._config.admins or (is_admin and not outsider),
            guest=bool(user.get("is_restricted") or user.get("is_ultra_restricted")),
            outsider=outsider,
            zone=user.get("tz"),
            deactivated=bool(user.get("deleted")),
        )
