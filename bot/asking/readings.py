"""Acts on what a message turned out to mean, and tells its writer, who can change that."""

from collections.abc import Sequence

from bot.asking.consent import hand_on_objections
from bot.config.config import Limits
from bot.debates.followups import start_follow_up
from bot.debates.messages import redraw_quotes
from bot.discussion import events as e
from bot.discussion.asking.collecting import as_message, attendance, ballot, spelled
from bot.discussion.asking.collection import AnswerRead, AnswerWritten, Collection, counts
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.verdicts.votes import backed
from bot.errors import Refusal
from bot.eventlog.inbox import UNREAD, InboxItem, Where
from bot.eventlog.transaction import Transaction
from bot.slack.render import receipts

_INTENTS = {
    "summary": "summary",
    "table": "table",
    "log": "question",
    "question": "question",
    "unclear": UNREAD,
    "request": "",
}
"""What is known of a reply's intent, by its meaning. A `request` is read further."""


def after_step(tx: Transaction, before: State, state: State, limits: Limits) -> bool:
    """Act on what a driver's step has read. Return whether that added to the run."""
    seq = state.seq
    for number, collection in [*state.collections.items()]:
        known = before.collections.get(number)
        if known is None:
            _tell_of_held_request(tx, state, number)
        elif known.readings is not collection.readings:
            for key, read in collection.readings.items():
                if known.readings.get(key) != read and key in collection.parts:
                    follow_reading(tx, state, read, limits)
        if known and collection.is_released and not known.is_released:
            hand_on_objections(tx, state, collection, limits)
    for key, reply in before.replies.items():
        said = (
            state.replies[key].message if reply.message.meaning == "unread" and key in state.replies else None
        )
        if said and said.meaning != "unread" and not _pass_to_moot(tx, state, said) and reply.message.update:
            _follow_update(tx, state, said)
    return state.seq != seq


def follow_reading(tx: Transaction, state: State, read: AnswerRead, limits: Limits) -> None:
    """Hand on a direct message that is wanted at once, and show its writer what it was taken for."""
    collection = state.collections[read.collection]
    part = collection.parts[read.key]
    if collection.traits.is_sealed:
        recount(tx, state, collection, part.author)
    else:
        is_new = counts(part, read) and part.key not in state.replies
        hand_on(tx, state, collection.id, [part] * is_new, limits)
    channel, _, ts = part.key.partition("/")
    if read.meaning in ("question", "request") and part.sent == "loose":
        where = Where(user=part.author.id, channel=channel, is_public=True)
        intent = "question" * (read.meaning == "question")
        item = InboxItem(kind="direct", where=where, ts=ts, intent=intent, is_read_twice=not intent)
        tx.add_to_inbox(item, part.key)
    else:
        tx.notify_user(part.author.id, None, receipts.receipt(state, collection, part, read))


def hand_on(
    tx: Transaction, state: State, number: int, parts: Sequence[AnswerWritten], limits: Limits
) -> None:
    """Pass words to the thread if they wait for no others: a late update, or the answer to a question."""
    if state.collections[number].traits.is_sealed:
        return
    thread = tx.thread(state.thread)
    if state.collections[number].traits.follows_verdict:
        heard = [
            as_message(state, part).model_copy(update={"wants_answer": True, "meaning": "fact"})
            for part in parts
        ]
        if heard:
            tx.append(thread.live or start_follow_up(tx, thread, limits), *heard)
    elif state.end:
        for part in parts:
            late = {"key": part.key, "author": part.author, "text": part.text, "prompt": part.prompt}
            tx.append(state, e.Amended(**late, private=True, is_fact=state is thread.runs[-1]))
    elif state.collected:
        tx.append(state, *(as_message(state, part) for part in parts))
    redraw_digest(tx, state)


def recount(tx: Transaction, state: State, collection: Collection, author: Person, gone: str = "") -> None:
    """Have a person's vote follow their answer, once that is out. `gone` is a part that was just deleted."""
    if not (state.asks_people and state.is_released and collection.traits.asks_participants):
        return
    answer = collection.answer(author.id)
    keys = tuple(key for key in (gone, *(part.key for part in answer.parts)) if key in state.replies)
    was = spelled(state.replies[keys[0]].message.backed if keys else (), state.options)
    backs = backed(state, choices := spelled(answer.choices, state.options))
    thread = tx.thread(state.thread)
    for run in (run for run in thread.runs if keys and run.card == state.card and run.started):
        vote = run.votes.get(author.id)
        is_from_answer = (backed(run, vote.choices) if vote else ()) == was
        if backs != was or (is_from_answer and vote and vote.choices != choices):
            tx.append(run, e.Recounted(keys=keys, backs=backs, voter=author.id if is_from_answer else None))
            tx.append(run, *([ballot(run, author, choices)] if choices and is_from_answer else []))
            redraw_quotes(tx, thread)


def count_as_update(tx: Transaction, run_id: str, key: str, user: str) -> None:
    """Take a person's word that a message of theirs in a standup's thread is their update."""
    state = tx.load(run_id)
    if (reply := state.replies.get(key)) is None or reply.message.author.id != user:
        raise Refusal("That message has been deleted. Write your update again.")
    _amend(tx, state, reply.message)


def redraw_digest(tx: Transaction, state: State) -> None:
    if state.collects and state.collected:
        redraw_quotes(tx, tx.thread(state.thread))


def _pass_to_moot(tx: Transaction, state: State, said: e.Message) -> bool:
    """Put a reply in the inbox if it is for Moot, or mentions Moot and gets nothing from a panel."""
    is_unanswered = said.summons and not (said.update or (said.wants_answer and state.spec.panelists))
    if not (
        state.place and (said.is_for_moot or (is_unanswered and said.meaning in ("question", "unclear")))
    ):
        return False
    where = Where(user=said.author.id, channel=state.place.channel, thread_ts=state.thread_ts, is_public=True)
    ts, intent = said.key.partition("/")[2], _INTENTS[str(said.meaning)]
    item = InboxItem(kind="mention", where=where, ts=ts, intent=intent, is_read_twice=not intent)
    tx.add_to_inbox(item, said.key)
    return True


def _follow_update(tx: Transaction, state: State, said: e.Message) -> None:
    standup, user = tx.load(state.card), said.author.id
    if said.update and standup is not state:
        return _amend(tx, state, said)
    redraw_digest(tx, standup)
    is_awaited = standup.collecting and user in standup.participant_ids
    if (
        not said.update
        and user not in attendance(standup).answered
        and (is_awaited or said.meaning != "thanks")
    ):
        assert state.place
        tx.notify_user(
            user, state.place.channel, receipts.no_update(state, said.key), thread_ts=state.thread_ts
        )


def _amend(tx: Transaction, state: State, said: e.Message) -> None:
    """The run that took the message in has numbered it as a fact."""
    tx.append(tx.load(state.card), e.Amended(key=said.key, author=said.author, text=said.text))
    redraw_quotes(tx, tx.thread(state.thread))


def _tell_of_held_request(tx: Transaction, state: State, number: int) -> None:
    collection, starter = state.collections[number], state.origin.starter
    if collection.traits.takes == "result" and not collection.asked and starter and state.place:
        notice = receipts.held(collection.opened.invitees[0])
        tx.notify_user(starter, state.place.channel, notice, thread_ts=state.thread_ts)
