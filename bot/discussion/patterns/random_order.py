"""The pattern `random`. The same seed gives the same order, after a restart too."""

from hashlib import sha256

from bot.discussion.patterns.cue import Next
from bot.discussion.patterns.order import alone, eligible
from bot.discussion.state import State


def random_order(state: State) -> Next:
    rules, allowed = state.spec.rules, eligible(state)
    if not rules.repeat:
        allowed = [persona for persona in allowed if [persona.id] != state.spoken[-1:]] or allowed
    if not allowed:
        return None
    draw = sha256(f"{state.id if rules.seed is None else rules.seed}:{len(state.spoken)}".encode()).digest()
    return alone(state, allowed[int.from_bytes(draw[:8]) % len(allowed)])
