"""Brings one message in Slack up to date with the log."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from bot.clock import Clock
from bot.slack.api import Json
from bot.slack.errors import ARCHIVED, OPERATOR_CAN_FIX, NotLeading, Refused, explain
from bot.slack.incoming import RESULT_TYPE
from bot.slack.markup import message_text
from bot.slack.notes import CLOCK_SKEW, LANDING_SECONDS, NO_PREVIEWS, send_note
from bot.slack.parts import Parts
from bot.slack.posts import NOTES
from bot.slack.render.blocks import Draft
from bot.slack.render.parts import next_form, with_continuations, without_cause
from bot.slack.render.turn import edited_turn
from bot.slack.workspace import Workspace
from storage import posts
from storage.database import Database
from storage.posts import PostRow

logger = logging.getLogger(__name__)

POST_TYPE, REQUEST_TYPE = "moot_post", "moot_request"

_CHANNEL_LOST = (*ARCHIVED, "channel_not_found", "not_in_channel")
_ROOT_GONE = ("message_not_found", "thread_not_found")


@dataclass(frozen=True)
class Rendered:
    """A post as it should look at one revision."""

    revision: int
    draft: Draft | None
    """None when Slack should show nothing."""
    thread_ts: str | None
    about: str | None = None
    """For a direct message, the channel that it tells of."""
    continuations: int = 0
    """How many more messages the rest of it takes."""


class PostSource(Protocol):
    """The outbox's view of the runs, or of recaps."""

    async def render(self, post: PostRow) -> Rendered: ...

    async def delivered(self, post: PostRow, revision: int, ts: str, *, late: bool) -> None:
        """Settles the post. `late` means that it was found in Slack some time after it went up."""

    async def root_gone(self, post: PostRow) -> None: ...

    async def undeliverable(self, post: PostRow, refused: Refused) -> None: ...

    async def erased(self, post: PostRow) -> None:
        """Is told that the post has lost words, which may have been quoted from it."""

    async def not_erased(self, post: PostRow) -> None:
        """Tells those whose words the post was to lose that it still has them."""


SourceOf = Callable[[PostRow], PostSource]


class PostSender:
    """Creates or edits one post. After an unclear attempt it looks in Slack first, so none is doubled."""

    def __init__(self, db: Database, workspace: Workspace, source_of: SourceOf, clock: Clock) -> None:
        self._db, self._source_of, self._clock = db, source_of, clock
        self._workspace, self._api, self._direct_channel = workspace, workspace.api, workspace.channels.direct
        self.since: float | None = None
        """When this server began to post. None once it has stopped."""
        self._rooted: set[str] = set()
        self._shown: dict[str, tuple[float | None, int]] = {}
        """For each continuation, a hash of what Slack was last given, and `since` at that time."""
        self._sending: set[asyncio.Future[None]] = set()

    async def idle(self) -> None:
        """Returns once no new post is between being sent and being recorded."""
        if self._sending:
            await asyncio.wait(self._sending)

    async def send(self, post: PostRow) -> None:
        """Deliver a post, or report to its source that it cannot be delivered."""
        try:
            if post.lane == NOTES:
                await send_note(self._db, self._workspace, post, self._clock.now(), self._check)
            else:
                await self._send(post, await self._db.read(partial(Parts.of, post)))
        except Refused as refused:
            if refused.code in OPERATOR_CAN_FIX:
                raise
            if refused.code in _ROOT_GONE and not post.ts:
                await self._source_of(post).root_gone(post)
            elif post.ts or post.recipient:
                fix = explain(refused) if refused.code == "messages_tab_disabled" else ""
                logger.warning("Post %s was given up. %s %s", post.id, refused, fix)
                if post.ts and post.note and refused.code not in _ROOT_GONE and await self._is_stale(post):
                    await self._source_of(post).not_erased(post)
                await self._settle(post, post.revision, post.ts)
            else:
                await self._source_of(post).undeliverable(post, refused)

    async def _is_stale(self, post: PostRow) -> bool:
        """Say whether Slack may show other words than it should. An erasure redraws more than it changes."""
        draft = (await self._draw(post, await self._db.read(partial(Parts.of, post)))).draft
        try:
            shown = await self._workspace.reader.root(post.channel, post.ts)
        except Refused:
            return True
        return draft is None or message_text(shown) != message_text(
            shown | {"text": draft.text, "blocks": draft.blocks}
        )

    async def _send(self, post: PostRow, parts: Parts) -> None:
        try:
            await (self._edit if post.ts else self._create)(post, parts)
        except Refused as refused:
            if (form := next_form(parts.form, refused.code)) is None:
                raise
            logger.warning("Post %s goes out in another form. %s", parts.whole.id, refused)
            await self._db.write(partial(parts.redo, form, post))

    async def _create(self, post: PostRow, parts: Parts) -> None:
        if post.recipient and post.attempted_at is None:
            # Opening a conversation is slow, and most reminders in a long queue are no longer needed.
            first = await self._draw(post, parts)
            if first.draft is None or first.draft.only_as_edit:
                return await self._settle(post, first.revision, None)
        channel = post.channel or await self._direct_channel(post.recipient)
        if post.attempted_at is not None:
            now, landed = self._clock.now(), max(post.attempted_at, self.since or 0) + LANDING_SECONDS
            rendered = await self._draw(post, parts)
            if ts := await self._find(post, channel, rendered.thread_ts):
                await self._continue(parts, rendered)
                # Which revision Slack has is not known, so an edit follows if there were several.
                return await self._source_of(post).delivered(post, 1, ts, late=True)
            if now < landed:
                return await self._db.write(partial(posts.change, post_id=post.id, not_before=landed))
        await self._api.limiter.take("chat.postMessage", channel)
        rendered = await self._render(post, parts)
        if rendered.draft is None or rendered.draft.only_as_edit:
            return await self._settle(post, rendered.revision, None)
        if rendered.thread_ts and post.thread not in self._rooted:
            # Slack reports no deletion of a root without replies, and puts a reply to it in the channel.
            await self._api.call("chat.getPermalink", channel=channel, message_ts=rendered.thread_ts)
            self._rooted.add(post.thread)
        sending = asyncio.get_running_loop().create_future()
        self._sending.add(sending)
        try:
            await self._post(post, parts, channel, rendered, rendered.draft)
        finally:
            self._sending.discard(sending)
            sending.set_result(None)

    async def _draw(self, post: PostRow, parts: Parts) -> Rendered:
        """Draw the whole that a post is the start or a continuation of, and return the post's share."""
        whole = await self._source_of(post).render(parts.whole)
        is_root = not (whole.thread_ts or post.recipient)
        drafts = with_continuations(whole.draft, parts.form, is_root=is_root) if whole.draft else []
        draft = drafts[parts.index] if parts.index < len(drafts) else None
        if not parts.index:
            return replace(whole, draft=draft, continuations=len(drafts[1:]))
        thread_ts = parts.whole.ts if is_root else whole.thread_ts
        return Rendered(post.revision, draft if parts.whole.ts else None, thread_ts, whole.about)

    async def _continue(self, parts: Parts, rendered: Rendered) -> None:
        """Queue a post's continuations. This comes before it is settled, so that a crash loses none."""
        if not parts.index and (rendered.continuations or parts.count):
            await self._db.write(partial(parts.queue, rendered.continuations))

    async def _render(self, post: PostRow, parts: Parts) -> Rendered:
        """Draw a post. Whoever can no longer read a channel is sent nothing about it."""
        rendered = await self._draw(post, parts)
        if (
            rendered.draft
            and rendered.about
            and not await self._workspace.may_read(post.recipient, rendered.about)
        ):
            return replace(rendered, draft=None)
        return rendered

    async def _post(
        self, post: PostRow, parts: Parts, channel: str, rendered: Rendered, draft: Draft
    ) -> None:
        await self._db.write(
            partial(posts.change, post_id=post.id, attempted_at=self._clock.now(), channel=channel)
        )
        sent = await self._write(
            "chat.postMessage",
            draft,
            channel=channel,
            thread_ts=rendered.thread_ts,
            reply_broadcast=draft.broadcast or None,
            metadata=_metadata(post, draft),
            **NO_PREVIEWS,
            **draft.identity,
        )
        if rendered.thread_ts and "ts" in sent.get("message", {}) and not sent["message"].get("thread_ts"):
            with suppress(Refused):
                await self._api.call("chat.delete", channel=channel, ts=sent["ts"])
            return await self._source_of(post).root_gone(post)
        self._remember(post, draft)
        await self._continue(parts, rendered)
        await self._source_of(post).delivered(post, rendered.revision, sent["ts"], late=False)

    async def _find(self, post: PostRow, channel: str, thread_ts: str | None) -> str | None:
        method = "conversations.replies" if thread_ts else "conversations.history"
        oldest = f"{post.attempted_at - CLOCK_SKEW:.6f}"
        where: Json = {"channel": channel, "oldest": oldest, "include_all_metadata": True}
        where |= {"ts": thread_ts} if thread_ts else {}
        async for message in self._api.pages(method, "messages", **where):
            payload = (message.get("metadata") or {}).get("event_payload") or {}
            if message.get("bot_id") == self._api.me.bot and payload.get("post") == post.id:
                return str(message["ts"])
        return None

    async def _edit(self, post: PostRow, parts: Parts) -> None:
        # Most edits of a long post change only its start.
        if shown := self._shown.pop(post.id, None):
            draft = (await self._render(post, parts)).draft
            if shown == (self.since, hash(repr(draft))):
                self._remember(post, draft)
                return await self._settle(post, post.revision, post.ts)
        await self._api.limiter.take("chat.update")
        rendered = await self._render(post, parts)
        await self._continue(parts, rendered)
        where = {"channel": post.channel or await self._direct_channel(post.recipient), "ts": post.ts}
        try:
            if parts.whole.what == "turn":
                return await self._edit_turn(post, parts, rendered, where)
            if rendered.draft is None:
                await self._api.call("chat.delete", **where)
            else:
                await self._update(post, rendered.draft, where)
        except Refused as refused:
            if refused.code == "message_not_found" and post.what == "card" and rendered.thread_ts is None:
                return await self._source_of(post).root_gone(post)
            if refused.code in _CHANNEL_LOST and not post.recipient:
                await self._source_of(post).undeliverable(post, refused)
                if not post.note:
                    return None
            raise
        self._remember(post, rendered.draft)
        if post.note:
            await self._source_of(post).erased(post)
        await self._settle(post, rendered.revision, post.ts if rendered.draft else None)

    async def _edit_turn(self, post: PostRow, parts: Parts, rendered: Rendered, where: Json) -> None:
        """Take erased words out of a panelist's post: by an edit, or failing that by deleting it."""
        draft, ts = edited_turn(rendered.draft), post.ts
        try:
            await self._update(post, draft, where)
        except Refused as refused:
            is_final = refused.code not in (*OPERATOR_CAN_FIX, *_ROOT_GONE, *_CHANNEL_LOST)
            if not (post.note and is_final and next_form(parts.form, refused.code) is None):
                raise
            await self._api.call("chat.delete", **where)
            ts = None
        await self._settle(post, rendered.revision, ts)

    async def _update(self, post: PostRow, draft: Draft, where: Json) -> None:
        # By default Slack takes an edit's `text` as typed, and shows its links and mentions as markup.
        await self._write("chat.update", draft, metadata=_metadata(post, draft), parse="none", **where)

    def _remember(self, post: PostRow, draft: Draft | None) -> None:
        if draft and post.what == posts.PART:
            self._shown[post.id] = (self.since, hash(repr(draft)))

    async def _write(self, method: str, draft: Draft, **args: Any) -> Json:
        try:
            return await self._api.call(
                method, paced=True, check=self._check, text=draft.text, blocks=draft.blocks, **args
            )
        except Refused as refused:
            if (simpler := without_cause(draft, refused.code)) == draft:
                raise
            logger.warning("A message goes out without its chart, links or buttons. %s", refused)
            await self._api.limiter.take(method, args["channel"])
            return await self._write(method, simpler, **args)

    def _check(self) -> None:
        if self.since is None or not self._db.has_beaten_lately:
            raise NotLeading("It is left for the server that posts next.")

    async def _settle(self, post: PostRow, revision: int, ts: str | None) -> None:
        await self._db.write(partial(posts.settle, post_id=post.id, revision=revision, ts=ts))


def _metadata(post: PostRow, draft: Draft) -> Json:
    payload = {"post": post.id, "run": post.run_id}
    if draft.request:
        return {"event_type": REQUEST_TYPE, "event_payload": payload | draft.request}
    if draft.decision is None:
        return {"event_type": POST_TYPE, "event_payload": payload}
    return {"event_type": RESULT_TYPE, "event_payload": {**payload, "decision": draft.decision}}
