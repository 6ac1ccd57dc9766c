"""Tells a collection which of its requests are late, which only the outbox knows."""

from bot.discussion.asking import late
from bot.discussion.state import State
from bot.eventlog.transaction import Transaction
from bot.slack.posts import request, request_ref
from storage import posts


def before_step(tx: Transaction, state: State) -> None:
    """Prolong a wait that would end while a request is still to be sent."""
    for ref in posts.unsent(tx.db, state.id, state.thread, "request") if late.overdue(state, tx.now) else ():
        make_time(tx, state, ref)


def make_time(tx: Transaction, state: State, ref: str) -> None:
    """See that the person of this request has time to answer it. A reminder earns none."""
    number, user, again = request_ref(ref)
    if not again and (events := late.prolong(state, state.collections[number], user, tx.now)):
        tx.append(state, *events)
        # It names the deadline. To edit everyone's would hold up the queue further.
        tx.queue_post(state, request(number, user))
