"""Keeps anonymous answers in the thread only while there are enough of them to hide among."""

from bot.debates.messages import erase_message, redraw_quotes
from bot.discussion import events as e
from bot.discussion.asking.collecting import spelled
from bot.discussion.asking.collection import AnswerRemoved, Collection
from bot.discussion.spec import MIN_ANONYMOUS
from bot.discussion.state import State
from bot.discussion.verdicts.votes import backed
from bot.erasure.words import mark_erased
from bot.eventlog.transaction import Transaction
from bot.slack.render.requests import taken_back


def take_back_if_too_few(tx: Transaction, run_id: str, collection: int) -> None:
    """Take away the answers that are left, and their votes. States loaded before are out of date."""
    state = tx.load(run_id)
    gathering = state.collections[collection]
    if not (state.spec.anonymous and gathering.traits.is_sealed and state.is_out(gathering)):
        return None
    if gathering.purpose == "consent":
        return _take_back_check(tx, state, gathering)
    shown = [part for part in gathering.parts.values() if part.key in state.replies]
    if len(gathering.answered) >= MIN_ANONYMOUS or not (gathering.answered or shown):
        return None
    choices = {user: spelled(gathering.answer(user).choices, state.options) for user in gathering.answered}
    # An edited answer has no choices until it is read again, and its vote is still that of its former words.
    backs = {one.author.id: spelled(state.replies[one.key].message.backed, state.options) for one in shown}
    for run in (run for run in tx.thread(state.thread).runs if run.card == state.card):
        # A vote that was cast in the thread since is no part of an answer.
        voters = [
            user
            for user, vote in run.votes.items()
            if vote.choices == choices.get(user) or backed(run, vote.choices) == backs.get(user)
        ]
        tx.append(run, *(e.Recounted(keys=(), backs=(), voter=user) for user in voters))
    gone = (AnswerRemoved(collection=gathering.id, user=part.author.id, key=part.key) for part in shown)
    tx.append(state, *gone, e.AnswersTakenBack())
    for part in shown:
        tx.flush()
        erase_message(tx, tx.thread(state.thread), part.key)
    redraw_quotes(tx, tx.thread(state.thread))
    mark_erased(tx, indexed=True)
    for user in sorted(choices):
        tx.notify_user(user, None, taken_back(state))


def _take_back_check(tx: Transaction, state: State, check: Collection) -> None:
    """A check's choices are no votes, and show only while there are enough. Its words have to go."""
    if len(check.answered) >= MIN_ANONYMOUS:
        return
    parts = check.parts.values()
    tx.append(state, *(AnswerRemoved(collection=check.id, user=one.author.id, key=one.key) for one in parts))
    for part in parts:
        tx.flush()
        erase_message(tx, tx.thread(state.thread), part.key)
    for user in sorted({part.author.id for part in parts} & check.answered):
        tx.notify_user(user, None, taken_back(state))
