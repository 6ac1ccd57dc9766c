"""One at a time, in the panel's order, each hearing all before."""

from bot.discussion.patterns.cue import Next
from bot.discussion.patterns.order import alone, fairest, turns_left
from bot.discussion.state import State


def round_robin(state: State) -> Next:
    return (
        alone(state, fairest(state, state.usable_panelists))
        if state.usable_panelists and turns_left(state) > 0
        else None
    )
