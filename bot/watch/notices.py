"""Tells whoever made a decision of the doubts on it: each premise once, and in at most one message a day."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Final

from bot.discussion import events as e
from bot.discussion.facts.sheet import cited
from bot.discussion.premises.doubts import every_doubt, open_doubts
from bot.discussion.state import State
from bot.discussion.windows import when_awake
from bot.engine.runtime import Runtime
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction, new_id
from bot.premises.news import channel_of
from bot.slack.delivery import Rendered
from bot.slack.render.doubts import Item, notice
from bot.slack.workspace import Workspace
from bot.text.durations import DAY
from storage import posts, preferences
from storage.posts import PostRow

WHAT: Final = "doubt"
MOST_IN_ONE = 4
"""So many doubts fit one message. Any more are in the next day's."""
LOOK_AGAIN_SECONDS = 600
_BATCH = 200


class Notices:
    """Works off the queue of decisions with a new doubt, and draws the messages for the outbox."""

    def __init__(self, runtime: Runtime, workspace: Workspace) -> None:
        self._log, self._clock, self._workspace = runtime.log, runtime.clock, workspace
        self._is_on = runtime.config.watch

    async def work(self) -> float | None:
        """Queue the messages that are due, and return when the next may be."""
        while waiting := await self._log.db.read(partial(preferences.earliest, kind="doubt", limit=_BATCH)):
            if not (due := [run_id for run_id, at in waiting.items() if at <= self._clock.now()]):
                return min(waiting.values())
            by_person: dict[str | None, list[State]] = {}
            for state in [await self._log.state(run_id) for run_id in due]:
                by_person.setdefault(_decider(state) if self._is_on else None, []).append(state)
            for user, states in by_person.items():
                readable = await self._readable(user, states) if user else set()
                zone = (await self._workspace.people.named(user)).zone if user else None
                seen = {state.id: state.seq for state in states}
                await self._log.write(partial(_raise, user or "", zone, readable, seen))
        return None

    async def draw(self, post: PostRow) -> Rendered:
        """Draw a message as it should look now, with only what its reader may still see."""
        wanted = [(one.partition(".")[0], int(one.partition(".")[2])) for one in post.ref.split(",")]
        asked, readable = set[str](), set[str]()

        def read(snapshot: Snapshot) -> tuple[Rendered, list[State]]:
            states = [snapshot.load(run_id) for run_id, _ in wanted]
            items = [_item(snapshot, post, snapshot.load(run_id), key, readable) for run_id, key in wanted]
            return Rendered((posts.get(snapshot.db, post.id) or post).revision, notice(items), None), states

        while True:
            rendered, states = await self._log.read(read)
            if _channels(states) <= asked:
                return rendered
            asked, readable = _channels(states), await self._readable(post.recipient, states)

    async def _readable(self, user: str, states: Sequence[State]) -> set[str]:
        if (await self._workspace.people.checked(user)).deactivated:
            return set()
        return {one for one in sorted(_channels(states)) if await self._workspace.may_read(user, one)}


def _decider(state: State) -> str | None:
    """Return who decided, if that is someone in Slack."""
    by = state.current_verdict.by if state.current_verdict else None
    return by.id if by and by.id[0] in "UW" and not by.through_app else None


def _channels(states: Sequence[State]) -> set[str]:
    news = {doubt.news.channel for state in states for doubt in every_doubt(state)}
    return news | {str(channel_of(state)) for state in states}


def _raise(
    user: str, zone: str | None, readable: Collection[str], seen: Mapping[str, int], tx: Transaction
) -> None:
    """Queue a person's message, or put their doubts off. `seen` has each run's `seq` when Slack was asked."""
    states = [state for state in map(tx.load, seen) if state.seq == seen[state.id]]
    owed = [(state, key) for state in states for key in _owed(tx, state, readable)]
    at = when_awake(max(tx.now, _next_allowed(tx, user)), math.inf, zone)
    if owed and at <= tx.now:
        now, owed, at = owed[:MOST_IN_ONE], owed[MOST_IN_ONE:], tx.now + DAY
        post_id, ref = f"{WHAT}:{user}:{new_id()}", ",".join(f"{state.id}.{key}" for state, key in now)
        for state in states:
            if keys := tuple(key for other, key in now if other is state):
                tx.append(state, e.DoubtsRaised(premises=keys, post=post_id))
        tx.queue_direct(post_id, now[0][0].id, WHAT, ref, user)
    for state in states:
        if any(other is state for other, _ in owed):
            tx.queue_for_watch("doubt", state.id, at)
        else:
            preferences.remove(tx.db, "doubt", state.id)


def _owed(snapshot: Snapshot, state: State, readable: Collection[str]) -> list[int]:
    """List the premises in doubt that no message has told of. One that was dropped unsent told of none."""
    doubts = (
        open_doubts(state, lambda news: news.channel in readable) if channel_of(state) in readable else []
    )
    sent = {key: posts.get(snapshot.db, post_id) for key, post_id in state.raised_in.items()}
    told = {key for key, post in sent.items() if post and (post.ts or post.lane)}
    return [doubt.news.premise for doubt in doubts if doubt.news.premise not in told]


def _next_allowed(snapshot: Snapshot, user: str) -> float:
    """The day counts from when Slack got the last message, so an outage cannot bring two together."""
    if (last := posts.last_to(snapshot.db, user, WHAT)) is None:
        return 0
    return float(last.ts) + DAY if last.ts else snapshot.now + LOOK_AGAIN_SECONDS


def _item(snapshot: Snapshot, post: PostRow, state: State, key: int, readable: Collection[str]) -> Item:
    if channel_of(state) not in readable:
        return Item(None, key)
    doubts = open_doubts(state, lambda news: news.channel in readable)
    is_current = state.raised_in.get(key) == post.id
    doubt = next((one for one in doubts if one.news.premise == key and is_current), None)
    if doubt is None:
        return Item(state, key, is_current=is_current)
    acts = (act for run in snapshot.thread(state.thread).about(state).runs for act in run.history)
    is_reopened = any(act.action == "reopened" and act.at >= doubt.at for act in acts)
    facts = cited(snapshot.facts(state), doubt.premise.facts)
    return Item(state, key, doubt, next(iter(facts), None), is_reopened=is_reopened)
