"""Looks up people and channels in Slack."""

import asyncio
import re
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bot.clock import Clock
from bot.config.config import Config
from bot.discussion.spec import Person, Place
from bot.errors import Refusal
from bot.slack.api import Json, SlackApi
from bot.slack.errors import OPERATOR_CAN_FIX, AppMisconfigured, Refused, explain
from bot.text.typos import nearest

T = TypeVar("T")

PERSON_SECONDS = 600
CHANNEL_SECONDS = 5
"""Short: it only lets a burst of commands in one channel share a look-up."""
FEW = 15
"""So many people are looked up one by one. For more, the workspace's list is read."""
_CHANNEL_ID = re.compile(r"[CDG][A-Z0-9]{2,}")
_ALL_KINDS = "public_channel,private_channel,im"


@dataclass(frozen=True)
class Channel:
    """A conversation that the bot is in. `shared` means with another organisation."""

    id: str
    name: str
    public: bool
    shared: bool


@dataclass(frozen=True)
class Viewer:
    """A person, and the channels whose debates they may see."""

    person: Person
    channels: dict[str, Channel]


class _Recent(Generic[T]):
    """Look-ups that are shared while under way, and kept for a while if they succeed."""

    def __init__(self, clock: Clock, seconds: float, fetch: Callable[[str], Coroutine[Any, Any, T]]) -> None:
        self._clock, self._seconds, self._fetch = clock, seconds, fetch
        self._tasks: dict[str, tuple[float, asyncio.Task[T]]] = {}

    async def get(self, key: str) -> T:
        at, task = self._tasks.get(key, (0.0, None))
        if task is None or (task.done() and (_failed(task) or self._clock.now() - at > self._seconds)):
            task = asyncio.create_task(self._fetch(key))
            task.add_done_callback(_failed)
            self._tasks[key] = (self._clock.now(), task)
        return await asyncio.shield(task)


def _failed(task: asyncio.Task[Any]) -> bool:
    return task.cancelled() or task.exception() is not None


class Directory:
    """Looks up people and channels, and briefly caches what is safe to cache."""

    def __init__(self, api: SlackApi, clock: Clock, config: Config) -> None:
        self._api, self._config = api, config
        self.name = _Recent(clock, PERSON_SECONDS, self._name).get
        self.person = _Recent(clock, PERSON_SECONDS, self._person).get
        self.enter = _Recent(clock, CHANNEL_SECONDS, self._enter).get
        self._full_members = _Recent(clock, PERSON_SECONDS, self._list_full_members).get

    async def channels(self, member: str | None = None) -> list[Channel]:
        """List the bot's channels, or those shared with `member`. Never cached: privacy rests on it."""
        pages = self._api.pages("users.conversations", "channels", user=member, types=_ALL_KINDS)
        return [_channel(found) async for found in pages]

    async def viewer(self, user: str) -> Viewer:
        """Look up what a user may see now. Guests and outsiders see only channels that they are in."""
        person, own = await asyncio.gather(self._person(user), self.channels(user))
        public = [] if person.guest or person.outsider else await self.public_channels()
        return Viewer(person, {channel.id: channel for channel in (*public, *own)})

    async def public_channels(self) -> list[Channel]:
        return [channel for channel in await self.channels() if channel.public]

    async def has_outsiders(self, place: Place) -> bool:
        """Say whether a guest or someone from another organisation may be reading there."""
        if place.shared:
            return True
        pages = self._api.pages("conversations.members", "members", channel=place.channel)
        unknown = {member async for member in pages} - {self._api.me.user}
        if len(unknown) > FEW:
            unknown -= await self._full_members(self._api.me.team)
        if len(unknown) > FEW:
            return True
        people = await asyncio.gather(*map(self.person, unknown))
        return any(person.guest or person.outsider for person in people)

    def allows(self, channel: str, name: str) -> bool:
        allowed = self._config.allowed_channels
        return not allowed or channel in allowed or name in allowed

    async def check_allowed(self, channel: str) -> None:
        """Refuse a channel outside `allowed_channels`. Unlike `enter`, it joins nothing."""
        if self.allows(channel, ""):
            return
        try:
            name = await self.name(channel)
        except Refused:
            name = ""
        if not self.allows(channel, name):
            raise _switched_off(f"#{name}" if name else "this conversation")

    async def is_member(self, user: str, channel: str) -> bool:
        try:
            return any(found.id == channel for found in await self.channels(user))
        except Refused as refused:
            if refused.code != "user_not_found":
                raise
            return False

    async def _name(self, channel: str) -> str:
        return _channel((await self._api.call("conversations.info", channel=channel))["channel"]).name

    async def _person(self, user_id: str) -> Person:
        try:
            user = (await self._api.call("users.info", user=user_id))["user"]
        except Refused as refused:
            if refused.code not in ("user_not_found", "user_not_visible"):
                raise
            return Person(id=user_id, name=user_id, outsider=True)
        me, profile = self._api.me, user.get("profile", {})
        same_grid = me.enterprise and user.get("enterprise_user", {}).get("enterprise_id") == me.enterprise
        other_team = user.get("team_id", me.team) != me.team and not same_grid
        outsider = bool(user.get("is_stranger") or other_team)
        is_admin = bool(user.get("is_admin") or user.get("is_owner"))
        names = profile.get("display_name"), profile.get("real_name"), user.get("real_name"), user.get("name")
        return Person(
            id=user_id,
            name=next((name for name in names if name), user_id),
            kind="bot" if user.get("is_bot") else "person",
            bot_id=profile.get("bot_id"),
            admin=user_id in self._config.admins or (is_admin and not outsider),
            guest=bool(user.get("is_restricted") or user.get("is_ultra_restricted")),
            outsider=outsider,
            zone=user.get("tz"),
        )

    async def _list_full_members(self, team: str) -> set[str]:
        return {
            user["id"]
            async for user in self._api.pages("users.list", "members")
            if user.get("team_id") == team
            and not any(map(user.get, ("is_restricted", "is_ultra_restricted", "is_stranger")))
        }

    async def _enter(self, channel: str) -> Place:
        """Finds a channel by id or name, and joins it if it is public."""
        label = "that conversation"
        try:
            channel_id = channel if _CHANNEL_ID.fullmatch(channel) else await self._named(channel)
            info = (await self._api.call("conversations.info", channel=channel_id))["channel"]
            found = _channel(info)
            label = f"#{found.name}" if found.name else label
            if not self.allows(found.id, found.name):
                raise _switched_off(label)
            if info.get("is_archived"):
                raise Refused("conversations.info", "is_archived")
            if not info.get("is_member", info.get("is_im")):
                if not found.public:
                    raise Refused("conversations.info", "not_in_channel")
                await self._api.call("conversations.join", channel=channel_id)
        except Refused as refused:
            if refused.needed and "mpim" in refused.needed:
                refused.code = "channel_not_found"
            kind = AppMisconfigured if refused.code in OPERATOR_CAN_FIX else Refusal
            raise kind(explain(refused, label)) from None
        me = self._api.me
        return Place(team=me.team, channel=found.id, name=found.name, shared=found.shared, url=me.url)

    async def _named(self, channel: str) -> str:
        name, seen = channel.strip().lstrip("#").lower(), []
        kinds = "public_channel,private_channel"
        async for found in self._api.pages(
            "conversations.list", "channels", types=kinds, exclude_archived=True
        ):
            if found["name"] == name:
                return str(found["id"])
            if not found.get("is_private"):
                seen.append(found["name"])
        raise Refusal(
            f"I can't find a channel called #{name[:80]}.{nearest(name, seen)} "
            "If it is private, type `/invite @Moot` there first."
        )


def _switched_off(label: str) -> Refusal:
    return Refusal(
        f"Moot is not switched on in {label}. "
        "Whoever runs it can add the channel to `allowed_channels` in moot.yml."
    )


def _channel(info: Json) -> Channel:
    hidden = info.get("is_private") or info.get("is_im") or info.get("is_mpim")
    shared = info.get("is_ext_shared") or info.get("is_pending_ext_shared")
    return Channel(info["id"], info.get("name", ""), public=not hidden, shared=bool(shared))
