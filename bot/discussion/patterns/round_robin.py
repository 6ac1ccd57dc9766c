"""One at a time, in the panel's order, each hearing all before."""

from bot.discussion.patterns.cue import Cue
from bot.discussion.state import State


def round_robin(state: State) -> Cue | None:
    for number in range(max(state.round, 1), state.spec.rounds + 1):
        for persona in state.able:
            if (number, persona.id) not in state.asked:
                return Cue(number, [persona])
    return None
