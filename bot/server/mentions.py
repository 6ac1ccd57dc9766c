"""Acts on messages that mention Moot: it runs a command, and puts other words in the inbox."""

import re
from dataclasses import replace

from bot.debates.messages import message_key
from bot.debates.starts import Request
from bot.decisions.desk import DecisionDesk
from bot.decisions.recording import NewDecision, split_typed
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog import offers
from bot.eventlog.inbox import InboxItem, Where
from bot.eventlog.transaction import Transaction
from bot.flags import FLAGS
from bot.server.debate_desk import THIS, DebateDesk
from bot.slack.api import Json
from bot.slack.incoming import thread_of, version_of
from bot.slack.markup import decode
from bot.slack.pacing import Priority, priority
from bot.slack.workspace import Workspace
from bot.text.flags import split_flags
from bot.text.keyboard import COLONS, COMMAS
from bot.text.masking import mask
from bot.text.sentences import is_question
from storage import messages

MAX_POINTER = 30
"""Characters after `@Moot debate` that may only point at the thread, as "this one please" does."""

_DEBATE = re.compile(rf"/?debate\b[\s{COLONS}{COMMAS}]*", re.IGNORECASE)
_RECORD = re.compile(
    rf"/?record\b(?P<colon>(?:\s++this)?+(?:\s++decision)?+\s*+[{COLONS}])?\s*", re.IGNORECASE
)
LONE_VERB = re.compile(r"(help|stop|cancel)[\s.!?]*", re.IGNORECASE)
"""Verbs of `/moot` that take no words."""


def command_verb(words: str) -> re.Match[str] | None:
    return _DEBATE.match(words) or _RECORD.match(words)


class Mentions:
    """Each mention counts once, though Slack sends it as two events and a gap may bring it again."""

    def __init__(
        self, runtime: Runtime, workspace: Workspace, debates: DebateDesk, desk: DecisionDesk
    ) -> None:
        self._runtime, self._log, self._workspace = runtime, runtime.log, workspace
        self._reader, self._debates, self._desk = workspace.reader, debates, desk

    @property
    def _team(self) -> str:
        return self._workspace.api.me.team

    async def run_command(self, channel: str, message: Json) -> None:
        """Act on `@Moot debate …`, `@Moot record …` or a lone verb."""
        rest = self._reader.after_mention(message["text"]) or ""
        if not (verb := command_verb(rest)):
            return await self.take(channel, message, "help" if rest.lower().startswith("help") else "stop")
        ts, words = message["ts"], rest[verb.end() :]
        where = Where(user=message["user"], channel=channel, thread_ts=message.get("thread_ts"))
        try:
            with priority(Priority.PERSON):
                if verb.re is _DEBATE and _needs_reading(words, in_thread=bool(where.thread_ts)):
                    await self._queue(message, InboxItem(kind="debate", where=where, text=mask(words), ts=ts))
                elif verb.re is _DEBATE:
                    await self._debates.start(words, _request(where, ts))
                elif verb["colon"] and words.strip():
                    await self._record(words, _request(where, ts), version_of(message))
                elif split_flags(text := await self._reader.plain(words), ("supersedes",))[1]:
                    await self.take(channel, message, "record")
                elif text.strip() and not where.thread_ts:
                    # There is no thread to draft from.
                    await self.take(channel, message)
                else:
                    item = InboxItem(kind="draft", where=where, text=text, ts=thread_of(message))
                    await self._queue(message, item)
        except Refusal as refusal:
            await self._tell_once(channel, message, str(refusal))

    async def take(self, channel: str, message: Json, intent: str = "") -> None:
        """Take a mention that is no command, in a place where no panel would answer it."""
        # In a direct message an answer goes below, and in a channel into the message's thread.
        thread_ts = message.get("thread_ts") if channel.startswith("D") else thread_of(message)
        where = Where(user=message["user"], channel=channel, thread_ts=thread_ts, is_public=True)
        await self._queue(message, InboxItem(kind="mention", where=where, ts=message["ts"], intent=intent))

    async def _record(self, text: str, request: Request, version: str) -> None:
        assert request.starter
        text, flags = split_flags(await self._reader.plain(text), ("supersedes",))
        topic, decision, why = split_typed(text)
        by = await self._workspace.people.checked(request.starter)
        if not topic and ("supersedes" in flags or not await self._is_decided(request)):
            topic = await self._reader.named(await self._debates.subject(request))
        new = NewDecision(decision, by, topic, why, supersedes=flags.get("supersedes", ""), version=version)
        await self._desk.record(new, replace(request, by=by))

    async def _is_decided(self, request: Request) -> bool:
        """Once a thread's question is decided, a further record is taken to be on another."""
        where = str(request.channel), str(request.thread_ts)
        thread = await self._log.read(lambda snapshot: snapshot.thread_at(*where))
        return bool(thread and thread.decided)

    async def _queue(self, message: Json, item: InboxItem) -> None:
        """An edit asks for no second answer, unless the first still waits for a click."""
        channel, ts = str(item.where.channel), message["ts"]

        def work(tx: Transaction) -> None:
            known, key = messages.get(tx.db, self._team, channel, ts), message_key(channel, ts)
            if known and float(known.version) >= float(version_of(message)):
                return
            if known is None or offers.remove(tx, key):
                tx.add_to_inbox(item, key)
            messages.put(tx.db, self._team, channel, ts, thread_of(message), version_of(message), False)

        await self._log.write(work)

    async def _tell_once(self, channel: str, message: Json, text: str) -> None:
        def work(tx: Transaction) -> None:
            ts, version = message["ts"], version_of(message)
            row = messages.get(tx.db, self._team, channel, ts)
            if not (row and row.version == version):
                messages.put(tx.db, self._team, channel, ts, thread_of(message), version, deleted=False)
                tx.notify_user(message["user"], channel, text, thread_ts=message.get("thread_ts"))

        await self._log.write(work)


def _request(where: Where, ts: str) -> Request:
    key = message_key(str(where.channel), ts)
    return Request(
        "", starter=where.user, channel=where.channel, thread_ts=where.thread_ts or ts, since=ts, key=key
    )


def _needs_reading(words: str, *, in_thread: bool) -> bool:
    """Words that are no question may only point at the thread or, with no flag, name people or a deadline."""
    topic, flags = split_flags(decode(words, {}, keep_mentions=True), FLAGS, needs_topic=False)
    if THIS.fullmatch(topic) or is_question(topic):
        return False
    return not flags or (in_thread and len(topic) <= MAX_POINTER)
