"""The outbox's view of the runs: what a post shows now, and what its delivery means."""

import logging
from collections.abc import Callable
from dataclasses import replace

from bot.discussion import events as e
from bot.discussion.pauses import answer_deadline
from bot.discussion.state import State
from bot.discussion.windows import window_end
from bot.runtime.change import Change
from bot.runtime.hearing import forget, give_up
from bot.runtime.log import Log
from bot.runtime.view import View
from bot.slack.delivery import Rendered
from bot.slack.errors import Refused, explain
from bot.slack.posts import STATUS
from bot.slack.render.blocks import Draft
from bot.slack.render.messages import render
from storage import posts
from storage.posts import PostRow

logger = logging.getLogger(__name__)


class Posting:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.draw_step: Callable[[View, State, str], Draft | None] = lambda *_: None
        """Draws what a loop says in the thread of one of its questions."""

    async def render(self, post: PostRow) -> Rendered:
        def work(view: View) -> Rendered:
            now = posts.get(view.db, post.id) or post
            state = view.load(now.run_id)
            if post.what == "step":
                draft = self.draw_step(view, state, post.ref)
            else:
                draft = render(post.what, post.ref, state, view.thread(post.thread))
            rendered = Rendered(now.revision, draft, None)
            if post.recipient:
                return rendered
            if post.what == "card":
                return replace(rendered, thread_ts=view.load(state.card).origin.thread_ts)
            # With no root, a reply would land in the channel.
            return replace(
                rendered, thread_ts=state.thread_ts, draft=rendered.draft if state.thread_ts else None
            )

        return await self._log.view(work)

    async def delivered(self, post: PostRow, revision: int, ts: str, *, late: bool) -> None:
        def work(change: Change) -> None:
            posts.settle(change.db, post.id, revision, ts)
            state = change.load(post.run_id)
            if post.what == "card" and state.thread_ts is None:
                state.thread_ts = ts
                change.touch(state)
                # It may have been marked to be read before there was a thread to read.
                change.fell_behind = True
                if late:
                    change.fall_behind(state.id)
            if post.what == "step":
                change.touch(state)
            if state.end or post.recipient:
                return
            opens = state.collecting or (state.spec.asking and not state.origin.card)
            invites = {"card": opens, "floor": state.floor == "open", "verdict": state.advice}
            if invites.get(post.what) and state.window is None:
                change.append(state, e.WindowStarted(until=window_end(state, change.now), ts=ts))
            if post.what == "question" and not (ask := state.asks[int(post.ref)]).until and not ask.closed:
                change.append(state, e.AskOpened(ask=ask.id, until=answer_deadline(state, change.now)))
            if state.calls:
                # Each post clears the thread's status.
                change.want(state, STATUS)

        await self._log.change(work)

    async def root_gone(self, post: PostRow) -> None:
        def work(change: Change) -> None:
            state = change.load(post.run_id)
            if state.place and state.thread_ts:
                forget(change, state.place.team, state.place.channel, state.thread_ts, state.thread_ts)
            posts.change(change.db, post.id, lane=None)
            change.touch(state)

        await self._log.change(work)

    async def undeliverable(self, post: PostRow, refused: Refused) -> None:
        logger.warning("Run %s cannot post. %s", post.run_id, refused)

        def work(change: Change) -> None:
            state = change.load(post.run_id)
            assert state.place
            why = explain(refused, f"#{state.place.name}" if state.place.name else "that conversation")
            give_up(change, change.thread(post.thread), e.Ended(type="failed", error=why, channel_lost=True))
            posts.drop_thread(change.db, post.thread)
            change.touch(state)
            if state.origin.starter and not state.stillborn:
                text = f"I could not finish posting the debate on “{state.spec.topic[:200]}”. {why}"
                change.tell(state.origin.starter, state.place.channel, text)

        await self._log.change(work)
