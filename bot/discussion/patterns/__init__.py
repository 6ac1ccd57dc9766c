"""The patterns, which say who speaks next. A pattern is asked whenever no turn is under way."""

from collections.abc import Callable

from bot.discussion.patterns.cue import Next
from bot.discussion.patterns.manager import manager, picked
from bot.discussion.patterns.manual import manual
from bot.discussion.patterns.pair import pair
from bot.discussion.patterns.panel import panel
from bot.discussion.patterns.random_order import random_order
from bot.discussion.patterns.review import review
from bot.discussion.patterns.round_robin import round_robin
from bot.discussion.patterns.swarm import swarm
from bot.discussion.state import State

PATTERNS: dict[str, Callable[[State], Next]] = {
    "panel": panel,
    "round_robin": round_robin,
    "random": random_order,
    "manager": manager,
    "manual": manual,
    "review": review,
    "pair": pair,
    "swarm": swarm,
}
FUNCTION = "function"
"""Only Python can give one, so it is not offered by name."""
MODEL_FAULTS = ("timeout", "error", "unusable")


def whats_next(state: State) -> Next:
    """Ask the run's pattern who speaks next. None ends the talk."""
    # As in AG2, a chat ends when its speaker has no reply, or its model fails.
    ending = ("passed", *MODEL_FAULTS) if state.spec.rules.chat else ()
    if state.finished or any(skip.why in ending for skip in state.skips):
        return None
    return picked(state) if state.spec.pattern == FUNCTION else PATTERNS[state.spec.pattern](state)
