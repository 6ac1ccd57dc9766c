"""Records a thread's messages in its runs. Each counts once, however often it arrives."""

import re
from typing import Any

from bot.blockers.open_blockers import keep_cleared, pass_on
from bot.config.config import Config
from bot.debates import own_words
from bot.debates.actions import decide
from bot.debates.followups import redraw_proposals, start_follow_up
from bot.debates.sources import add_from_reply, add_sources, withdraw_sources
from bot.discussion import events as e
from bot.discussion.facts.sheet import edited_numbers
from bot.discussion.facts.sources import addresses, link_to
from bot.discussion.kinds import kind_of
from bot.discussion.kinds.loop_question import headline
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.talk.replies import MAX_THANKS
from bot.discussion.thread import Thread
from bot.discussion.verdicts.harvest import ONLY_JUDGE_DECIDES, may_decide, only_judge_decides, verdict_of
from bot.discussion.verdicts.results import NearMiss
from bot.erasure.words import erase_copies, mark_erased
from bot.errors import BadField, Refusal
from bot.eventlog.codec import text_key
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction, new_id
from bot.slack.incoming import Incoming
from bot.slack.posts import BRIEFS, CARD, Post
from bot.team.team_settings import addressed
from bot.text.masking import mask
from storage import events, messages, posts, runs

Result = dict[str, Any] | NearMiss | None

MAX_TEXT = 40_000
"""Of a message sent over HTTP, as in Slack."""
MAX_REPLIES = 500

_BARE_COMMAND = re.compile(
    r"@Moot[\s:,]*+/?debate(?: this)?+(?:\s++(?:--|—)[^\n]*+)?+[\s.!]*+", re.IGNORECASE
)


def message_key(channel: str, ts: str) -> str:
    return f"{channel}/{ts}"


def store_message(
    tx: Transaction, team: str, said: Incoming, config: Config, *, in_order: bool = False
) -> None:
    """Record a new or edited thread message as a result, a standup update or talk.

    `in_order` says that all earlier messages of the thread have been recorded.
    """
    thread = tx.thread_at(said.channel, said.thread_ts)
    known = messages.get(tx.db, team, said.channel, said.ts)
    if thread is None or thread.latest is None or is_root_deleted(tx, team, said.channel, said.thread_ts):
        return None
    if known and (known.deleted or float(known.version) >= float(said.version)):
        return None
    debate = thread.latest
    is_evidence = float(said.ts) <= float(tx.load(debate.card).since or 0)
    result = None if is_evidence or said.ts == said.thread_ts else _result(said, debate)
    if words := result and said.payload is None and own_words.unconfirmed(debate, said.author, said.typed):
        result = None
    if isinstance(result, dict) and not in_order and runs.is_behind(tx.db, debate.thread):
        # An earlier result may be waiting to be read, and the first one wins.
        return tx.mark_unread(runs.last_in(tx.db, debate.thread), awaited=True)
    messages.put(tx.db, team, said.channel, said.ts, said.thread_ts, said.version, deleted=False)
    if isinstance(result, NearMiss) and said.author.kind == "person":
        tx.notify_user(said.author.id, said.channel, result.reason, thread_ts=said.thread_ts)
    key = message_key(said.channel, said.ts)
    before = events.read_text(tx.db, key) if known else None
    if words and not (before and _follows_confirmed(tx, thread, said.author, before, words)):
        own_words.offer(tx, debate, said.author, words, said.channel, said.thread_ts)
    if not (known and _apply_edit(tx, thread, said, result, before or "")):
        if isinstance(result, dict):
            _harvest(tx, thread, said, result, config)
        elif said.text.strip():
            _store_talk(tx, thread, _talk(tx, debate, said, config, is_evidence), config)
    if before:
        keep_cleared(tx, thread, key, before, said.text)
        _mark_edited(tx, thread, key, before, said.text)
        excerpts = withdraw_sources(tx, debate.thread, key, but=said.sources)
        if excerpts or before != said.text:
            erase_copies(tx, debate.thread, key, f"{before}\n{excerpts}")
            _refresh(tx, thread)
    # A result closes the talk, so a link in its reason is not opened.
    if said.sources and not isinstance(result, dict):
        add_from_reply(tx, debate, key, said.sources, config.limits)


def store_deletion(tx: Transaction, team: str, channel: str, ts: str, thread_ts: str) -> None:
    """Remove a deleted message from the record and from all later prompts."""
    thread, key = tx.thread_at(channel, thread_ts), message_key(channel, ts)
    if thread is None:
        return
    messages.put(tx.db, team, channel, ts, thread_ts, ts, deleted=True)
    if ts == thread_ts:
        tx.loops.update(run.origin.parent for run in thread.runs if run.spec.loop and run.origin.parent)
    erase_message(tx, thread, key, is_root=ts == thread_ts)


def erase_message(tx: Transaction, thread: Thread, key: str, *, is_root: bool = False) -> None:
    """Erase a message's words, and all that was copied from them. States loaded before are out of date."""
    text = events.read_text(tx.db, key)
    events.erase_text(tx.db, key)
    # A first reading copies out the facts, and nobody sees it who could ask for it to go.
    for run in thread.runs if text else ():
        for reading in run.readings:
            events.erase_text(tx.db, text_key(run.id, reading.seq))
    redraw_proposals(tx, thread, key)
    if (state := thread.live) and key in state.replies:
        tx.append(state, e.MessageDeleted(key=key))
    elif state and (state.started or state.calls) and text and not state.collecting:
        tx.append(state, e.FactsChanged())
    redraw_quotes(tx, thread)
    if is_root:
        give_up(tx, thread, e.Ended(type="cancelled", error="The thread's first message was deleted."))
    if text:
        first = thread.runs[-1].thread
        erase_copies(tx, first, key, f"{text}\n{withdraw_sources(tx, first, key)}")
        _refresh(tx, thread)


def rewrite_message(tx: Transaction, thread: Thread, key: str, before: str, text: str) -> None:
    """Follow the edit of a private answer, whose new text is stored already."""
    if (state := thread.live) and key in state.replies:
        fields = dict(state.replies[key].message) | {"text": text}
        tx.append(state, e.Message(**{name: fields[name] for name in fields if name != "passages"}))
    elif state and (state.started or state.calls) and not state.collecting:
        tx.append(state, e.FactsChanged())
    redraw_quotes(tx, thread)
    keep_cleared(tx, thread, key, before, text)
    _mark_edited(tx, thread, key, before, text)
    erase_copies(tx, thread.runs[-1].thread, key, before)
    _refresh(tx, thread)


def _mark_edited(tx: Transaction, thread: Thread, key: str, before: str, text: str) -> None:
    """Have each verdict that was given on a message's former words say so where it quotes them."""
    for run in (tx.load(run.id) for run in thread.listed if run.verdicts or run.upheld):
        if numbers := edited_numbers((*tx.history(run), run), key, before, text):
            tx.append(run, e.FactsEdited(numbers=numbers))


def _refresh(tx: Transaction, thread: Thread) -> None:
    """Bring up to date what is derived from a changed text: the search index, and a standup's blockers."""
    for run in thread.listed:
        if run.current_verdict or (run.collects and run.collected):
            pass_on(tx, tx.reload(run.id))
        if run.current_verdict:
            mark_erased(tx, indexed=True)


def give_up(tx: Transaction, thread: Thread, end: e.Ended) -> None:
    """Ends a run whose thread can take no more posts."""
    if state := thread.live:
        tx.append(state, end)
        tx.flush()
        posts.drop_thread(tx.db, state.thread)


def redraw_quotes(tx: Transaction, thread: Thread) -> None:
    """Redraw what quotes messages, and so must follow their edits and deletion."""
    if standup := next((run for run in reversed(thread.listed) if run.spec.standup), None):
        tx.queue_post(standup, CARD)
        tx.redraw(standup, ["digest", "nudge"])
    tx.redraw(thread.runs[-1], BRIEFS)
    for run in thread.listed:
        tx.redraw(run, ["answers"] * run.asks_people)
        tx.redraw(run, ["upheld"] * bool(run.upheld))
    for run in thread.standing:
        if run.spec.standup or run.spec.ask or run.verdicts[-1].verdict.rests_on:
            tx.queue_post(run, Post("verdict", str(len(run.verdicts) - 1)))


def is_root_deleted(snapshot: Snapshot, team: str, channel: str, thread_ts: str) -> bool:
    root = messages.get(snapshot.db, team, channel, thread_ts)
    return bool(root and root.deleted)


def _result(said: Incoming, debate: State) -> Result:
    kind, from_bot = kind_of(debate), said.author.through_app
    if said.payload is None:
        result = kind.read_result(said.typed, from_bot=from_bot)
    else:
        result = kind.read_metadata(said.payload, from_bot=from_bot)
    return NearMiss(ONLY_JUDGE_DECIDES) if result is not None and only_judge_decides(debate) else result


def _apply_edit(tx: Transaction, thread: Thread, said: Incoming, result: Result, before: str) -> bool:
    """Store an edit's new text, and return True, unless the edit has to be recorded like a new message."""
    assert thread.latest
    key, kind = message_key(said.channel, said.ts), kind_of(thread.latest)
    live = thread.live if thread.live and key in thread.live.replies else None
    redraw_proposals(tx, thread, key)
    redraw_quotes(tx, thread)
    if isinstance(result, dict):
        # An edit that leaves a result's decision as it was is no new result.
        was = kind.read_result(before.removeprefix("@Moot"), from_bot=True)
        if not (isinstance(was, dict) and kind.is_same_result(was, result)):
            return False
        _reword(tx, thread, said.author, was, result)
        if live:
            tx.append(live, live.replies[key].message.model_copy(update={"text": said.text}))
            return True
    elif live or _was_no_fact(tx, key):
        return False
    events.rewrite_text(tx.db, key, said.text)
    if thread.live and (thread.live.started or thread.live.calls):
        tx.append(thread.live, e.FactsChanged())
    return True


def _was_no_fact(snapshot: Snapshot, key: str) -> bool:
    """Thanks, or a request to Moot, may be edited into something that matters."""
    run_id = events.holder(snapshot.db, key)
    reply = snapshot.load(run_id).replies.get(key) if run_id else None
    return bool(reply and (reply.message.meaning == "thanks" or reply.message.is_for_moot))


def _follows_confirmed(
    tx: Transaction, thread: Thread, author: Person, before: str, words: dict[str, Any]
) -> bool:
    """Tell whether an edit leaves a confirmed decision as it was, and if so follow its new reason."""
    assert thread.latest
    decided = thread.about(thread.latest).decided
    was = own_words.unconfirmed(thread.latest, author, before.removeprefix("@Moot"))
    ruling = decided.current_verdict if decided else None
    if not (was and ruling and was["decision"] == words["decision"] == ruling.verdict.decision):
        return False
    _reword(tx, thread, author, was, words)
    return True


def _reword(
    tx: Transaction, thread: Thread, author: Person, was: dict[str, Any], now: dict[str, Any]
) -> None:
    """Give the standing decision the new reason of the result that it came from."""
    assert thread.latest
    if not (state := thread.about(thread.latest).decided) or not (ruling := state.current_verdict):
        return
    old, new, stands = verdict_of(state, was, author), verdict_of(state, now, author), ruling.verdict
    if not (ruling.by and ruling.by.id == author.id and stands.decision == new.decision) or old == new:
        return
    if stands.source == "judge" and new.reasoning and not old.reasoning:
        # With no reason it only accepted the judge's.
        tx.append(state, e.Overridden(by=author, verdict=new))
    elif stands.source != "judge" and stands.reasoning == old.reasoning:
        tx.append(state, e.Reworded(by=author, verdict=new.model_copy(update={"tally": stands.tally})))


def _harvest(
    tx: Transaction, thread: Thread, said: Incoming, payload: dict[str, Any], config: Config
) -> None:
    assert thread.latest
    kind, decides = kind_of(thread.latest), may_decide(thread.latest, said.author)
    state = thread.live or start_follow_up(tx, thread, config.limits)
    key, text = message_key(said.channel, said.ts), said.text or f"RESULT: {kind.result_text(payload)}"
    proposal = None if decides else headline(payload)
    tx.append(state, e.Message(key=key, author=said.author, text=text, proposal=proposal))
    if not decides:
        return
    if said.author.kind == "person" and (late := kind.late_notice()):
        tx.notify_user(said.author.id, said.channel, late, thread_ts=said.thread_ts)
    decide(tx, tx.thread(state.thread), said.author, payload, float(said.version), config.limits)


def _store_talk(tx: Transaction, thread: Thread, message: e.Message, config: Config) -> None:
    assert thread.latest
    event = kind_of(tx.load(thread.latest.card)).classify_message(message)
    tx.append(thread.live or start_follow_up(tx, thread, config.limits), event)


def _talk(tx: Transaction, debate: State, said: Incoming, config: Config, is_evidence: bool) -> e.Message:
    message = e.Message(
        key=message_key(said.channel, said.ts),
        author=said.author,
        text=said.text,
        is_wordless=said.is_wordless,
    )
    if _BARE_COMMAND.fullmatch(said.text):
        message = message.model_copy(update={"meaning": "command"})
    elif said.author.kind == "person" and len(said.text) <= MAX_THANKS:
        message = message.model_copy(update={"meaning": "unread"})
    # Another bot is read but never answered, since two bots could answer each other for ever.
    if is_evidence or said.author.kind == "bot":
        return message
    if debate.end and not kind_of(debate).follows_up:
        return message
    to = addressed(tx, config, debate, said.bare)
    if not (said.summons or to) and debate.end and debate.status not in ("completed", "stalled"):
        return message
    return message.model_copy(
        update={
            "to": to,
            "summons": said.summons,
            "wants_answer": True,
            "meaning": message.meaning or "unread",
        }
    )


def store_web_message(tx: Transaction, state: State, name: str, text: str, config: Config) -> State:
    """Record talk that came over HTTP. Nobody vouches for its author, so it is never read as a result."""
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
    to = addressed(tx, config, state, text)
    key = f"web/{new_id()}"
    tx.append(state, e.Message(key=key, author=author, text=text, to=to, wants_answer=True, meaning="unread"))
    add_sources(tx, state, [link_to(url) for url in addresses(text)], key)
    return state
