"""Tells other systems of decisions: it sends the outbox's webhooks, and keeps the list of public channels."""

import logging
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from bot import webhook
from bot.decisions.records import records
from bot.discussion.report import moment
from bot.engine.runtime import Runtime
from bot.eventlog.snapshot import Snapshot
from bot.slack.errors import Unclear
from bot.slack.pacing import Priority, priority
from bot.slack.workspace import Workspace
from bot.text.durations import DAY
from storage import decisions, posts, preferences
from storage.posts import PostRow

logger = logging.getLogger(__name__)

GIVE_UP_SECONDS = DAY
REFRESH_SECONDS = 3600


class Notifier:
    """Sends what `notify` in moot.yml asks for."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._runtime, self._db, self._workspace = runtime, runtime.log.db, workspace
        self._next_look = 0.0

    async def send(self, post: PostRow) -> None:
        """Deliver one webhook, or raise to have the outbox try again. Its key is the same each time."""
        kind, at = post.ref.split(" ")
        target, now = self._runtime.config.notify, self._runtime.clock.now()
        record = await self._runtime.log.read(partial(_record, post.run_id, kind)) if target else None
        if target and record and await self._is_wanted(record["channel"], target.channels):
            body = {"type": f"decision.{kind}", "timestamp": moment(float(at)), "data": record}
            outcome = await webhook.deliver(target.url, body, secret=target.secret, key=post.id, now=now)
            if (
                isinstance(outcome, webhook.Retry | webhook.WebhookUnclear)
                and now < float(at) + GIVE_UP_SECONDS
            ):
                raise Unclear(outcome.reason)
            if not isinstance(outcome, webhook.Delivered):
                logger.warning("The webhook for decision %s is given up. %s", post.run_id, outcome.reason)
        await self._db.write(partial(posts.settle, post_id=post.id, revision=post.revision, ts=None))

    async def store_public_channels(self) -> float:
        """Note which channels are public, for an export that cannot ask Slack. Return when to look again."""
        if (now := self._runtime.clock.now()) < self._next_look:
            return self._next_look
        if await self._db.read(lambda db: decisions.after(db, 0, 1)):
            with priority(Priority.BULK):
                public = {one.id for one in (await self._workspace.channels.own()).values() if one.public}
            stored = await self._db.read(lambda db: preferences.every(db, "public"))
            for channel in public ^ stored.keys():
                await self._db.write(
                    partial(preferences.switch, kind="public", name=channel, on=channel in public)
                )
        self._next_look = now + REFRESH_SECONDS
        return self._next_look

    async def _is_wanted(self, channel: str | None, named: Collection[str]) -> bool:
        channels = self._workspace.channels
        if channel is None:
            return not named
        if not named:
            return channel in await channels.public([channel])
        own = (await channels.own()).get(channel)
        return channel in named or bool(own and own.name in named)


def _record(run_id: str, kind: str, snapshot: Snapshot) -> Mapping[str, Any] | None:
    if kind == "removed":
        return {"id": run_id, "channel": snapshot.row(run_id).channel}
    return next(iter(records(snapshot.db, decisions.of_runs(snapshot.db, [run_id]))), None)
