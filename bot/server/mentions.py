"""Acts on messages that mention Moot: its commands at once, and other words once a model has read them."""

import re
from dataclasses import replace
from functools import partial

from bot.agents.intent import points_at_thread
from bot.debates.messages import message_key
from bot.debates.starts import Request
from bot.decisions import questions
from bot.decisions.desk import DecisionDesk, in_slack
from bot.decisions.recording import NewDecision, split_typed
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog.inbox import InboxItem, InboxKind, Where
from bot.eventlog.transaction import Transaction
from bot.flags import FLAGS
from bot.server.debate_desk import THIS, DebateDesk
from bot.server.inbox import Reply
from bot.slack.api import Json
from bot.slack.incoming import thread_of, version_of
from bot.slack.markup import decode
from bot.slack.pacing import Priority, priority
from bot.slack.render.records import with_offers
from bot.slack.workspace import Workspace
from bot.text.flags import split_flags
from bot.text.keyboard import COLONS, COMMAS
from bot.text.masking import mask
from bot.text.sentences import is_question
from storage import messages

HINT = (
    "Write `@Moot debate` to have this thread debated, `@Moot record` to keep what it decided, "
    "or ask me about an earlier decision."
)
COMMAND_HINT = (
    "To end a debate, press Stop on its first message. `/debate help` and `/moot help` list the rest."
)
MAX_POINTER = 30
"""Characters after `@Moot debate` that may only point at the thread, as "this one please" does."""

_DEBATE = re.compile(rf"/?debate\b[\s{COLONS}{COMMAS}]*", re.IGNORECASE)
_RECORD = re.compile(
    rf"/?record\b(?P<colon>(?:\s++this)?+(?:\s++decision)?+\s*+[{COLONS}])?\s*", re.IGNORECASE
)
_ASK = re.compile(rf"/?ask\b[\s{COLONS}{COMMAS}]*", re.IGNORECASE)
MISPLACED_COMMAND = re.compile(r"(?:help|stop|cancel)[\s.!?]*", re.IGNORECASE)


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
        """Act on `@Moot debate …` or `@Moot record …`, and say where another command belongs."""
        rest = self._reader.after_mention(message["text"]) or ""
        if not (verb := command_verb(rest)):
            return await self._tell_once(channel, message, COMMAND_HINT)
        ts, words = message["ts"], rest[verb.end() :]
        where = Where(user=message["user"], channel=channel, thread_ts=message.get("thread_ts"))
        try:
            with priority(Priority.PERSON):
                if verb.re is _DEBATE and where.thread_ts and _may_point(words):
                    await self._queue(message, InboxItem(kind="debate", where=where, text=mask(words), ts=ts))
                elif verb.re is _DEBATE:
                    await self._debates.start(words, _request(where, ts))
                elif verb["colon"] and words.strip():
                    await self._record(words, _request(where, ts), version_of(message))
                else:
                    text = await self._reader.plain(words)
                    item = InboxItem(kind="draft", where=where, text=text, ts=thread_of(message))
                    await self._queue(message, item)
        except Refusal as refusal:
            await self._tell_once(channel, message, str(refusal))

    async def take(self, channel: str, message: Json) -> None:
        """Take a mention that is no command, in a place where no panel would answer it."""
        said = await self._reader.read(channel, message)
        verb = _ASK.match(text := mask(said.bare.strip()))
        text, files_in = (
            text[verb.end() if verb else 0 :][: questions.MAX_QUESTION],
            said.thread_ts * said.has_files,
        )
        if not (text or files_in):
            return await self._tell_once(channel, message, HINT)
        where = Where(user=message["user"], channel=channel, thread_ts=thread_of(message), is_public=True)
        kind: InboxKind = "question" if verb and text else "mention"
        await self._queue(message, InboxItem(kind=kind, where=where, text=text, files_in=files_in))

    async def answer(self, item: InboxItem) -> Reply:
        """Answer a question from the log, thanks with nothing, and anything else with a hint."""
        if item.files_in:
            found = await self._desk.look_up(item) if item.text else None
            return with_offers(
                in_slack(found) if found and found["decisions"] else None, item.text, item.files_in
            )
        intent = await self._desk.intent(item.text)
        return await self._desk.answer(item) if intent == "question" else None if intent == "thanks" else HINT

    async def start_debate(self, item: InboxItem) -> None:
        """Start a debate on the words after `@Moot debate`, or on the thread if they only point at it."""
        is_pointer = await questions.call_alone(
            self._runtime, "intent", partial(points_at_thread, _topic(item.text))
        )
        await self._debates.start(item.text, _request(item.where, item.ts), on_thread=bool(is_pointer))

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
        """An edit asks for no second answer."""
        channel, ts = str(item.where.channel), message["ts"]

        def work(tx: Transaction) -> None:
            if messages.get(tx.db, self._team, channel, ts) is None:
                tx.add_to_inbox(item, message_key(channel, ts))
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


def _topic(words: str) -> str:
    return split_flags(decode(words, {}, keep_mentions=True), FLAGS)[0]


def _may_point(words: str) -> bool:
    topic = _topic(words)
    return len(topic) <= MAX_POINTER and not (THIS.fullmatch(topic) or is_question(topic))
