"""Follows the edit or deletion of a message that became a debate's topic."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.discussion.spec import MAX_TOPIC
from bot.discussion.state import State
from bot.erasure.rewriting import recalling, reload, rewrite_events
from bot.eventlog.transaction import Transaction
from bot.slack.markup import clip
from bot.text.copies import REMOVED, Copies
from storage import runs
from storage.events import EventRow

EDITED = " (edited after the verdict)"
"""Nobody is to be shown as having decided a question that they did not see."""


@dataclass(frozen=True)
class OldTopic:
    """A topic that was replaced, since when it stood, and the threads that had it."""

    text: str
    since: float
    threads: set[str]


def change_topics(tx: Transaction, thread: str, ts: str, before: str, after: str) -> list[OldTopic]:
    """Rewrite the topics that came from the message at `ts`, here and wherever they were recalled."""
    replaced = []
    tx.flush()
    states = [tx.load(row.id) for row in runs.in_thread(tx.db, thread)]
    for first in (state for state in states if _may_come_from(state, ts)):
        old = first.spec.topic
        new = _followed(old.removesuffix(EDITED), before, after, _elsewhere(states, first, ts))
        if new == old.removesuffix(EDITED):
            continue
        same = [state for state in states if state.card == first.card]
        new += EDITED * bool(after and any(state.verdicts for state in same))
        ids = {state.id for state in same}
        holders = {*ids, *recalling(tx, same, first.created_at)}
        changed = [one for one in holders if rewrite_events(tx, one, partial(_renamed, ids, new))]
        replaced.append(OldTopic(old, first.created_at, {reload(tx, one).thread for one in changed}))
        tx.redraw(first, ["announcement", "assignment", "request", "review"])
    return replaced


def _may_come_from(state: State, ts: str) -> bool:
    """It began in a thread that had the message. A record takes its topic only from the first."""
    origin = state.origin
    if not (origin.thread_ts and origin.since) or origin.card or state.spec.loop:
        return False
    if state.spec.is_record:
        return ts == origin.thread_ts != origin.since
    return float(ts) <= float(origin.since)


def _elsewhere(states: list[State], first: State, ts: str) -> list[str]:
    """List what else the topic could have come from: earlier messages, and a question put with `/debate`."""
    earlier = (
        reply.message
        for state in states
        for reply in state.replies.values()
        if reply.sent <= float(first.origin.since or 0)
    )
    typed = (state.spec.topic for state in states if not state.origin.thread_ts)
    return [*(message.text for message in earlier if not message.key.endswith(f"/{ts}")), *typed]


def _followed(topic: str, before: str, after: str, elsewhere: list[str]) -> str:
    words = topic.removesuffix("…")
    if any(words in text for text in (after, *elsewhere)):
        return topic
    head, found, tail = before.partition(words)
    if not found:
        return Copies(before, [after, *elsewhere]).remove_from(topic)
    # Around the topic may stand a command and its flags, or the rest of a message that was cut.
    tail = tail if words == topic else ""
    if after.startswith(head) and after.endswith(tail) and len(after) > len(head + tail):
        return clip(after[len(head) : len(after) - len(tail)].strip(), MAX_TOPIC // 4) or REMOVED
    return Copies(words, [after]).remove_from(topic) if after else REMOVED


def _renamed(run_ids: set[str], topic: str, row: EventRow, data: dict[str, Any]) -> dict[str, Any]:
    if row.run_id in run_ids and "spec" in data:
        data["spec"]["topic"] = topic
    verdict = data.get("verdict", {})
    for known in (*data.get("precedents", ()), verdict.get("relies_on"), verdict.get("contradicts")):
        if known and known["run"] in run_ids:
            known["topic"] = topic
    return data
