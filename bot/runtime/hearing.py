"""What a message in a thread does to the thread's runs. Each counts once, however often it arrives."""

import json
from typing import Any

from bot.config.config import Config
from bot.discussion import events as e
from bot.discussion import payloads
from bot.discussion.digest import answered
from bot.discussion.harvest import JUDGES_ALONE, is_judges_alone, may_decide
from bot.discussion.replies import is_courtesy, is_objection, is_wordless
from bot.discussion.results import NearMiss
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.runtime.change import Change
from bot.runtime.followups import follow, redraw_proposals
from bot.runtime.signoff import decide
from bot.runtime.team import addressed
from bot.slack.incoming import Incoming
from bot.slack.posts import CARD, Post
from storage import events, messages, posts, runs

Result = dict[str, Any] | NearMiss | None


def message_key(channel: str, ts: str) -> str:
    return f"{channel}/{ts}"


def hear(change: Change, team: str, said: Incoming, config: Config, *, in_order: bool = False) -> None:
    """`in_order` says that all earlier messages of the thread have been heard."""
    thread = change.thread_at(said.channel, said.thread_ts)
    known = messages.get(change.db, team, said.channel, said.ts)
    if thread is None or thread.latest is None or _is_rootless(change, team, said):
        return None
    if known and (known.deleted or float(known.version) >= float(said.version)):
        return None
    debate, key = thread.latest, message_key(said.channel, said.ts)
    is_evidence = float(said.ts) <= float(change.load(debate.card).since or 0)
    result = None if is_evidence or said.ts == said.thread_ts else _result(said, debate)
    if isinstance(result, dict) and not in_order and runs.is_behind(change.db, debate.thread):
        # An earlier result may be waiting to be read, and the first one wins.
        return change.fall_behind(runs.last_in(change.db, debate.thread))
    messages.put(change.db, team, said.channel, said.ts, said.thread_ts, said.version, deleted=False)
    if known:
        redraw_proposals(change, thread, key)
    if known and _repeats(result, events.read_text(change.db, key), debate):
        return _amend(change, thread, key, said)
    if isinstance(result, NearMiss) and said.author.kind == "person":
        change.tell(said.author.id, said.channel, result.reason, thread_ts=said.thread_ts)
    if isinstance(result, dict):
        return _harvest(change, thread, said, result, config)
    if known and not (thread.live and key in thread.live.replies):
        events.rewrite_text(change.db, key, said.text)
        return _redraw_digest(change, thread)
    if said.text.strip():
        _take_in(change, thread, _talk(change, debate, said, config, is_evidence), said, config)


def _take_in(change: Change, thread: Thread, message: e.Message, said: Incoming, config: Config) -> None:
    assert thread.latest
    first = change.load(thread.latest.card)
    if first.collects and said.author.kind == "person":
        if not first.end:
            # From someone who is expected, "all good" is an update. From anyone, a wave is not.
            counts = not (is_wordless if said.author.id in first.roll_ids else is_courtesy)(said.text)
            message = message.model_copy(update={"update": counts, "wants_answer": message.calls})
        elif not message.calls and _is_late_update(first, said):
            change.append(first, e.Amended(key=message.key, author=said.author, text=said.text))
            return _redraw_digest(change, thread)
    change.append(thread.live or follow(change, thread, config.limits), message)


def forget(change: Change, team: str, channel: str, ts: str, thread_ts: str) -> None:
    """A deleted message leaves the record and all later prompts."""
    thread, key = change.thread_at(channel, thread_ts), message_key(channel, ts)
    if thread is None:
        return
    messages.put(change.db, team, channel, ts, thread_ts, ts, deleted=True)
    events.erase_text(change.db, key)
    redraw_proposals(change, thread, key)
    if (state := thread.live) and key in state.replies:
        change.append(state, e.MessageDeleted(key=key))
    _redraw_digest(change, thread)
    if ts == thread_ts:
        change.loops.update(run.origin.parent for run in thread.runs if run.spec.loop and run.origin.parent)
        give_up(change, thread, e.Ended(type="cancelled", error="The thread's first message was deleted."))


def give_up(change: Change, thread: Thread, end: e.Ended) -> None:
    """Ends a run whose thread can take no more posts."""
    if state := thread.live:
        change.append(state, end)
        change.flush()
        posts.drop_thread(change.db, state.thread)


def _is_late_update(standup: State, said: Incoming) -> bool:
    """Once a standup is over, what its people add is talk about the verdict."""
    expected = not standup.roll or said.author.id in standup.roll_ids
    is_talk = is_courtesy(said.text) or (standup.rulings and is_objection(said.typed))
    return expected and said.author.id not in answered(standup) and not is_talk


def _redraw_digest(change: Change, thread: Thread) -> None:
    if thread.latest and thread.latest.spec.standup:
        change.want(thread.latest, CARD)
        for run in thread.standing:
            change.want(run, Post("verdict", str(len(run.rulings) - 1)))


def _is_rootless(change: Change, team: str, said: Incoming) -> bool:
    root = messages.get(change.db, team, said.channel, said.thread_ts)
    return bool(root and root.deleted)


def _result(said: Incoming, debate: State) -> Result:
    if said.payload is None:
        result = payloads.read(debate, said.typed, from_bot=said.author.kind == "bot")
    else:
        result = payloads.check(debate, said.payload)
    if isinstance(result, dict) and debate.spec.asking and said.author.kind == "bot":
        earlier = result.get("run")
        if said.payload is not None and earlier not in (None, debate.origin.parent):
            return None
    if result is not None and is_judges_alone(debate):
        return NearMiss(JUDGES_ALONE)
    return result


def _repeats(result: Result, before: str | None, debate: State) -> bool:
    """An edit that leaves a result's decision as it was is no new result."""
    if not isinstance(result, dict):
        return False
    was = payloads.read(debate, (before or "").removeprefix("@Moot"), from_bot=True)
    if not isinstance(was, dict):
        return False
    if debate.spec.asking:
        return {**was, "rationale": ""} == {**result, "rationale": ""}
    return bool(was.get("decision", was) == result.get("decision", result))


def _amend(change: Change, thread: Thread, key: str, said: Incoming) -> None:
    if (state := thread.live) and key in state.replies:
        change.append(state, state.replies[key].message.model_copy(update={"text": said.text}))
    else:
        events.rewrite_text(change.db, key, said.text)


def _harvest(change: Change, thread: Thread, said: Incoming, payload: dict[str, Any], config: Config) -> None:
    assert thread.latest
    key, decides = message_key(said.channel, said.ts), may_decide(thread.latest, said.author)
    proposal = None if decides else payloads.headline(payload)
    state = thread.live or follow(change, thread, config.limits)
    sent = json.dumps(payload, ensure_ascii=False) if thread.latest.spec.asking else payload["decision"]
    text = said.text or f"RESULT: {sent}"
    change.append(state, e.Message(key=key, author=said.author, text=text, proposal=proposal))
    asked = thread.latest
    if decides and asked.spec.asking and asked.end and not asked.ruling and said.author.kind == "person":
        late = "The loop no longer waits, so your result is only recorded. Run it again to have it act."
        change.tell(said.author.id, said.channel, late, thread_ts=said.thread_ts)
    if decides:
        decide(change, change.thread(state.thread), said.author, payload, float(said.version), config.limits)


def _talk(change: Change, debate: State, said: Incoming, config: Config, is_evidence: bool) -> e.Message:
    message = e.Message(key=message_key(said.channel, said.ts), author=said.author, text=said.text)
    # Another bot is read but never answered, since two bots could answer each other for ever.
    if is_evidence or said.author.kind == "bot" or (said.typed.strip() and is_courtesy(said.text)):
        return message
    if debate.spec.asking and debate.end:
        # A follow-up round could put another verdict beside the one that the loop is acting on.
        return message
    to = addressed(change, config, debate.spec, said.bare)
    called = said.summons or to is not None
    if not called and (
        is_courtesy(said.text) or (debate.end and debate.status not in ("completed", "stalled"))
    ):
        return message
    return message.model_copy(update={"to": to, "summons": said.summons, "wants_answer": True})
