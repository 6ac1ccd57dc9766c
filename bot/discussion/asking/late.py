"""Keeps a collection open for those whose request is held up, by Slack or behind other direct messages."""

from bot.discussion.asking.collecting import awaited
from bot.discussion.asking.collection import Collection, WaitProlonged
from bot.discussion.state import State

MORE_SECONDS = 600
"""A wait grows by this much at a time, or by its own length if that is less."""
MOST_TIMES = 12
"""After that, a request that Slack never takes no longer holds everyone up."""


def overdue(state: State, now: float) -> list[Collection]:
    """List the collections that would close now, and may still be prolonged."""
    return [one for one in state.open_collections if one.until <= now and _may_prolong(state, one)]


def prolong(state: State, collection: Collection, user: str, now: float) -> list[WaitProlonged]:
    """Make time for someone whose request has not come, or has come with too little left to answer it."""
    if not _may_prolong(state, collection):
        return []
    invitee = next((one for one in awaited(state, collection) if one.user == user), None)
    if invitee is None or invitee.ask_at is None:
        return []
    more = min(MORE_SECONDS, collection.opened.until - invitee.ask_at)
    is_short = collection.until - now < more / 2
    return [WaitProlonged(collection=collection.id, until=now + more)] * is_short


def _may_prolong(state: State, collection: Collection) -> bool:
    is_cut_off = state.decide_now and collection is state.gathering
    return (
        collection.is_open
        and collection.takes_words
        and collection.times_prolonged < MOST_TIMES
        and not is_cut_off
    )
