"""What a message in a thread does to the thread's runs. Each counts once, however often it arrives."""

import json
from typing import Any

from bot.config.config import Config
from bot.debates.actions import decide
from bot.debates.followups import redraw_proposals, start_follow_up
from bot.debates.team_settings import addressed
from bot.discussion import events as e
from bot.discussion import payloads
from bot.discussion.digest import answered
from bot.discussion.harvest import JUDGES_ALONE, is_judges_alone, may_decide
from bot.discussion.replies import is_courtesy, is_objection, is_wordless
from bot.discussion.results import NearMiss
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction, new_id
from bot.slack.incoming import Incoming
from bot.slack.posts import CARD, Post
from bot.text.masking import mask
from storage import events, messages, posts, runs

Result = dict[str, Any] | NearMiss | None


def message_key(channel: str, ts: str) -> str:
    return f"{channel}/{ts}"


def record_message(
    tx: Transaction, team: str, said: Incoming, config: Config, *, in_order: bool = False
) -> None:
    """`in_order` says that all earlier messages of the thread have been heard."""
    thread = tx.thread_at(said.channel, said.thread_ts)
    known = messages.get(tx.db, team, said.channel, said.ts)
    if thread is None or thread.latest is None or is_root_deleted(tx, team, said.channel, said.thread_ts):
        return None
    if known and (known.deleted or float(known.version) >= float(said.version)):
        return None
    debate, key = thread.latest, message_key(said.channel, said.ts)
    is_evidence = float(said.ts) <= float(tx.load(debate.card).since or 0)
    result = None if is_evidence or said.ts == said.thread_ts else _result(said, debate)
    if isinstance(result, dict) and not in_order and runs.is_behind(tx.db, debate.thread):
        # An earlier result may be waiting to be read, and the first one wins.
        return tx.mark_unread(runs.last_in(tx.db, debate.thread))
    messages.put(tx.db, team, said.channel, said.ts, said.thread_ts, said.version, deleted=False)
    if known:
        redraw_proposals(tx, thread, key)
    if known and _repeats(result, events.read_text(tx.db, key), debate):
        return _amend(tx, thread, key, said)
    if isinstance(result, NearMiss) and said.author.kind == "person":
        tx.notify_user(said.author.id, said.channel, result.reason, thread_ts=said.thread_ts)
    if isinstance(result, dict):
        return _harvest(tx, thread, said, result, config)
    if known and not (thread.live and key in thread.live.replies):
        events.rewrite_text(tx.db, key, said.text)
        return _redraw_digest(tx, thread)
    if said.text.strip():
        _take_in(tx, thread, _talk(tx, debate, said, config, is_evidence), said, config)


def _take_in(tx: Transaction, thread: Thread, message: e.Message, said: Incoming, config: Config) -> None:
    assert thread.latest
    first = tx.load(thread.latest.card)
    if first.collects and said.author.kind == "person":
        if not first.end:
            # From someone who is expected, "all good" is an update. From anyone, a wave is not.
            counts = not (is_wordless if said.author.id in first.participant_ids else is_courtesy)(said.text)
            message = message.model_copy(update={"update": counts, "wants_answer": message.calls})
        elif not message.calls and _is_late_update(first, said):
            tx.append(first, e.Amended(key=message.key, author=said.author, text=said.text))
            return _redraw_digest(tx, thread)
    tx.append(thread.live or start_follow_up(tx, thread, config.limits), message)


def record_deletion(tx: Transaction, team: str, channel: str, ts: str, thread_ts: str) -> None:
    """A deleted message leaves the record and all later prompts."""
    thread, key = tx.thread_at(channel, thread_ts), message_key(channel, ts)
    if thread is None:
        return
    messages.put(tx.db, team, channel, ts, thread_ts, ts, deleted=True)
    events.erase_text(tx.db, key)
    redraw_proposals(tx, thread, key)
    if (state := thread.live) and key in state.replies:
        tx.append(state, e.MessageDeleted(key=key))
    _redraw_digest(tx, thread)
    if ts == thread_ts:
        tx.loops.update(run.origin.parent for run in thread.runs if run.spec.loop and run.origin.parent)
        give_up(tx, thread, e.Ended(type="cancelled", error="The thread's first message was deleted."))


def give_up(tx: Transaction, thread: Thread, end: e.Ended) -> None:
    """Ends a run whose thread can take no more posts."""
    if state := thread.live:
        tx.append(state, end)
        tx.flush()
        posts.drop_thread(tx.db, state.thread)


def _is_late_update(standup: State, said: Incoming) -> bool:
    """Once a standup is over, what its people add is talk about the verdict."""
    expected = not standup.participants or said.author.id in standup.participant_ids
    is_talk = is_courtesy(said.text) or (standup.verdicts and is_objection(said.typed))
    return expected and said.author.id not in answered(standup) and not is_talk


def _redraw_digest(tx: Transaction, thread: Thread) -> None:
    if thread.latest and thread.latest.spec.standup:
        tx.queue_post(thread.latest, CARD)
        for run in thread.standing:
            tx.queue_post(run, Post("verdict", str(len(run.verdicts) - 1)))


def is_root_deleted(snapshot: Snapshot, team: str, channel: str, thread_ts: str) -> bool:
    root = messages.get(snapshot.db, team, channel, thread_ts)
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


def _amend(tx: Transaction, thread: Thread, key: str, said: Incoming) -> None:
    if (state := thread.live) and key in state.replies:
        tx.append(state, state.replies[key].message.model_copy(update={"text": said.text}))
    else:
        events.rewrite_text(tx.db, key, said.text)


def _harvest(
    tx: Transaction, thread: Thread, said: Incoming, payload: dict[str, Any], config: Config
) -> None:
    assert thread.latest
    key, decides = message_key(said.channel, said.ts), may_decide(thread.latest, said.author)
    proposal = None if decides else payloads.headline(payload)
    state = thread.live or start_follow_up(tx, thread, config.limits)
    sent = json.dumps(payload, ensure_ascii=False) if thread.latest.spec.asking else payload["decision"]
    text = said.text or f"RESULT: {sent}"
    tx.append(state, e.Message(key=key, author=said.author, text=text, proposal=proposal))
    asked = thread.latest
    if (
        decides
        and asked.spec.asking
        and asked.end
        and not asked.current_verdict
        and said.author.kind == "person"
    ):
        late = "The loop no longer waits, so your result is only recorded. Run it again to have it act."
        tx.notify_user(said.author.id, said.channel, late, thread_ts=said.thread_ts)
    if decides:
        decide(tx, tx.thread(state.thread), said.author, payload, float(said.version), config.limits)


def _talk(tx: Transaction, debate: State, said: Incoming, config: Config, is_evidence: bool) -> e.Message:
    message = e.Message(key=message_key(said.channel, said.ts), author=said.author, text=said.text)
    # Another bot is read but never answered, since two bots could answer each other for ever.
    if is_evidence or said.author.kind == "bot" or (said.typed.strip() and is_courtesy(said.text)):
        return message
    if debate.spec.asking and debate.end:
        # A follow-up round could put another verdict beside the one that the loop is acting on.
        return message
    to = addressed(tx, config, debate.spec, said.bare)
    called = said.summons or to is not None
    if not called and (
        is_courtesy(said.text) or (debate.end and debate.status not in ("completed", "stalled"))
    ):
        return message
    return message.model_copy(update={"to": to, "summons": said.summons, "wants_answer": True})


MAX_TEXT = 40_000
"""As in Slack."""
MAX_REPLIES = 500


def record_web_message(tx: Transaction, state: State, name: str, text: str, config: Config) -> State:
    if not (text := mask(text.strip())):
        raise BadField("text", "The message is empty. Say something to the panel.")
    if state.end or state.stop:
        raise Refusal(f"Run {state.id} takes no more messages, since it is over. Start another debate.")
    if state.spec.standup:
        raise Refusal("A standup takes updates only from Slack. Reply in its thread.")
    if len(state.replies) >= MAX_REPLIES:
        raise Refusal(f"Run {state.id} holds {MAX_REPLIES} messages, which is the limit.")
    name = mask(" ".join(name.split())) or "Someone"
    # The id is none that Slack gives out, and the name cannot pass for a colleague's.
    author = Person(id=f"web:{name.lower()}", name=f"{name} (web)", outsider=True)
    to = addressed(tx, config, state.spec, text)
    wanted = not is_courtesy(text)
    tx.append(state, e.Message(key=f"web/{new_id()}", author=author, text=text, to=to, wants_answer=wanted))
    return state
