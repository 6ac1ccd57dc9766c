"""Connects the outbox to the runs: draws each post from the log, and records its delivery there."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from bot.asking.late import make_time
from bot.blockers import nudges
from bot.debates.messages import give_up, message_key, store_deletion
from bot.discussion import events as e
from bot.discussion.kinds import kind_of
from bot.discussion.premises.doubts import every_doubt, is_public
from bot.discussion.spec import Place
from bot.discussion.state import State
from bot.eventlog.log import EventLog
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.slack.delivery import Rendered
from bot.slack.errors import THREAD_CLOSED, Refused, explain
from bot.slack.render.blocks import Draft
from bot.slack.render.messages import render
from bot.slack.workspace import Workspace
from storage import citations, posts
from storage.posts import PostRow

logger = logging.getLogger(__name__)

NOT_ERASED = (
    "Words were deleted or edited, and this post of mine may still repeat them. Slack does not let me "
    "change it, so ask an admin to delete it: "
)

_SHOW_DOUBTS = ("card", "verdict", "brief")


class RunPosts:
    """The outbox's `PostSource`."""

    def __init__(self, log: EventLog, workspace: Workspace) -> None:
        self._log, self._workspace = log, workspace
        self.drawers: dict[str, Callable[[PostRow], Awaitable[Rendered]]] = {}
        """By kind of post, for those that are about several runs, and check for themselves who may read."""
        self.renderers: dict[str, Callable[[Snapshot, State, str], Draft | None]] = {"nudge": nudges.draw}
        """By kind of post, for those that need more than their thread. A layer above adds a loop's steps."""
        self._folded: dict[str, tuple[State, dict[str, int]]] = {}
        """By ended run: its state, and the revisions of the requests that are yet to be drawn from it."""

    async def render(self, post: PostRow) -> Rendered:
        """Draw a post. It is drawn again if it may quote news from another channel against its decision."""
        if draw := self.drawers.get(post.what):
            return await draw(post)
        others: dict[str, Place | None] = {}
        readable: set[str] = set()

        def work(snapshot: Snapshot) -> Rendered:
            now = posts.get(snapshot.db, post.id) or post
            state = self._load(snapshot, now)
            for run in snapshot.thread(post.thread).runs if post.what in _SHOW_DOUBTS else ():
                news = (doubt.news for doubt in every_doubt(run))
                shown = (one.channel for one in news if is_public(one) or one.channel == post.channel)
                others.update(dict.fromkeys(shown, run.place))
                run.readable = readable
            if renderer := self.renderers.get(post.what):
                draft = renderer(snapshot, state, post.ref)
            else:
                draft = render(
                    post.what, post.ref, state, snapshot.thread(post.thread), partial(snapshot.history, state)
                )
            rendered = Rendered(now.revision, draft, None)
            if post.recipient:
                return replace(rendered, about=state.place.channel if state.place else None)
            if post.what == "card":
                return replace(rendered, thread_ts=snapshot.load(state.card).origin.thread_ts)
            # With no root, a reply would land in the channel.
            return replace(
                rendered, thread_ts=state.thread_ts, draft=rendered.draft if state.thread_ts else None
            )

        rendered = await self._log.read(work)
        readable = {one for one, place in others.items() if await self._workspace.may_repeat(one, place)}
        return await self._log.read(work) if readable else rendered

    def _load(self, snapshot: Snapshot, post: PostRow) -> State:
        """Load a post's run. The requests of one that has ended, which are edited one by one, share a fold.

        Whatever changes a post raises its revision, so a state serves the revisions that were read with it.
        """
        row = snapshot.row(post.run_id)
        if not (row.ended_at and post.ts and post.what == "request"):
            return snapshot.load(row.id)
        state, revisions = self._folded.pop(row.id, (None, {}))
        if not (state and state.seq == row.seq and revisions.get(post.id) == post.revision):
            state = snapshot.load(row.id)
            revisions = posts.waiting_edits(snapshot.db, row.id, post.thread, post.what)
        revisions.pop(post.id, None)
        if revisions:
            self._folded[row.id] = state, revisions
        return snapshot.states.setdefault(row.id, state)

    async def delivered(self, post: PostRow, revision: int, ts: str, *, late: bool) -> None:
        def work(tx: Transaction) -> None:
            posts.settle(tx.db, post.id, revision, ts)
            state = tx.load(post.run_id)
            if post.what == "card" and state.thread_ts is None:
                state.thread_ts = ts
                tx.touch(state)
                # It may have been marked to be read before there was a thread to read.
                tx.marked_unread = True
                if late:
                    tx.mark_unread(state.id)
            if post.what in self.renderers:
                tx.touch(state)
            if post.what == "request":
                make_time(tx, state, post.ref)
                if late:
                    tx.mark_unread(state.id)
                # With its first request, a standup by direct message has something to read.
                tx.marked_unread |= state.thread_ts is None and tx.row(state.id).behind > 0
            if state.end or post.recipient:
                return
            tx.append(state, *kind_of(state).on_delivered(post.what, post.ref, ts, tx.now))

        await self._log.write(work)

    async def root_gone(self, post: PostRow) -> None:
        def work(tx: Transaction) -> None:
            state = tx.load(post.run_id)
            if state.place and state.thread_ts:
                store_deletion(tx, state.place.team, state.place.channel, state.thread_ts, state.thread_ts)
            posts.change(tx.db, post.id, lane=None)
            tx.touch(state)

        await self._log.write(work)

    async def undeliverable(self, post: PostRow, refused: Refused) -> None:
        logger.warning("Run %s cannot post. %s", post.run_id, refused)

        def work(tx: Transaction) -> None:
            state = tx.load(post.run_id)
            assert state.place
            why = explain(refused, f"#{state.place.name}" if state.place.name else "that conversation")
            end = e.Ended(type="failed", error=why, channel_lost=refused.code not in THREAD_CLOSED)
            give_up(tx, tx.thread(post.thread), end)
            posts.drop_thread(tx.db, post.thread)
            tx.touch(state)
            if post.ts and (state.premises_from or state.doubts):
                # The watch edits old posts, whose channel may have been archived long ago.
                return
            # Posts and edits are sent side by side, and each may be refused.
            notice = f"lost:{state.id}"
            if state.origin.starter and not state.failed_before_posting and not posts.get(tx.db, notice):
                text = f"I could not finish posting the debate on “{state.spec.topic[:200]}”. {why}"
                tx.notify_user(state.origin.starter, state.place.channel, text, post_id=notice)

        await self._log.write(work)

    async def erased(self, post: PostRow) -> None:
        """Slack tells the bot nothing of its own edits, so a debate that linked the post reads it again."""

        def work(tx: Transaction) -> None:
            keys = [message_key(post.channel, ts) for ts in (post.ts, tx.row(post.run_id).thread_ts)]
            for run_id in citations.runs_citing(tx.db, ["message"], keys):
                tx.mark_unread(run_id)

        await self._log.write(work)

    async def not_erased(self, post: PostRow) -> None:
        await self._log.write(partial(_tell_writers, post))


def _tell_writers(post: PostRow, tx: Transaction) -> None:
    state = tx.load(post.run_id)
    assert state.place
    link = state.place.model_copy(update={"channel": post.channel}).link(post.ts)
    if not post.recipient:
        link += f"?thread_ts={state.thread_ts}&cid={post.channel}"
    for user in dict.fromkeys(post.note.split()):
        tx.notify_user(user, None, NOT_ERASED + link, post_id=f"kept:{post.id}:{user}")
    posts.change(tx.db, post.id, note=None)
