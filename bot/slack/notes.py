"""Shows a notice to one person: in its thread if it has one, and else as near to that as Slack allows."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from bot.slack.api import Json
from bot.slack.errors import LINKS_BLOCKED, MALFORMED, TOO_LONG, Refused
from bot.slack.render.blocks import Draft
from bot.slack.render.notices import note
from bot.slack.render.parts import Form, in_order, next_form, without_cause
from bot.slack.workspace import Workspace
from storage import posts
from storage.database import Database
from storage.posts import PostRow

logger = logging.getLogger(__name__)

CLOCK_SKEW = 600
LANDING_SECONDS = 6
"""A post that got no answer may still be on its way for so long, and so not be found."""
NO_PREVIEWS: Json = {"unfurl_links": False, "unfurl_media": False}

Check = Callable[[], None]
"""Raises if another server may have taken over the sending."""


@dataclass(frozen=True)
class Address:
    """Whom a notice is for, and where it belongs. With `stays`, all in the channel see it."""

    user: str
    channel: str | None
    thread_ts: str | None = None
    url: str | None = None
    stays: bool = False


async def send_note(db: Database, workspace: Workspace, post: PostRow, now: float, check: Check) -> None:
    """Take a queued notice one step: split it, or show its next part.

    A message that stays is looked for after an unclear attempt. Slack keeps no trace of an ephemeral one, so
    that may be shown twice.
    """
    fields = json.loads(post.note)
    draft, form = _draft(fields), Form(fields.get("form", Form.USUAL))
    if "form" not in fields and len(in_order(draft)) > 1:
        return await db.write(partial(_advance, post, partial(_split, form)))
    to = Address(post.recipient, post.channel, fields["thread_ts"], fields["url"], fields.get("stays", False))
    if draft.blocks and (to.stays or to.channel in (None, to.user)):
        mark = f"{post.id}:{form}:{len(fields.get('rest', ()))}"
        draft = replace(draft, blocks=[draft.blocks[0] | {"block_id": mark}, *draft.blocks[1:]])
        if post.attempted_at and await _has_landed(workspace, to, mark, post.attempted_at):
            return await db.write(partial(_advance, post, lambda fields: []))
        if post.attempted_at and now < (landed := post.attempted_at + LANDING_SECONDS):
            return await db.write(partial(posts.change, post_id=post.id, not_before=landed))
        await db.write(partial(posts.change, post_id=post.id, attempted_at=now))
    try:
        await show(workspace, to, draft, check)
    except Refused as refused:
        if (fallback := next_form(form, refused.code)) is None:
            raise
        logger.warning("A notice goes out in another form. %s", refused)
        await db.write(partial(_advance, post, partial(_split, fallback)))
    else:
        await db.write(partial(_advance, post, lambda fields: []))


async def show(workspace: Workspace, to: Address, draft: Draft, check: Check | None = None) -> None:
    """Show one message now, or raise `SlackError`."""
    try:
        await _show(workspace, to, {"text": draft.text, "blocks": draft.blocks}, check)
    except Refused as refused:
        if (simpler := without_cause(draft, refused.code)) == draft:
            raise
        await show(workspace, to, simpler, check)


async def _show(workspace: Workspace, to: Address, message: Json, check: Check | None) -> None:
    # A response URL works where the bot is not a member, but it answers in the channel.
    in_thread = to.thread_ts and (to.stays or await _has_replies(workspace, to))
    if in_thread and await _in_channel(workspace, to, to.thread_ts, message, check):
        return
    if to.url and check:
        check()
    if to.url and await workspace.api.respond(to.url, message):
        return
    if not (in_thread and to.stays) and await _in_channel(workspace, to, None, message, check):
        return
    direct = await workspace.channels.direct(to.user)
    await workspace.api.call("chat.postMessage", check=check, channel=direct, **NO_PREVIEWS, **message)


async def _has_landed(workspace: Workspace, to: Address, mark: str, attempted_at: float) -> bool:
    """Tell whether Slack has the message whose first block has this id."""
    channel = to.channel if to.stays else await workspace.channels.direct(to.user)
    where: Json = {"channel": channel, "oldest": f"{attempted_at - CLOCK_SKEW:.6f}"}
    where |= {"ts": to.thread_ts} if to.stays and to.thread_ts else {}
    pages = workspace.api.pages(
        "conversations.replies" if "ts" in where else "conversations.history", "messages", **where
    )
    try:
        return mark in [block.get("block_id") async for one in pages for block in one.get("blocks", ())[:1]]
    except Refused:
        return False


async def _has_replies(workspace: Workspace, to: Address) -> bool:
    """Slack takes a private message for a thread that has no replies, and shows it to nobody."""
    if not (to.channel and to.thread_ts):
        return False
    try:
        return bool((await workspace.reader.root(to.channel, to.thread_ts)).get("reply_count"))
    except Refused:
        return False


async def _in_channel(
    workspace: Workspace, to: Address, thread_ts: str | None, message: Json, check: Check | None
) -> bool:
    """Return False if Slack refuses the place. A refusal of the content is raised."""
    if to.channel in (None, to.user):
        return False
    where: Json = {"channel": to.channel, "thread_ts": thread_ts}
    try:
        if to.stays:
            await workspace.api.call("chat.postMessage", check=check, **NO_PREVIEWS, **where, **message)
        else:
            await workspace.api.call("chat.postEphemeral", check=check, user=to.user, **where, **message)
    except Refused as refused:
        if refused.code in TOO_LONG | MALFORMED | LINKS_BLOCKED:
            raise
        return False
    return True


def _draft(fields: Json) -> Draft:
    # Format 0001 stored only plain text.
    return Draft(fields["text"], fields["blocks"]) if "blocks" in fields else note(fields["text"])


def _split(form: Form, fields: Json) -> list[Json]:
    return [{"text": one.text, "blocks": one.blocks, "form": form} for one in in_order(_draft(fields), form)]


def _advance(post: PostRow, in_its_place: Callable[[Json], list[Json]], db: Connection) -> None:
    """Replace a notice's first part. Its row is read again, since words may have been erased from it."""
    row = posts.get(db, post.id)
    if row is None or row.note is None or row.revision != post.revision:
        return
    fields = json.loads(row.note)
    if parts := [*in_its_place(fields), *fields.get("rest", ())]:
        posts.change(db, post.id, note=json.dumps(fields | parts[0] | {"rest": parts[1:]}), attempted_at=None)
    else:
        posts.settle(db, post.id, post.revision, None)
