"""Writes made-up decisions, debates and standups into the event log, with no Slack and no model."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Any

from bot.blockers.open_blockers import pass_on
from bot.debates.followups import replace_earlier
from bot.discussion import events as e
from bot.discussion.blockers import updates
from bot.discussion.blockers.events import Blocker, UpdateRead, checksum
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.request import build_spec
from bot.discussion.spec import Origin, Person, Place, Standup
from bot.discussion.state import State
from bot.discussion.verdicts.verdict import Verdict
from bot.eventlog.transaction import Transaction
from storage import preferences, schedules

_SPEC = build_spec("?", {}, BUILT_IN)
_messages = count(1)


def person(name: str) -> Person:
    return Person(id=f"U0{name.upper()}", name=name)


def channel_id(name: str) -> str:
    return f"C0{name.upper()}"


def decision(
    tx: Transaction,
    channel: str,
    topic: str,
    decided: str,
    why: str = "",
    *,
    by: str | None = None,
    steps: Sequence[Mapping[str, Any]] = (),
    replaces: str | None = None,
) -> State:
    """With nobody `by`, it is the judge's recommendation. A step has `text`, `owner`, `due` and `done`."""
    state, author = _begin(tx, channel, by, topic=topic), person(by) if by else None
    source, decided_by = ("person", author.id) if author else ("judge", "judge")
    verdict = Verdict(decision=decided, source=source, decided_by=decided_by, reasoning=why)
    tx.append(state, e.Ruled(verdict=verdict, by=author), e.Ended(type="completed"))
    for index, step in enumerate(steps):
        owner, rest = _known(tx, step["owner"]), {"due": step.get("due"), "done": step.get("done", False)}
        tx.append(
            state, e.Assigned(by=author or owner, step=index, owner=owner.id, step_text=step["text"], **rest)
        )
    if replaces:
        replace_earlier(tx, state, tx.load(replaces), author)
    tx.flush()
    return state


def debate(tx: Transaction, channel: str, topic: str, by: str, decider: str | None = None) -> State:
    """Start a debate, and leave it open."""
    state = _begin(tx, channel, by, topic=topic, decider=decider and _known(tx, decider).id)
    tx.flush()
    return state


def standup(tx: Transaction, channel: str, said: Mapping[str, str], cleared: Collection[str] = ()) -> State:
    """Hold the channel's standup. A blocker is in ⟦ ⟧, and stays open until its owner is `cleared`."""
    known = schedules.every(tx.db, "standup", channels=[channel_id(channel)])
    own = {"kind": "standup", "name": channel, "channel": channel_id(channel), "schedule": "{}", "data": "{}"}
    schedule = (known[0] if known else schedules.add(tx.db, **own)).number
    how = {"collect": 1800, "show_debate": False, "decide_anyway": False, "digest_only": True}
    spec = Standup(name=channel, prompts=(), participants=(), **how)
    last, state = schedules.last_run(tx.db, schedule), _begin(tx, channel, None, topic="?", standup=spec)
    schedules.record(tx.db, schedule, tx.now, tx.now, "started", run_id=state.id)
    if last:
        pass_on(tx, tx.load(last))
    for name, marked in said.items():
        author, key = person(name), f"{channel_id(channel)}/{_ts(tx)}"
        text, start, end = marked.replace("⟦", "").replace("⟧", ""), marked.find("⟦"), marked.find("⟧") - 1
        blocker = Blocker(key=key, start=start, end=end, checksum=checksum(text), owner=author, since=tx.now)
        settled = [one.blocker.id for one in updates.carried(state, author.id) if name in cleared]
        tx.append(state, e.Message(key=key, author=author, text=text, update=True))
        version, found = updates.version(state, author.id), [blocker] * (start >= 0)
        tx.append(state, UpdateRead(user=author.id, version=version, found=found, settled=settled))
    tx.append(state, e.Collected(), e.Ended(type="completed"))
    tx.flush()
    return state


def _begin(tx: Transaction, channel: str, starter: str | None, **fields: Any) -> State:
    origin = Origin(starter=starter and _known(tx, starter).id, channel=channel_id(channel), served=True)
    state = tx.create(e.Queued(spec=_SPEC.model_copy(update=fields), origin=origin))
    place = Place(team="T0", channel=channel_id(channel), name=channel, url="https://example.slack.com")
    preferences.put(tx.db, "channel", place.channel, channel, "", tx.now)
    state.thread_ts = _ts(tx)
    tx.append(state, e.Located(place=place), e.Started())
    return state


def _known(tx: Transaction, name: str) -> Person:
    preferences.put(tx.db, "person", person(name).id, name, "", tx.now)
    return person(name)


def _ts(tx: Transaction) -> str:
    return f"{int(tx.now)}.{next(_messages) % 1_000_000:06}"
