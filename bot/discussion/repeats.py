"""Finds the turns that say nothing new. They are stored, and their ballots count, but they are not posted."""

from collections.abc import Sequence

from bot.discussion.events import TurnCompleted
from bot.discussion.state import State
from bot.text.sentences import adds_nothing, is_echo


def is_repeat(state: State, history: Sequence[State], turn: TurnCompleted) -> bool:
    """Tell whether a turn echoes one in the thread, or only restates what its side has just said."""
    if state.spec.rules.chat:
        return False
    # A turn that takes another side, approves or hands off is news, whatever its words.
    stand = (turn.ballot, turn.approves, turn.handoff)
    earlier = (one for run in (*history, state) for one in run.turns)
    if any(
        is_echo(turn.text, one.text) for one in earlier if (one.ballot, one.approves, one.handoff) == stand
    ):
        return True
    call = state.calls[turn.call]
    keeps_its_side = turn.ballot and state.ballots.get(call.speaker.id) == turn.ballot
    if state.spec.pattern != "panel" or not keeps_its_side or call.answers or turn.asks or turn.quotes:
        return False
    side = (one.text for one in state.turns if one.ballot == turn.ballot and one.call.round >= call.round - 1)
    return adds_nothing(turn.text, " ".join(side))
