"""Carries open blockers from one standup to the next, and clears them."""

from collections.abc import Collection
from functools import partial

from bot.discussion.blockers import updates
from bot.discussion.blockers.events import BlockerCarried, BlockerCleared
from bot.discussion.blockers.updates import OpenBlocker
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from storage import schedules


def pass_on(tx: Transaction, state: State) -> None:
    """Bring the later runs of a standup into line with the blockers that this one leaves open."""
    while later_id := schedules.run_after(tx.db, state.id):
        later = tx.load(later_id)
        here = (state.origin.channel, state.place.channel) if state.place else (state.origin.channel,)
        # What was said in one channel stays there when a standup moves.
        still = updates.blockers(state) if later.origin.channel in here else []
        texts = {one.key: one.text for one in state.carried.values()}
        texts |= {key: reply.message.text for key, reply in state.replies.items()}
        new = [one.blocker for one in still if one.blocker.id not in later.carried]
        gone = later.carried.keys() - {one.blocker.id for one in still} - later.cleared
        if not (new or gone):
            return
        tx.append(later, *(BlockerCarried(blocker=one, key=one.key, text=texts[one.key]) for one in new))
        tx.append(later, *(BlockerCleared(blocker=one) for one in sorted(gone)))
        state = later


def keep_cleared(tx: Transaction, thread: Thread, key: str, before: str, after: str) -> None:
    """Have a cleared blocker stay so when an edit rewords it. Only now are both wordings at hand."""
    for standup in (run for run in thread.listed if run.collects and key in run.replies):
        mark = partial(updates.mark_of, key, standup.replies[key].message.author.id)
        marks = {mark(old): mark(new) for old, new in updates.reworded(before, after).items()}
        run_id: str | None = standup.id
        while marks and run_id:
            run = tx.load(run_id)
            tx.append(run, *(BlockerCleared(blocker=new) for old, new in marks.items() if old in run.cleared))
            run_id = schedules.run_after(tx.db, run_id)


def clearable(state: State, by: Person) -> list[OpenBlocker]:
    """Return a person's own open blockers, or refuse. An admin may clear anyone's, since people leave."""
    if not (own := [one for one in updates.blockers(state) if by.admin or one.blocker.owner.id == by.id]):
        raise Refusal("You have no open blocker here. Only its owner, or an admin, can clear one.")
    return own


def clear(tx: Transaction, run_id: str, by: Person, ids: Collection[str]) -> None:
    """Clear those of the blockers that are still open, along with the sentences that say them again."""
    state = tx.load(run_id)
    chosen = {one.blocker.id: one.wording for one in clearable(state, by) if one.blocker.id in ids}
    for one in updates.mentions(state):
        if one.wording in chosen.values() or one.blocker.repeats in chosen:
            tx.append(state, BlockerCleared(blocker=one.mark))
    pass_on(tx, state)
