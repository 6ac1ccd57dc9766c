"""Everyone speaks at once, round by round. That makes round 1 blind."""

from bot.discussion.patterns.cue import Cue
from bot.discussion.state import State

CHALLENGE_ROUND = 2


def panel(state: State) -> Cue | None:
    if state.round >= state.spec.rounds or (state.round > CHALLENGE_ROUND and _settled(state)):
        return None
    return Cue(state.round + 1, state.usable_panelists)


def _settled(state: State) -> bool:
    cast = [turn for turn in state.turns if turn.call.round == state.round and turn.ballot]
    return bool(cast) and all(turn.ballot == turn.before for turn in cast) and not state.unanswered
