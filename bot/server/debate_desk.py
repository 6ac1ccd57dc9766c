"""Starts the debates that people ask for in Slack."""

import asyncio
import csv
import io
import logging
import re
from dataclasses import replace

from bot.debates.starts import Request
from bot.discussion.facts.sources import pasted_table
from bot.discussion.request import read_flag
from bot.discussion.spec import MAX_TOPIC
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.flags import FLAGS
from bot.slack.api import Json
from bot.slack.errors import SlackError
from bot.slack.markup import decode, given_links, message_text
from bot.slack.workspace import Workspace
from bot.text.durations import bare_seconds_notice
from bot.text.flags import split_flags
from bot.text.masking import mask

logger = logging.getLogger(__name__)

LOOKUP_SECONDS = 2
"""Slack wants an answer within 3."""
THIS = re.compile(r"(?:this)?[\s.!?]*", re.IGNORECASE)
"""In place of a topic, it means the thread."""
_CELLS = re.compile(r"^(?:[^\t\n]*+\t[^\n]*+(?:\n|\Z)){2,}+", re.MULTILINE)
"""Cells that are pasted into a slash command come as lines with tabs."""


class DebateDesk:
    """Turns what was typed or filled in into a request for a debate."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._runtime, self._log, self._workspace = runtime, runtime.log, workspace
        self._reader = workspace.reader

    async def start(self, text: str, request: Request, *, on_thread: bool = False) -> State:
        """Start what was typed in Slack: a topic and flags, still in Slack's markup."""
        topic, flags = split_flags(
            decode(text, {}, keep_mentions=True), FLAGS, needs_topic=not request.thread_ts
        )
        if not request.thread_ts and (question := _CELLS.sub("", topic).strip()):
            rows = (csv.reader(io.StringIO(mask(cells)), "excel-tab") for cells in _CELLS.findall(topic))
            topic, request = question, replace(request, tables=tuple(map(pasted_table, rows)))
        if request.thread_ts and (on_thread or THIS.fullmatch(topic)):
            topic = request.topic or await self.subject(request)
        if not topic and "options" in flags:
            topic = f"{' / '.join(read_flag('options', flags['options'], {}))}?"
        # In a thread, the message that holds the links is recorded too, and they go when it does.
        links = () if request.thread_ts else tuple(given_links(text))
        return await self.open(replace(request, topic=topic, flags=flags, links=links))

    async def open(self, request: Request) -> State:
        state = await self._runtime.start(await self.named(request))
        if (user := request.starter) and (
            notice := bare_seconds_notice("wait", request.flags.get("wait", ""))
        ):
            channel, thread_ts, url = request.channel, request.thread_ts, request.reply_url
            await self._log.write(
                lambda tx: tx.notify_user(user, channel, notice, thread_ts=thread_ts, url=url)
            )
        return state

    async def named(self, request: Request) -> Request:
        """Return the request with the names of its channel, its starter and the people that it mentions."""
        assert request.channel
        topic, name, by = request.topic, request.channel_name, None
        try:
            async with asyncio.timeout(LOOKUP_SECONDS):
                topic = await self._reader.named(topic)
                if request.starter and (
                    request.thread_ts or request.links or "://" in topic + request.context
                ):
                    by = await self._workspace.people.checked(request.starter)
                if self._runtime.config.channels:
                    name = await self._workspace.channels.name(request.channel)
        except (TimeoutError, SlackError) as error:
            logger.warning("A debate starts without its names. %r", error)
        return replace(request, topic=topic, channel_name=name, by=by)

    async def subject(self, request: Request) -> str:
        """With no topic given, a thread's first message is the topic."""
        assert request.channel and request.thread_ts
        channel, ts = request.channel, request.thread_ts
        thread = await self._log.read(lambda snapshot: snapshot.thread_at(channel, ts))
        if thread and thread.latest and thread.latest.spec.kind == "digest":
            raise Refusal("This standup has no question. Write one after `debate`.")
        if thread and thread.latest:
            return thread.latest.spec.topic
        if ts == request.since:
            return ""
        try:
            root = await self._reader.root(channel, ts)
        except SlackError:
            raise Refusal(
                "I could not read this thread. Try again, with a question after `debate`."
            ) from None
        return as_topic(root)


def as_topic(message: Json) -> str:
    """Return a message as a topic. The whole message is evidence too, so cutting it loses nothing."""
    text = decode(message_text(message), {}, keep_mentions=True).strip()
    room = MAX_TOPIC // 4
    return text if len(text) <= room else text[:room].rsplit(" ", 1)[0] + "…"
