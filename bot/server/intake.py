"""Takes in a thread's messages, as they happen or after a gap."""

import asyncio
import logging
from functools import partial

from sqlalchemy import Connection

from bot.debates.messages import give_up, message_key, store_deletion, store_message
from bot.decisions.desk import DecisionDesk
from bot.decisions.record_messages import follow_deletion
from bot.discussion import events as e
from bot.discussion.verdicts.results import MARKER
from bot.engine.runtime import Runtime
from bot.eventlog.transaction import Transaction
from bot.server.debate_desk import LOOKUP_SECONDS, DebateDesk
from bot.server.direct import DirectMessages
from bot.server.inbox import Inbox
from bot.server.mentions import Mentions
from bot.slack.api import Json
from bot.slack.errors import OPERATOR_CAN_FIX, Refused, SlackError, explain
from bot.slack.incoming import Incoming, thread_of, version_of
from bot.slack.posts import channel_lane
from bot.slack.workspace import Workspace
from storage import inbox, messages, posts, runs
from storage.runs import RunRow

logger = logging.getLogger(__name__)

LATE_SECONDS = 45
BATCH = 50


class Intake:
    """Reads what Slack sends, and hands it to its run, its collection or `Mentions`."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._runtime, self._log, self._workspace = runtime, runtime.log, workspace
        self._reader = workspace.reader
        self.desk = DecisionDesk(runtime, workspace)
        self.debates = DebateDesk(runtime, workspace)
        self.mentions = Mentions(runtime, workspace, self.debates, self.desk)
        self.direct = DirectMessages(runtime, workspace, self.desk)
        self.inbox = Inbox(
            runtime,
            {
                "question": self.desk.answer,
                "draft": self.desk.draft,
                "direct": self.direct.answer,
                "mention": self.mentions.answer,
                "debate": self.mentions.start_debate,
            },
        )

    @property
    def _team(self) -> str:
        return self._workspace.api.me.team

    async def message(self, channel: str, message: Json) -> None:
        """Take in a new or edited message. It is stored, or its thread marked unread, before this returns."""
        if message.get("subtype") == "tombstone":
            return await self.deleted(channel, message["ts"], message["ts"])
        if not self._reader.is_talk(message) or await self.mentions.run_command(channel, message):
            return None
        known, last = await self._log.db.read(partial(self._look_up, channel, message))
        if last is None:
            return await self._outside_any_run(channel, message)
        if known:
            return None
        if await self._is_for_the_log(channel, message):
            return await self.mentions.take(channel, message)
        if self._runtime.clock.now() - float(version_of(message)) > LATE_SECONDS:
            # Slack sends an event again minutes later, when the message may be gone with no event to say so.
            return await self._log.write(lambda tx: tx.mark_unread(last))
        try:
            async with asyncio.timeout(LOOKUP_SECONDS):
                said = await self._reader.read(channel, message)
        except (TimeoutError, SlackError):
            return await self._log.write(lambda tx: tx.mark_unread(last))
        await self._log.write(lambda tx: store_message(tx, self._team, said, self._runtime.config))

    async def deleted(self, channel: str, ts: str, thread_ts: str) -> None:
        def work(tx: Transaction) -> None:
            follow_deletion(tx, self._team, channel, ts)
            store_deletion(tx, self._team, channel, ts, thread_ts)

        if (key := message_key(channel, ts)) in await self._log.db.read(inbox.waiting):
            await self._log.db.write(partial(inbox.remove, item_id=key))
        if await self._log.db.read(lambda db: runs.thread_at(db, channel, thread_ts)):
            await self._log.write(work)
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
            await self._store_missed(run, [one for one in talk if known.get(one["ts"]) != version_of(one)])

    async def _store_missed(self, run: RunRow, missed: list[Json]) -> None:
        """Record messages in order, many to a transaction. A mention is acted on in its place among them."""
        batch: list[Incoming] = []

        def record(heard: list[Incoming], tx: Transaction) -> None:
            for said in heard:
                store_message(tx, self._team, said, self._runtime.config, in_order=True)

        await self._workspace.people.strangers({one["user"] for one in missed if one.get("user")})
        for message in missed:
            if batch and (len(batch) >= BATCH or self._reader.after_mention(message.get("text") or "")):
                await self._log.write(partial(record, batch))
                batch = []
            if await self.mentions.run_command(run.channel, message, run.created_at):
                continue
            if await self._is_for_the_log(run.channel, message):
                await self.mentions.take(run.channel, message)
            else:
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
        elif self.mentions.is_mention(message):
            await self.mentions.take(channel, message)

    async def _is_for_the_log(self, channel: str, message: Json) -> bool:
        """Tell whether a message mentions the bot under a record or a digest, which no panel answers."""
        rest = self._reader.after_mention(message.get("text") or "")
        if not (rest and self.mentions.is_mention(message)) or MARKER.match(rest):
            return False
        thread = await self._log.read(lambda snapshot: snapshot.thread_at(channel, thread_of(message)))
        last = thread.latest if thread else None
        if not (last and (last.spec.is_record or last.ended_with_digest)):
            return False
        return float(message["ts"]) > max(last.ended_at or last.created_at, float(last.since or 0))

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

    async def _lost(self, run: RunRow, refused: Refused) -> None:
        if refused.code == "thread_not_found":
            return await self.deleted(run.channel, run.thread_ts, run.thread_ts)
        end = e.Ended(type="failed", error=explain(refused), channel_lost=True)
        await self._log.write(lambda tx: give_up(tx, tx.thread(run.thread), end))


def _caught_up(run: RunRow, tx: Transaction) -> None:
    runs.caught_up(tx.db, run.id, run.behind)
    tx.thread_read = True
    if not (state := tx.load(run.id)).end:
        tx.touch(state)
