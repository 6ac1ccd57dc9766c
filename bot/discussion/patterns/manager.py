"""A model, or a function given from Python, says who speaks next."""

from bot.discussion.patterns.cue import Next, Pick
from bot.discussion.patterns.order import alone, eligible, planned
from bot.discussion.state import State


def manager(state: State) -> Next:
    allowed = eligible(state)
    return alone(state, allowed[0]) if len(allowed) == 1 else picked(state)


def picked(state: State) -> Next:
    return (planned(state, allowed) or Pick()) if (allowed := eligible(state)) else None
