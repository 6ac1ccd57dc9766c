"""The playground's people, conversations, groups and files."""

import asyncio
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from handlers.playground.errors import Impossible

Json: TypeAlias = dict[str, Any]
Kind: TypeAlias = Literal["channel", "group", "im", "mpim"]

TEAM_ID = "T0PLAYGROUND"
APP_ID = "A0MOOT"
BOT_USER_ID = "U0MOOT"
BOT_ID = "B0MOOT"
VERIFICATION_TOKEN = "unused"
"""Slack still sends one with every payload, though signatures have replaced it."""

_FAMILIES = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}


@dataclass
class User:
    """A person or a bot user."""

    id: str
    name: str
    team_id: str = TEAM_ID
    tz: str = "UTC"
    admin: bool = False
    guest: bool = False
    deactivated: bool = False

    @property
    def handle(self) -> str:
        return self.name.lower().replace(" ", ".")


@dataclass
class Conversation:
    """A channel or a direct conversation, with its messages."""

    id: str
    name: str
    kind: Kind
    members: list[str]
    shared: bool = False
    archived: bool = False
    messages: dict[str, Json] = field(default_factory=dict)
    """By ts, oldest first. A message is replaced, never changed, so copies handed out stay true."""

    @property
    def has_bot(self) -> bool:
        return BOT_USER_ID in self.members

    @property
    def direct(self) -> bool:
        return self.kind in ("im", "mpim")

    @property
    def family(self) -> str:
        """The word for this kind in scopes and event names: `groups:history`, `message.groups`."""
        return _FAMILIES[self.kind]

    def visible_to(self, user: str) -> bool:
        return self.kind == "channel" or user in self.members

    def top_level(self) -> list[Json]:
        return [
            message
            for ts, message in self.messages.items()
            if message.get("thread_ts", ts) == ts or message.get("subtype") == "thread_broadcast"
        ]

    def replies(self, root: str) -> list[Json]:
        return [m for ts, m in self.messages.items() if m.get("thread_ts") == root and ts != root]


@dataclass(frozen=True)
class UserGroup:
    """A group of people with one handle."""

    id: str
    handle: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class File:
    """A file that was shared in a conversation."""

    info: Json
    content: bytes
    channel: str


class FakeWorkspace:
    """Everything that exists in the playground, and the source of its ids and timestamps."""

    def __init__(self, bot_name: str, now: Callable[[], float]) -> None:
        self.now = now
        self.users = {BOT_USER_ID: User(BOT_USER_ID, bot_name)}
        self.channels: dict[str, Conversation] = {}
        self.groups: dict[str, UserGroup] = {}
        self.files: dict[str, File] = {}
        self.uploads: dict[str, tuple[str, bytes | None]] = {}
        """The name and bytes of each file that the app has yet to share."""
        self.next_change = asyncio.Event()
        self._last_micros = 0
        self._serial = itertools.count(1)

    def changed(self) -> None:
        self.next_change.set()
        self.next_change = asyncio.Event()

    def new_ts(self) -> str:
        self._last_micros = max(self._last_micros + 1, round(self.now() * 1_000_000))
        seconds, micros = divmod(self._last_micros, 1_000_000)
        return f"{seconds}.{micros:06d}"

    def new_id(self, prefix: str) -> str:
        return f"{prefix}{next(self._serial):08d}"

    def user(self, user_id: str) -> User:
        if user_id not in self.users:
            raise Impossible(f"There is no user {user_id}. There are: {', '.join(self.users)}.")
        return self.users[user_id]

    def channel(self, channel_id: str) -> Conversation:
        if channel_id not in self.channels:
            raise Impossible(f"There is no channel {channel_id}. There are: {', '.join(self.channels)}.")
        return self.channels[channel_id]

    def seen_by(self, user_id: str, channel_id: str) -> Conversation:
        channel, user = self.channel(channel_id), self.user(user_id)
        if not channel.visible_to(user_id):
            raise Impossible(f"{user.name} is not in {channel.name or channel.id}.")
        return channel

    def dm(self, *people: str) -> Conversation:
        """The bot's conversation with these people, which exists once anyone asks for it."""
        channel_id = "D" + "".join(person[1:] for person in sorted(people))
        kind: Kind = "im" if len(people) == 1 else "mpim"
        new = Conversation(channel_id, "", kind, [*people, BOT_USER_ID])
        return self.channels.setdefault(channel_id, new)

    def seed(self) -> None:
        alex, sam, kim = everyone = ("U0ALEX", "U0SAM", "U0KIM")
        self.users[alex] = User(alex, "Alex", tz="Europe/Berlin")
        self.users[sam] = User(sam, "Sam", tz="America/New_York")
        self.users[kim] = User(kim, "Kim", admin=True)
        for channel in (
            Conversation("C0GENERAL", "general", "channel", [*everyone, BOT_USER_ID]),
            Conversation("C0LAUNCH", "launch", "channel", [*everyone]),
            Conversation("C0LEADS", "leads", "group", [alex, kim, BOT_USER_ID]),
        ):
            self.channels[channel.id] = channel
        self.groups["S0TEAM"] = UserGroup("S0TEAM", "team", everyone)
