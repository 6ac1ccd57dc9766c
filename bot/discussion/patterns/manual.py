"""A person says who speaks next."""

from bot.discussion.patterns.cue import Next, PersonPicks
from bot.discussion.patterns.order import eligible, planned
from bot.discussion.state import State


def manual(state: State) -> Next:
    return (planned(state, allowed) or PersonPicks(allowed)) if (allowed := eligible(state)) else None
