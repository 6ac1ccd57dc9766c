"""Carries open blockers from one standup to the next, and clears them."""

from collections.abc import Collection
from functools import partial

from bot.discussion.blockers import updates
from bot.discussion.blockers.events import BlockerCarried, BlockerCleared, BlockerReworded
from bot.discussion.blockers.updates import OpenBlocker
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.errors import Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from storage import events, posts, schedules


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
        gone = later.carried.keys() - {one.blocker.id for one in still} - later.cleared.keys()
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
        readings = tx.load(standup.id).update_readings.values()
        if any(one.key == key for reading in readings for one in reading.found):
            tx.append(tx.load(standup.id), *(BlockerReworded(before=a, after=b) for a, b in marks.items()))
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
    """Clear those of a person's blockers that are still open."""
    state = tx.load(run_id)
    strike_out(tx, state, [one for one in clearable(state, by) if one.blocker.id in ids])


def strike_out(tx: Transaction, state: State, cleared: Collection[OpenBlocker]) -> None:
    """Clear blockers from this standup on, along with the sentences that say them again."""
    chosen = {one.blocker.id: one.wording for one in cleared}
    runs = [state]
    while (later_id := schedules.run_after(tx.db, runs[-1].id)) and tx.load(later_id).carried.keys() & chosen:
        runs.append(tx.load(later_id))
    for run in runs:
        for one in updates.mentions(run):
            if one.wording in chosen.values() or one.blocker.repeats in chosen:
                tx.append(run, BlockerCleared(blocker=one.mark))
    for run in runs:
        pass_on(tx, run)
    redraw_nudges(tx, [one.blocker.key for one in cleared])


def written_in(snapshot: Snapshot, key: str) -> str | None:
    """Return the standup that has a message, unless that has been erased."""
    holder = events.holder(snapshot.db, key)
    return str(snapshot.row(holder).thread) if holder else None


def redraw_nudges(tx: Transaction, keys: Collection[str]) -> None:
    """Redraw the nudges of the standups in which these messages were written."""
    for run_id in filter(None, {written_in(tx, key) for key in keys}):
        tx.posted |= posts.redraw(tx.db, run_id, ["nudge"])
