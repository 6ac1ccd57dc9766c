"""Notes which messages a search of the channel has found, so that their edits and deletion reach it."""

from bot.discussion.facts.sources import linked_message
from bot.discussion.state import State
from bot.eventlog.transaction import Transaction
from storage import citations


def any_message(key: str) -> str:
    """Return what a search cites while it is under way, given its channel or the key of a message there."""
    return f"{key.partition('/')[0]}/"


def after_step(tx: Transaction, before: State, state: State) -> None:
    """Cite what the searches that ended in a driver's step have found."""
    searches, channel = [one for one in state.sources.values() if one.ref.search], str(state.origin.channel)
    ended = [one.content for one in searches if one.content and one.read_at > before.seq]
    for key in {linked_message(one.url) for content in ended for one in content.excerpts}:
        citations.add(tx.db, state.id, "message", str(key), channel)
    if ended and all(one.content for one in searches):
        citations.remove(tx.db, state.id, any_message(channel))
