"""Uploads a brief to its thread as a file, and deletes the file once words in it are erased.

In the outbox, such a post's `ts` is the file's id. It is stored before the file is shared, so that none is
left behind that Moot could not delete.
"""

import asyncio
import logging
from functools import partial

from bot.clock import Clock
from bot.debates.briefs import FileRequest, brief_file, digest
from bot.discussion.state import State
from bot.discussion.verdicts.memo import brief_markdown
from bot.eventlog.log import EventLog
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack.api import SlackApi
from bot.slack.errors import BAD_TOKEN, Refused, explain
from bot.slack.notes import LANDING_SECONDS
from storage import posts
from storage.posts import PostRow

logger = logging.getLogger(__name__)

_GONE = ("file_not_found", "file_deleted")


class BriefFiles:
    """The outbox's sender for posts of the kind `brief_file`."""

    def __init__(self, log: EventLog, api: SlackApi, clock: Clock) -> None:
        self._log, self._api, self._clock = log, api, clock

    async def send(self, post: PostRow) -> None:
        """Bring the file up to date. After an unclear upload it is deleted first, so none is doubled."""
        wanted, is_unclear = FileRequest.of(post.ref), post.attempted_at is not None
        if is_unclear and self._clock.now() < (landed := post.attempted_at + LANDING_SECONDS):
            return await self._log.db.write(partial(posts.change, post_id=post.id, not_before=landed))
        state, text = await self._log.read(partial(_brief_of, post.run_id))
        is_current, file_id = digest(text) == wanted.digest and bool(state.thread_ts), post.ts
        try:
            if file_id and (is_unclear or not is_current):
                await self._delete(file_id)
                file_id = None
            if is_current and not file_id:
                file_id = await self._upload(post, state, text, wanted.form)
        except Refused as refused:
            if refused.code in BAD_TOKEN:
                raise
            logger.warning("Post %s was given up. %s", post.id, refused)
            await self._log.write(partial(_tell, post, refused, is_kept=bool(file_id)))
        await self._log.db.write(partial(posts.settle, post_id=post.id, revision=post.revision, ts=file_id))

    async def _upload(self, post: PostRow, state: State, text: str, form: str) -> str:
        content, name = await asyncio.to_thread(brief_file, text, form), f"brief-{state.id}.{form}"
        place = await self._api.call("files.getUploadURLExternal", filename=name, length=len(content))
        file_id = str(place["file_id"])
        await self._api.upload(place["upload_url"], content)
        await self._log.db.write(
            partial(posts.change, post_id=post.id, ts=file_id, attempted_at=self._clock.now())
        )
        await self._api.call(
            "files.completeUploadExternal",
            files=[{"id": file_id, "title": name}],
            channel_id=post.channel,
            thread_ts=state.thread_ts,
        )
        return file_id

    async def _delete(self, file_id: str) -> None:
        try:
            await self._api.call("files.delete", file=file_id)
        except Refused as refused:
            if refused.code not in _GONE:
                raise


def _brief_of(run_id: str, snapshot: Snapshot) -> tuple[State, str]:
    state = snapshot.load(run_id)
    return state, brief_markdown(state, snapshot.history(state))


def _tell(post: PostRow, refused: Refused, tx: Transaction, *, is_kept: bool) -> None:
    state, wanted = tx.load(post.run_id), FileRequest.of(post.ref)
    if not is_kept:
        cause = explain(refused) if refused.code == "missing_scope" else f"Slack refused it ({refused.code})."
        command = f"moot discussion brief {state.id} --output brief.{wanted.form}"
        text = f"I could not upload the file. {cause} The dashboard has it too, and so does `{command}`."
        return tx.notify_user(wanted.user, post.channel, text, thread_ts=state.thread_ts)
    text = (
        f"Words were deleted or edited, and my file brief-{state.id}.{wanted.form} may still repeat them. "
        f"Slack does not let me delete it ({refused.code}), so ask an admin to: {state.link}"
    )
    for user in dict.fromkeys((post.note or wanted.user).split()):
        tx.notify_user(user, None, text, post_id=f"kept:{post.id}:{user}")
