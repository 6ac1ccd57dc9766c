"""Keeps what debates took from elsewhere in Slack true to it: as events come, and by asking after a gap."""

from collections.abc import Collection
from functools import partial

from bot.debates import citations as following
from bot.debates.erasure import follow_topic
from bot.debates.messages import message_key
from bot.discussion.facts.sources import Source, linked_message
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.eventlog.snapshot import Snapshot
from bot.slack.api import Json
from bot.slack.errors import OPERATOR_CAN_FIX, Refused
from bot.slack.incoming import thread_of, version_of
from bot.slack.markup import message_text
from bot.slack.pacing import Priority, priority
from bot.slack.workspace import Workspace
from storage import citations, events, runs
from storage.runs import RunRow

LOOK_SECONDS = 3600
_GONE = ("thread_not_found", "message_not_found", "file_not_found", "file_deleted")


class Cited:
    """Hands changes to linked messages, files and channels to `debates.citations`."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._log, self._clock, self._workspace = runtime.log, runtime.clock, workspace
        self._next_look = 0.0

    async def message_changed(self, channel: str, before: Json, after: Json | None) -> None:
        """Follow a change to any message that the bot hears of. With nothing `after`, it was deleted."""
        for file in (after or {}).get("files", ()):
            if file.get("mode") == "tombstone":
                await self.file_deleted(file["id"], before.get("user"))
        if after is None and (files := [file["id"] for file in before.get("files", ())]):
            await self._log.write(partial(following.check_linked_files, file_ids=files))
        if after is None or "edited" in after:
            await self._follow_links(channel, after or before, is_deleted=after is None)
        if message_text(before) != message_text(after or {}):
            await self._follow_topic(channel, before, after)

    async def file_deleted(self, file_id: str, writer: str | None = None) -> None:
        if await self._log.db.read(lambda db: citations.runs_citing(db, ["file", "linked_file"], [file_id])):
            await self._log.write(lambda tx: following.withdraw_file(tx, file_id, writer))

    async def turned_private(self, channel: str) -> None:
        await self._log.write(lambda tx: following.withdraw_channel(tx, channel))
        await self._log.write(following.check_linked_files)

    async def check_channels(self) -> float:
        """Look for cited channels that turned private unseen. Return when to look again."""
        if (now := self._clock.now()) >= self._next_look:
            with priority(Priority.BULK):
                await self._check_channels(None)
            self._next_look = now + LOOK_SECONDS
        return self._next_look

    async def catch_up(self, run: RunRow) -> None:
        """Ask Slack about all that a run's thread has taken from it."""
        await self._check_channels(run.thread)
        for state, source in await self._log.read(partial(_sources_read, run.thread)):
            try:
                if source.ref.slack_file:
                    await self._check_file(state, source)
                elif key := linked_message(source.ref.url):
                    await self._check_messages(key, source)
            except Refused as refused:
                # Where the bot is no longer let in, nothing says that anything was deleted.
                if refused.code in OPERATOR_CAN_FIX - {"missing_scope"}:
                    raise

    async def _follow_links(self, channel: str, message: Json, *, is_deleted: bool) -> None:
        key, root = message_key(channel, message["ts"]), message_key(channel, thread_of(message))
        if await self._log.db.read(lambda db: citations.runs_citing(db, ["message"], {key, root})):
            text, version = ("", "") if is_deleted else (await self._text(message), version_of(message))
            writer = None if message.get("bot_id") else message.get("user")
            await self._log.write(lambda tx: following.follow_message(tx, key, root, text, version, writer))

    async def _follow_topic(self, channel: str, before: Json, after: Json | None) -> None:
        """A record's thread is not read, so only the event says what its first message was."""
        ts, key = before["ts"], message_key(channel, before["ts"])

        def unread(snapshot: Snapshot) -> str | None:
            thread = runs.thread_at(snapshot.db, channel, thread_of(before))
            return thread if thread and events.read_text(snapshot.db, key) is None else None

        if self._workspace.reader.is_talk(before) and (thread := await self._log.read(unread)):
            was, now = await self._text(before), await self._text(after or {})
            await self._log.write(lambda tx: follow_topic(tx, thread, ts, was, now, before.get("user")))

    async def _text(self, message: Json) -> str:
        return await self._workspace.reader.plain(message_text(message))

    async def _check_channels(self, thread: str | None) -> None:
        team = self._workspace.api.me.team
        cited = await self._log.db.read(lambda db: citations.channels(db, team, thread))
        for channel in await self._private(cited):
            await self.turned_private(channel)

    async def _private(self, channels: Collection[str]) -> list[str]:
        """A public channel that the bot has left is still public. Slack shows it no private one."""
        found = []
        for channel in set(channels) - await self._workspace.channels.public(channels) if channels else ():
            try:
                info = await self._workspace.api.call("conversations.info", channel=channel)
            except Refused as refused:
                found += [channel] * (refused.code == "channel_not_found")
            else:
                found += [channel] * bool(info["channel"].get("is_private"))
        return found

    async def _check_file(self, state: State, source: Source) -> None:
        try:
            file = (await self._workspace.api.call("files.info", file=source.ref.slack_file))["file"]
        except Refused as refused:
            if refused.code not in _GONE:
                raise
            return await self.file_deleted(source.ref.slack_file)
        if not source.ref.file_id and state.place:
            shared_in = {channel for key in ("channels", "groups", "ims") for channel in file.get(key, ())}
            if state.place.channel not in shared_in and not file.get("channels"):
                why = following.TURNED_PRIVATE
                await self._log.write(lambda tx: following.withdraw_source(tx, state.id, source.id, why))

    async def _check_messages(self, link: str, source: Source) -> None:
        channel, _, ts = link.partition("/")
        try:
            found = {one["ts"]: one for one in await self._workspace.reader.thread(channel, ts)}
        except Refused as refused:
            if refused.code not in _GONE:
                raise
            found = {}
        quoted = {linked_message(one.url): one for one in source.content.excerpts} if source.content else {}
        for key, excerpt in quoted.items():
            if key is None:
                continue
            message = found.get(own := key.partition("/")[2])
            if message is None or message.get("subtype") == "tombstone":
                await self._follow_links(channel, {"ts": own, "thread_ts": ts}, is_deleted=True)
            elif "edited" in message and version_of(message) != excerpt.version:
                await self._follow_links(channel, message | {"thread_ts": ts}, is_deleted=False)


def _sources_read(thread: str, snapshot: Snapshot) -> list[tuple[State, Source]]:
    states = (snapshot.load(row.id) for row in runs.in_thread(snapshot.db, thread))
    found = ((state, source) for state in states for source in state.sources.values())
    return [(state, source) for state, source in found if source.content and source.content.excerpts]
