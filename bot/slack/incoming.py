"""Turns a Slack message into what Moot keeps: decoded, with its files read and its secrets masked."""

import asyncio
import re
from dataclasses import dataclass
from typing import Any

from bot.discussion.results import MARKER
from bot.discussion.spec import Person
from bot.errors import Refusal
from bot.slack.api import Json, SlackApi
from bot.slack.markup import decode, mentioned, message_text
from bot.slack.people import People
from bot.text.files import decode_text
from bot.text.masking import mask

RESULT_TYPE = "moot_result"
MAX_FILE_BYTES = 100_000
MAX_FILES = 5
MAX_NAMES = 20

_MENTION = re.compile(r"<(?:@|!subteam\^)[^<>]*>[,:]?")
_SPOKEN = (None, "thread_broadcast", "file_share", "bot_message", "me_message")
_TEXT_TYPES = ("text/", "application/json", "application/xml", "application/x-yaml", "application/yaml")


@dataclass(frozen=True)
class Incoming:
    """A message from Slack, ready to be recorded."""

    channel: str
    ts: str
    thread_ts: str
    version: str
    author: Person
    text: str
    """All of it, for the record and the prompts."""
    typed: str
    """Only what its author wrote, less an opening mention of the bot. A result is looked for here."""
    bare: str
    """That, without its mentions: Slack's @security is a group of people, not the persona."""
    summons: bool
    payload: Any = None
    """A result that another bot sent as metadata."""


def version_of(message: Json) -> str:
    return str((message.get("edited") or message)["ts"])


def thread_of(message: Json) -> str:
    return str(message.get("thread_ts") or message["ts"])


class MessageReader:
    """Fetches and decodes messages."""

    def __init__(self, api: SlackApi, people: People) -> None:
        self._api, self._people = api, people

    def is_talk(self, message: Json) -> bool:
        """Say whether someone other than this bot wrote it. Persona posts have only a `bot_id`."""
        me = self._api.me
        own = message.get("bot_id") == me.bot or message.get("user") == me.user
        return (
            message.get("subtype") in _SPOKEN
            and not own
            and bool(message.get("user") or message.get("bot_id"))
        )

    def after_mention(self, text: str) -> str | None:
        """Return what follows, if the text opens with a mention of the bot."""
        match = re.match(rf"\s*<@{self._api.me.user}(?:\|[^>]*)?>[\s:,]*", text)
        return text[match.end() :] if match else None

    async def plain(self, text: str) -> str:
        return mask(decode(text, await self._names(text)))

    async def named(self, text: str) -> str:
        """Put names in place of the mentions that were kept in decoded text."""
        names = await self._names(text)
        return re.sub(r"<(?:@|!subteam\^)(\w+)>", lambda found: "@" + names.get(found[1], found[1]), text)

    async def read(self, channel: str, message: Json) -> Incoming:
        """Decode a message, look up its author and read its files."""
        author, whole = await self._author(message), message_text(message)
        own_words = message.get("text") or (whole if author.kind == "bot" else "")
        rest = self.after_mention(own_words)
        files = await asyncio.gather(
            *(self._file(file, n) for n, file in enumerate(message.get("files", ())))
        )
        metadata = message.get("metadata") or {}
        is_result = author.kind == "bot" and metadata.get("event_type") == RESULT_TYPE
        return Incoming(
            channel=channel,
            ts=message["ts"],
            thread_ts=thread_of(message),
            version=version_of(message),
            author=author,
            text="\n\n".join(part for part in (await self.plain(whole), *files) if part.strip()),
            typed=await self.plain(own_words if rest is None else rest),
            bare=decode(_MENTION.sub(" ", own_words), {}),
            summons=self._api.me.user in mentioned(own_words),
            payload=metadata.get("event_payload") if is_result else None,
        )

    async def thread(self, channel: str, ts: str) -> list[Json]:
        """Fetch the root and every reply, oldest first."""
        pages = self._api.pages(
            "conversations.replies", "messages", channel=channel, ts=ts, include_all_metadata=True
        )
        # Every page repeats the root.
        return sorted(
            {message["ts"]: message async for message in pages}.values(), key=lambda m: float(m["ts"])
        )

    async def root(self, channel: str, ts: str) -> Json:
        page = await self._api.call("conversations.replies", channel=channel, ts=ts, limit=1)
        return dict(page["messages"][0])

    async def _names(self, text: str) -> dict[str, str]:
        ids = [user for user in mentioned(text) if user != self._api.me.user][:MAX_NAMES]
        people = await asyncio.gather(*map(self._people.named, ids))
        return {self._api.me.user: "Moot"} | {person.id: person.name for person in people}

    async def _author(self, message: Json) -> Person:
        if bot := message.get("bot_id"):
            name = message.get("username") or (message.get("bot_profile") or {}).get("name") or bot
            return Person(id=message.get("user") or bot, name=name, kind="bot", bot_id=bot)
        text = message.get("text") or ""
        may_decide = MARKER.match(self.after_mention(text) or text)
        return await (self._people.checked if may_decide else self._people.named)(message["user"])

    async def _file(self, file: Json, index: int) -> str:
        if file.get("mode") == "tombstone":
            return ""
        name = mask(str(file.get("name") or file.get("title") or "a file"))
        is_text = file.get("mode") == "snippet" or str(file.get("mimetype")).startswith(_TEXT_TYPES)
        if index >= MAX_FILES:
            return f"[{name} was not read: the limit is {MAX_FILES} files a message]"
        if not is_text or not file.get("url_private") or file.get("is_external"):
            return f"[{name} was not read: it is not a text file]"
        if file.get("size", 0) > MAX_FILE_BYTES:
            return f"[{name} was not read: it is over {MAX_FILE_BYTES // 1000} kB]"
        data = await self._api.download(file["url_private"], MAX_FILE_BYTES)
        if data is None:
            return f"[{name} was not read: Slack did not hand it over]"
        try:
            return f"[File {name}]\n{mask(decode_text(data))}"
        except Refusal:
            return f"[{name} was not read: it is not a text file]"
