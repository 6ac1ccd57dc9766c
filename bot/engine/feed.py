"""Streams a run's events as outsiders may see them.

Stored events hold briefings and background, so each field here is picked by name. An event that is not
listed goes out with its name, number and time alone.
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.discussion import events as e
from bot.discussion.fold import begin, fold
from bot.discussion.report import moment, report
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.eventlog.codec import event_of
from bot.retry import retry_unavailable
from storage import events

QUIET_SECONDS = 15


@dataclass(frozen=True)
class FeedItem:
    """One event of the stream."""

    seq: int
    name: str
    data: dict[str, Any]


async def feed(runtime: Runtime, run_id: str, after: int = 0) -> AsyncGenerator[FeedItem | None, None]:
    """Yield the events after number `after`, to the run's end, and None when it has been quiet for a while.

    Each reader goes through the log at its own pace, so a slow one holds nobody up.
    """
    replay = _Replay(run_id, after)
    with runtime.log.following(run_id) as follower:
        while True:
            follower.changed.clear()
            unseen = partial(events.after, run_id=run_id, seq=replay.state.seq if replay.state else 0)
            rows = await retry_unavailable(runtime.clock, partial(runtime.log.db.read, unseen))
            for item in await asyncio.to_thread(replay.advance, rows):
                yield item
            if replay.state and replay.state.end:
                return
            try:
                await asyncio.wait_for(follower.changed.wait(), QUIET_SECONDS)
            except TimeoutError:
                await retry_unavailable(runtime.clock, runtime.reap)
                yield None


@dataclass
class _Replay:
    run_id: str
    after: int
    state: State | None = None

    def advance(self, rows: Sequence[Any]) -> list[FeedItem]:
        items = []
        for row in rows:
            event = event_of(row)
            if self.state:
                fold(self.state, event, row.at)
            else:
                assert isinstance(event, e.Queued)
                self.state = begin(self.run_id, event, row.at)
            if row.seq > self.after:
                about = {"run": self.run_id, "seq": row.seq, "at": moment(row.at)}
                items.append(FeedItem(row.seq, row.name, about | _details(self.state, event)))
        return items


def _details(state: State, event: e.Event) -> dict[str, Any]:
    """`state` already holds the event."""
    match event:
        case e.Queued():
            run = report(state)
            return {name: run[name] for name in ("topic", "pattern", "panelists", "judge", "rounds")}
        case e.RoundStarted():
            return {"round": event.round}
        case e.TurnStarted():
            return _speaker(state.calls[state.seq])
        case e.TurnCompleted():
            turn = state.turns[-1]
            said = {"kind": "agent", "text": turn.text, "ballot": turn.ballot, "model": turn.model}
            return _speaker(turn.call) | said | ({"repeats": True} if turn.repeats else {})
        case e.TurnSkipped():
            return _speaker(state.skips[-1].call) | {"why": event.why}
        case e.Message():
            who = {"speaker": event.author.id, "name": event.author.name, "kind": event.author.kind}
            said = {"text": event.text, "ballot": None, "model": None}
            return {"round": state.replies[event.key].round, **who, **said}
        case e.Ruled() | e.Overridden() | e.Accepted() | e.Advised():
            run = report(state)
            return {"verdict": run["verdict"] or run["advice"]}
        case e.Ended():
            return {"status": event.type, "error": event.error}
    return {}


def _speaker(call: Call) -> dict[str, Any]:
    return {"round": call.round, "speaker": call.speaker.id, "name": call.speaker.name}
