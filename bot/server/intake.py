"""Takes in a thread's messages, as they happen or after a gap."""

import asyncio
import logging
import re
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from bot.debates.messages import give_up, message_key, record_deletion, record_message
from bot.debates.recording import NewDecision, split_typed
from bot.debates.starts import Request
from bot.discussion import events as e
from bot.discussion.replies import seems_to_ask
from bot.discussion.request import FLAGS
from bot.discussion.spec import MAX_TOPIC
from bot.discussion.state import State
from bot.engine.log_questions import MAX_QUESTION
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.server.direct import DirectMessages
from bot.server.log_desk import LogDesk, Where
from bot.slack.api import Json
from bot.slack.errors import OPERATOR_CAN_FIX, Refused, SlackError, explain
from bot.slack.incoming import Incoming, thread_of, version_of
from bot.slack.markup import decode, given_links, mentioned, message_text
from bot.slack.pacing import Priority, priority
from bot.slack.posts import channel_lane
from bot.slack.workspace import Workspace
from bot.text.durations import bare_seconds_notice
from bot.text.flags import split_flags
from bot.text.keyboard import COLONS, COMMAS
from storage import messages, posts, runs
from storage.runs import RunRow

logger = logging.getLogger(__name__)

LOOKUP_SECONDS = 2
"""Slack wants an answer within 3."""
LATE_SECONDS = 45
BATCH = 50
_DEBATE = re.compile(rf"/?debate\b[\s{COLONS}{COMMAS}]*", re.IGNORECASE)
_THIS = re.compile(r"(?:this|that|it)?(?: thread| message)?(?:,? please)?[\s.!?]*", re.IGNORECASE)
HINT = (
    "Write `@Moot debate` to have this thread debated, `@Moot record` to keep what it decided, "
    "or ask me about an earlier decision."
)
_FILLER = "this|that|it|the|our|thread|decision|discussion|what|we|just|decided|agreed|for|us|me|please|above"
_RECORD = re.compile(
    rf"/?record\b(?:(?:,?\s++(?:{_FILLER})\b){{1,8}}(?=\s*+(?:[{COLONS}]|[.!]*+\Z))|\s++that\b)?+"
    rf"[\s{COLONS}{COMMAS}.!]*",
    re.IGNORECASE,
)
_ASK = re.compile(rf"/?ask\b[\s{COLONS}{COMMAS}]*", re.IGNORECASE)
COMMAND_HINT = (
    "To end a debate, press Stop on its first message. `/debate help` and `/moot help` list the rest."
)
_COMMAND = re.compile(r"(?:help|stop|cancel)[\s.!?]*", re.IGNORECASE)


class Intake:
    """Reads what Slack sends, and hands it to `debates.messages` or starts a debate."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._runtime, self._log, self._workspace = runtime, runtime.log, workspace
        self._reader = workspace.reader
        self.desk = LogDesk(runtime, workspace)
        self.direct = DirectMessages(runtime, workspace, self._greet)

    @property
    def _team(self) -> str:
        return self._workspace.api.me.team

    async def start(self, text: str, request: Request) -> State:
        """Starts what was typed in Slack: a topic and flags, still in Slack's markup."""
        topic, flags = split_flags(decode(text, {}, keep_mentions=True), FLAGS)
        if request.thread_ts and _THIS.fullmatch(topic):
            topic = request.topic or await self._subject(request)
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

    async def message(self, channel: str, message: Json) -> None:
        """Take in a new or edited message. It is stored, or its thread marked unread, before this returns."""
        if message.get("subtype") == "tombstone":
            return await self.deleted(channel, message["ts"], message["ts"])
        if not self._reader.is_talk(message) or await self._handle_mention(channel, message):
            return None
        known, last = await self._log.db.read(partial(self._look_up, channel, message))
        if last is None:
            return await self._outside_any_run(channel, message)
        if known:
            return None
        is_question = self._mentions_me(message) and seems_to_ask(
            self._reader.after_mention(message["text"]) or ""
        )
        if is_question and await self._log.read(lambda snapshot: snapshot.load(last).spec.is_record):
            # A record has no panel to answer.
            return await self._answer_mention(channel, message)
        if self._runtime.clock.now() - float(version_of(message)) > LATE_SECONDS:
            # Slack sends an event again minutes later, when the message may be gone with no event to say so.
            return await self._log.write(lambda tx: tx.mark_unread(last))
        try:
            async with asyncio.timeout(LOOKUP_SECONDS):
                said = await self._reader.read(channel, message)
        except (TimeoutError, SlackError):
            return await self._log.write(lambda tx: tx.mark_unread(last))
        await self._log.write(lambda tx: record_message(tx, self._team, said, self._runtime.config))

    async def deleted(self, channel: str, ts: str, thread_ts: str) -> None:
        if await self._log.db.read(lambda db: runs.thread_at(db, channel, thread_ts)):
            await self._log.write(lambda tx: record_deletion(tx, self._team, channel, ts, thread_ts))
        elif channel.startswith("D"):
            await self.direct.deleted(channel, ts, thread_ts)

    async def catch_up(self, run: RunRow) -> None:
        """Read a run's thread and its people's direct messages, and take in what changed unseen."""
        if run.thread_ts:
            await self._read_thread(run)
        await self.direct.catch_up(run)
        await self._log.write(partial(_caught_up, run))

    async def _read_thread(self, run: RunRow) -> None:
        channel, thread_ts = run.channel, run.thread_ts
        known = await self._log.db.read(lambda db: messages.versions(db, channel, thread_ts))
        try:
            found = await self._reader.thread(channel, thread_ts)
        except Refused as refused:
            if refused.code in OPERATOR_CAN_FIX:
                raise
            await self._lost(run, refused)
        else:
            if found and found[0].get("subtype") == "tombstone":
                await self.deleted(channel, thread_ts, thread_ts)
            for ts in known.keys() - {message["ts"] for message in found}:
                await self.deleted(channel, ts, thread_ts)
            talk = filter(self._reader.is_talk, found)
            await self._record_missed(run, [one for one in talk if known.get(one["ts"]) != version_of(one)])

    async def _record_missed(self, run: RunRow, missed: list[Json]) -> None:
        """Record messages in order, many to a transaction. A mention is acted on in its place among them."""
        batch: list[Incoming] = []

        def record(heard: list[Incoming], tx: Transaction) -> None:
            for said in heard:
                record_message(tx, self._team, said, self._runtime.config, in_order=True)

        await self._workspace.people.strangers({one["user"] for one in missed if one.get("user")})
        for message in missed:
            if batch and (len(batch) >= BATCH or self._reader.after_mention(message.get("text") or "")):
                await self._log.write(partial(record, batch))
                batch = []
            if not await self._handle_mention(run.channel, message, run.created_at):
                batch.append(await self._reader.read(run.channel, message))
        if batch:
            await self._log.write(partial(record, batch))

    def _look_up(self, channel: str, message: Json, db: Connection) -> tuple[bool, str | None]:
        """Whether this version has been heard, and the last run in its thread."""
        if (thread := runs.thread_at(db, channel, thread_of(message))) is None:
            return False, None
        row = messages.get(db, self._team, channel, message["ts"])
        return bool(row and row.version == version_of(message)), runs.last_in(db, thread)

    async def _outside_any_run(self, channel: str, message: Json) -> None:
        """Handle a message in a thread that has no run, or whose root is only just being posted."""

        def suspects(db: Connection) -> list[str]:
            thread = runs.thread_at(db, channel, thread_of(message))
            return [thread] if thread else [*posts.roots_in_flight(db, channel_lane(channel))]

        opening = await self._log.db.read(suspects) if message.get("thread_ts") else []
        for run_id in opening:
            await self._log.write(partial(Transaction.mark_unread, run_id=run_id))
        if opening or not message.get("user"):
            return
        if channel.startswith("D"):
            await self._direct_message(channel, message)
        elif self._mentions_me(message):
            await self._answer_mention(channel, message)

    def _mentions_me(self, message: Json) -> bool:
        return not message.get("bot_id") and self._workspace.api.me.user in mentioned(
            message.get("text") or ""
        )

    async def _answer_mention(self, channel: str, message: Json) -> None:
        """Answer a question from the log, and anything else with a hint."""
        said = await self._reader.read(channel, message)
        question = _ASK.sub("", said.bare.strip(), count=1) if _ASK.match(said.bare.strip()) else said.bare
        if question == said.bare and not seems_to_ask(question):
            await self._answer_once(channel, message, HINT)
        elif await self._is_first(said):
            where = Where(said.author.id, channel, said.thread_ts, is_public=True)
            self.desk.ask(question[:MAX_QUESTION] or "?", where)

    async def _direct_message(self, channel: str, message: Json) -> None:
        postpone = partial(self.direct.postpone, message["user"], message["ts"], thread_of(message))
        if self._runtime.clock.now() - float(version_of(message)) > LATE_SECONDS and await postpone():
            return
        try:
            async with asyncio.timeout(LOOKUP_SECONDS):
                said = await self._reader.read(channel, message)
        except (TimeoutError, SlackError):
            if await postpone():
                return
            raise
        await self.direct.take(said)

    async def _greet(self, said: Incoming) -> None:
        await self._is_first(said)
        self.desk.greet(said)

    async def _is_first(self, said: Incoming) -> bool:
        """Mark a message as dealt with, and tell whether it was not so before."""

        def work(db: Connection) -> bool:
            known = messages.get(db, self._team, said.channel, said.ts)
            messages.put(db, self._team, said.channel, said.ts, said.thread_ts, said.version, deleted=False)
            return known is None

        return await self._log.db.write(work)

    async def _handle_mention(self, channel: str, message: Json, after: float = 0) -> bool:
        """Act on `@Moot debate …` or `@Moot record …`. One from before `after` is only history."""
        rest = self._reader.after_mention(message.get("text") or "")
        if not rest or message.get("bot_id"):
            return False
        if _COMMAND.fullmatch(rest) and float(message["ts"]) >= after:
            await self._answer_once(channel, message, COMMAND_HINT)
            return True
        if not (verb := _DEBATE.match(rest) or _RECORD.match(rest)):
            return False
        ts, key = message["ts"], message_key(channel, message["ts"])

        def is_done(db: Connection) -> bool:
            row = messages.get(db, self._team, channel, ts)
            return bool(runs.by_request(db, key) or (row and row.version == version_of(message)))

        if float(ts) < after or await self._log.db.read(is_done):
            return False
        request = Request(
            "", starter=message["user"], channel=channel, thread_ts=thread_of(message), since=ts
        )
        try:
            with priority(Priority.PERSON):
                if verb.re is _DEBATE:
                    await self.start(rest[verb.end() :], replace(request, key=key))
                else:
                    await self._record(rest[verb.end() :], message, replace(request, key=key))
        except Refusal as refusal:
            await self._answer_once(channel, message, str(refusal))
        return True

    async def _record(self, text: str, message: Json, request: Request) -> None:
        """Record what follows `@Moot record` at once, or with nothing there, draft it from the thread."""
        assert request.channel and request.thread_ts and request.starter
        if not text.strip():
            if await self._is_first(await self._reader.read(request.channel, message)):
                self.desk.draft(
                    Where(request.starter, request.channel, message.get("thread_ts")), request.thread_ts
                )
            return
        text, flags = split_flags(await self._reader.plain(text), ("supersedes",))
        topic, decision, why = split_typed(text)
        by = await self._workspace.people.checked(request.starter)
        topic = topic or await self._reader.named(await self._subject(request))
        new = NewDecision(decision, by, topic, why, supersedes=flags.get("supersedes", ""))
        await self.desk.record(new, replace(request, by=by))

    async def _answer_once(self, channel: str, message: Json, text: str) -> None:
        def work(tx: Transaction) -> None:
            ts, version = message["ts"], version_of(message)
            row = messages.get(tx.db, self._team, channel, ts)
            if not (row and row.version == version):
                messages.put(tx.db, self._team, channel, ts, thread_of(message), version, deleted=False)
                tx.notify_user(message["user"], channel, text, thread_ts=message.get("thread_ts"))

        await self._log.write(work)

    async def _subject(self, request: Request) -> str:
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

    async def _lost(self, run: RunRow, refused: Refused) -> None:
        if refused.code == "thread_not_found":
            return await self.deleted(run.channel, run.thread_ts, run.thread_ts)
        end = e.Ended(type="failed", error=explain(refused), channel_lost=True)
        await self._log.write(lambda tx: give_up(tx, tx.thread(run.thread), end))


def as_topic(message: Json) -> str:
    """Return a message as a topic. The whole message is evidence too, so cutting it loses nothing."""
    text = decode(message_text(message), {}, keep_mentions=True).strip()
    room = MAX_TOPIC // 4
    return text if len(text) <= room else text[:room].rsplit(" ", 1)[0] + "…"


def _caught_up(run: RunRow, tx: Transaction) -> None:
    runs.caught_up(tx.db, run.id, run.behind)
    tx.thread_read = True
    if not (state := tx.load(run.id)).end:
        tx.touch(state)
