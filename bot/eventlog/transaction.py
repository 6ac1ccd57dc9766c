"""One transaction: events, the posts that they call for and the summaries, all or nothing."""

import json
import secrets
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from sqlalchemy import Connection

from bot.discussion import events as e
from bot.discussion.blockers.events import BlockerCarried
from bot.discussion.fold import begin, fold
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.discussion.usage import Usage
from bot.eventlog.codec import KIND, decision_row, event_row, summary_row
from bot.eventlog.inbox import InboxItem
from bot.eventlog.snapshot import Snapshot
from bot.slack.posts import BRIEFS, NOTES, NoteButton, Post, What, called_for, news_of, outdated_by, shown_as
from bot.slack.render.blocks import Draft
from bot.slack.render.notices import note
from storage import decisions, events, inbox, posts, preferences, runs, spend

NEWS_DELAY = 30
"""Seconds until a run's news is checked against decisions, in which its own posts go out."""
_BRINGS_NEWS = e.Ended | e.Advised | e.Amended | e.Overridden


def new_id() -> str:
    return secrets.token_hex(6)


class Transaction(Snapshot):
    """A snapshot that can append events. They commit together with their posts and summaries."""

    def __init__(self, db: Connection, now: float, cache: Mapping[str, State]) -> None:
        super().__init__(db, now, cache)
        self.touched: dict[str, State] = {}
        self.posted = False
        self.marked_unread = False
        self.rescheduled = False
        self.thread_read = False
        self.erased = False
        self.added_to_inbox = False
        self.watch_queues: set[str] = set()
        self.awaited: set[str] = set()
        """The runs on which a person has just acted."""
        self.loops: set[str] = set()
        """The loop runs that have new events."""
        self._written: dict[str, dict[str, Any]] = {}
        self._events: list[dict[str, Any]] = []
        self._texts: list[dict[str, str]] = []
        self._posts: dict[str, dict[str, Any]] = {}

    def create(
        self,
        queued: e.Queued,
        *,
        owner: str | None = None,
        request_key: str | None = None,
        reply_url: str | None = None,
        run_id: str | None = None,
    ) -> State:
        """Store a new run. With no owner, the run belongs to whichever server is running."""
        if not queued.spec.rules.chat:
            earlier = runs.in_thread(self.db, queued.origin.thread) if queued.origin.thread else []
            numbers = (self.load(row.id).next_fact for row in reversed(earlier))
            queued = queued.model_copy(update={"first_fact": next(filter(None, numbers), 1)})
        state = begin(run_id or new_id(), queued, self.now)
        fixed = {
            "id": state.id,
            "kind": KIND,
            "request_key": request_key,
            "topic": state.spec.topic,
            "starter": state.origin.starter,
            "decider": state.spec.named_decider,
            "judge": state.spec.judge.id,
            "thread": state.thread,
            "parent": state.origin.parent,
            "created_at": self.now,
            "served": owner is None,
            "owner": owner,
            "reply_url": reply_url,
        }
        summary = self._written[state.id] = summary_row(state)
        runs.add(self.db, {**fixed, **summary, "epoch": 0, "behind": 0, "erased": False})
        self.states[state.id] = state
        self._store(state, queued)
        if queued.origin.starter and not queued.origin.overheard:
            self.awaited.add(state.id)
        return state

    def append(self, state: State, *new: e.Event) -> None:
        """Fold the events into `state`, store them, and queue the posts that they call for."""
        for event in new:
            fold(state, event, self.now)
            self._store(state, event)
            self.queue_post(state, *called_for(state, event))
            self.redraw(state, outdated_by(state, event))
            if news := news_of(state, event):
                self._queue_webhook(state, news)
            if getattr(event, "by", None):
                self.awaited.add(state.id)
            if isinstance(event, _BRINGS_NEWS) and _may_have_news(state):
                self.queue_for_watch("news", state.id, self.now + NEWS_DELAY)
            if isinstance(event, e.Ended):
                self._close(state, event)

    def touch(self, state: State) -> None:
        """Has its summary written, and its driver woken."""
        self.touched[state.id] = state

    def reload(self, run_id: str) -> State:
        """Fold a run afresh after its stored events were changed. States loaded before are out of date."""
        self.flush()
        self._rows.pop(run_id, None)
        state = self.states[run_id] = self._fold(self.row(run_id), None)
        self.touch(state)
        # These may quote anything in their thread.
        self.redraw(state, (*BRIEFS, "upheld"))
        return state

    def mark_unread(self, run_id: str, *, awaited: bool = False) -> None:
        """Have the run's thread read from Slack, and with `awaited`, before the others."""
        runs.mark_behind(self.db, run_id)
        if awaited:
            runs.change(self.db, run_id, awaited_at=self.now)
        self.marked_unread = True

    def bill(self, state: State, call: Call, model: str, seconds: float, usage: Usage) -> None:
        """Add what a call used to the run and to the ledger."""
        if not (usage.calls or call.use):
            return
        state.usage += usage
        if call.use:
            # What a tool used is its child run's, and is in the ledger under that.
            usage = Usage()
        self.spend(state.id, call.kind, call.speaker.id, model, seconds, usage)
        self.touch(state)

    def spend(self, run_id: str, kind: str, speaker: str, model: str, seconds: float, usage: Usage) -> None:
        """Add a call to the ledger and to the day's total. One that belongs to no run has an empty id."""
        what = {"run_id": run_id, "at": self.now, "kind": kind, "speaker": speaker, "model": model}
        spend.add(
            self.db,
            {**what, "seconds": seconds, **usage.model_dump(exclude={"estimated", "input_characters"})},
        )

    def queue_post(self, state: State, *wanted: Post) -> None:
        """Have the outbox create these posts, or edit them if Slack has them. A post's id makes it unique."""
        if state.place is None:
            return
        for post in (shown_as(state, post) for post in wanted):
            self._posts.setdefault(
                post.id(state),
                {
                    "id": post.id(state),
                    "run_id": state.id,
                    "thread": state.thread,
                    "what": post.what,
                    "ref": post.ref,
                    "channel": None if post.recipient else state.place.channel,
                    "recipient": post.recipient,
                    "note": None,
                    "lane": post.lane(state.place.channel),
                    "not_before": self.now + post.delay,
                },
            )

    def queue_direct(self, post_id: str, run_id: str, what: What, ref: str, user: str) -> None:
        """Have the outbox send a direct message that belongs to no one thread."""
        own = {"id": post_id, "run_id": run_id, "thread": f"{what}:{user}", "what": what, "ref": ref}
        to = {"channel": None, "recipient": user, "note": None, "lane": posts.DIRECT, "not_before": self.now}
        self._posts[post_id] = own | to

    def queue_for_watch(self, queue: Literal["news", "doubt"], run_id: str, at: float) -> None:
        """Have the leader check a run's news then, or tell of the doubts on its decision."""
        preferences.put(self.db, queue, run_id, 0, "", at)
        self.watch_queues.add(queue)

    def redraw(self, state: State, kinds: Collection[What]) -> None:
        """Have the outbox edit the posts of these kinds that the run's thread has, from whichever run."""
        if state.place and kinds:
            self.posted |= posts.redraw(self.db, state.thread, kinds)

    def notify_user(
        self,
        user: str,
        channel: str | None,
        text: str | Draft,
        *,
        thread_ts: str | None = None,
        url: str | None = None,
        buttons: Sequence[NoteButton] = (),
        post_id: str | None = None,
        stays: bool = False,
    ) -> None:
        """Queue a notice that only `user` sees; with no channel, a direct message.

        With `stays` it is an ordinary message, which all in the channel see.
        """
        draft = note(text, buttons) if isinstance(text, str) else text
        where = {"url": url, "thread_ts": thread_ts, "stays": stays}
        post_id = post_id or f"note:{new_id()}"
        self._posts[post_id] = {
            "id": post_id,
            "run_id": "",
            "thread": f"note:{user}",
            "what": "note",
            "ref": "",
            "channel": channel,
            "recipient": user,
            "note": json.dumps({"text": draft.text, "blocks": draft.blocks, **where}),
            "lane": NOTES,
            "not_before": self.now,
        }

    def add_to_inbox(self, item: InboxItem, key: str | None = None) -> None:
        """Have the leader answer a request. With its message's `key`, it goes if that message is deleted."""
        inbox.add(self.db, key or new_id(), self.now, item.model_dump_json())
        self.added_to_inbox = True

    def finish(self) -> None:
        """Write the rest. After an erasure, recaps are drawn again from whichever runs it has changed."""
        self.flush()
        changed = self.touched.values() if self.erased else ()
        for channel, thread in {(state.place.channel, state.thread) for state in changed if state.place}:
            self.posted |= posts.redraw_recaps(self.db, channel, thread)

    def flush(self) -> None:
        """Write what has been appended and queued so far."""
        if self._events:
            events.append(self.db, self._events)
        if self._texts:
            events.put_texts(self.db, self._texts)
        if self._posts:
            posts.queue(self.db, list(self._posts.values()))
            self.posted = True
        self._events, self._texts, self._posts = [], [], {}
        for state in self.touched.values():
            summary = summary_row(state) | ({"reply_url": None} if state.end else {})
            stored = self._written.get(state.id) or self.row(state.id)._asdict()
            self._written[state.id] = summary
            awaited = {"awaited_at": self.now} if state.id in self.awaited else {}
            if news := awaited | {
                name: value for name, value in summary.items() if stored.get(name, ...) != value
            }:
                runs.change(self.db, state.id, **news)
            for post_id in state.doubt_posts:
                posts.send_again(self.db, post_id)
                self.posted = True
            if state.current_verdict:
                decisions.put(self.db, decision_row(state, state.current_verdict, self.facts(state)))

    def _queue_webhook(self, state: State, news: str) -> None:
        post_id = f"{state.id}:webhook:{state.seq}"
        self._posts[post_id] = {
            "id": post_id,
            "run_id": state.id,
            "thread": posts.WEBHOOKS,
            "what": "webhook",
            "ref": f"{news} {self.now}",
            **dict.fromkeys(("channel", "recipient", "note")),
            "lane": posts.WEBHOOKS,
            "not_before": self.now,
        }

    def _store(self, state: State, event: e.Event) -> None:
        row = event_row(state.id, state.seq, event, self.now)
        self._events.append(row)
        # A carried blocker's words stay with the standup that they were written for.
        if row["text_key"] and not isinstance(event, BlockerCarried):
            self._texts.append(
                {"key": row["text_key"], "run_id": state.id, "body": getattr(event, "text", "")}
            )
        self.touch(state)

    def _close(self, state: State, end: e.Ended) -> None:
        origin = state.origin
        if state.failed_before_posting and end.error and origin.starter and origin.channel:
            # A refused command is gone from the composer, so the topic is handed back.
            text = f"{end.error}\nYour topic was: {state.spec.topic}"
            url = self.row(state.id).reply_url
            self.notify_user(origin.starter, origin.channel, text, thread_ts=origin.thread_ts, url=url)


def _may_have_news(state: State) -> bool:
    """A debate outside Slack is only the operator's to read, and an imported record is not new."""
    if state.spec.is_record:
        return not state.is_imported
    is_told = state.replies or state.fact_numbers or state.quotes or state.has_own_question
    return bool(state.place and not state.spec.task and is_told)
