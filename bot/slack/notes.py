"""Shows a notice to one person: in its thread if it has one, and else as near to that as Slack allows."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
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

NO_PREVIEWS: Json = {"unfurl_links": False, "unfurl_media": False}


@dataclass(frozen=True)
class Address:
    """Whom a notice is for, and where it belongs. With `stays`, all in the channel see it."""

    user: str
    channel: str | None
    thread_ts: str | None = None
    url: str | None = None
    stays: bool = False


async def send_note(db: Database, workspace: Workspace, post: PostRow) -> None:
    """Take a queued notice one step: split it, or show its next part.

    Slack keeps no trace of a private message, so after a crash one part may be shown twice.
    """
    fields = json.loads(post.note)
    draft, form = _draft(fields), Form(fields.get("form", Form.USUAL))
    if "form" not in fields and len(in_order(draft)) > 1:
        return await db.write(partial(_advance, post, partial(_split, form)))
    to = Address(post.recipient, post.channel, fields["thread_ts"], fields["url"], fields.get("stays", False))
    try:
        await show(workspace, to, draft)
    except Refused as refused:
        if (fallback := next_form(form, refused.code)) is None:
            raise
        logger.warning("A notice goes out in another form. %s", refused)
        await db.write(partial(_advance, post, partial(_split, fallback)))
    else:
        await db.write(partial(_advance, post, lambda fields: []))


async def show(workspace: Workspace, to: Address, draft: Draft) -> None:
    """Show one message now, or raise `SlackError`."""
    try:
        await _show(workspace, to, {"text": draft.text, "blocks": draft.blocks})
    except Refused as refused:
        if (simpler := without_cause(draft, refused.code)) == draft:
            raise
        await show(workspace, to, simpler)


async def _show(workspace: Workspace, to: Address, message: Json) -> None:
    # A response URL works where the bot is not a member, but it answers in the channel.
    in_thread = to.thread_ts and (to.stays or await _has_replies(workspace, to))
    if in_thread and await _in_channel(workspace, to, to.thread_ts, message):
        return
    if to.url and await workspace.api.respond(to.url, message):
        return
    if not (in_thread and to.stays) and await _in_channel(workspace, to, None, message):
        return
    direct = await workspace.channels.direct(to.user)
    await workspace.api.call("chat.postMessage", channel=direct, **NO_PREVIEWS, **message)


async def _has_replies(workspace: Workspace, to: Address) -> bool:
    """Slack takes a private message for a thread that has no replies, and shows it to nobody."""
    if not (to.channel and to.thread_ts):
        return False
    try:
        return bool((await workspace.reader.root(to.channel, to.thread_ts)).get("reply_count"))
    except Refused:
        return False


async def _in_channel(workspace: Workspace, to: Address, thread_ts: str | None, message: Json) -> bool:
    """Return False if Slack refuses the place. A refusal of the content is raised."""
    if to.channel in (None, to.user):
        return False
    where: Json = {"channel": to.channel, "thread_ts": thread_ts}
    try:
        if to.stays:
            await workspace.api.call("chat.postMessage", **NO_PREVIEWS, **where, **message)
        else:
            await workspace.api.call("chat.postEphemeral", user=to.user, **where, **message)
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
        posts.change(db, post.id, note=json.dumps(fields | parts[0] | {"rest": parts[1:]}))
    else:
        posts.settle(db, post.id, post.revision, None)
