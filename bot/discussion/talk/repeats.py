"""Finds the turns that say nothing new. They are stored, and their ballots count, but they are not posted."""

import re
from collections.abc import Sequence

from bot.discussion.events import TurnCompleted
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.text.sentences import all_sentences, one_line

_TAKING_TURNS = ("panel", "round_robin", "random", "manager")
_WORD = re.compile(r"\w+")
_FIGURE = re.compile(r"\d++(?:[.,]\d++)*+")


def is_repeat(state: State, history: Sequence[State], turn: TurnCompleted) -> bool:
    """Tell whether a turn's speaker found that it adds nothing, or the thread has each of its sentences."""
    if state.spec.rules.chat:
        return False
    # A turn that takes another side, approves or hands off is news, whatever its words.
    stand = (turn.ballot, turn.approves, turn.handoff)
    earlier = (one for run in (*history, state) for one in run.turns)
    said = set[str]().union(
        *(_sentences(t.text) for t in earlier if (t.ballot, t.approves, t.handoff) == stand)
    )
    new = _sentences(turn.text) - said
    call = state.calls[turn.call]
    if may_restate(state, call) and may_be_left_out(state, call, turn):
        # One new word may be a correction.
        known = set(_WORD.findall(" ".join(said)))
        new = {sentence for sentence in new if not known.issuperset(_WORD.findall(sentence))}
    return turn.repeats or not new


def may_restate(state: State, call: Call) -> bool:
    """Tell whether this speaker is to be asked if its turn adds anything."""
    return state.spec.pattern in _TAKING_TURNS and call.speaker.id in state.ballots and not call.answers


def may_be_left_out(state: State, call: Call, turn: TurnCompleted) -> bool:
    """Check a speaker's word that it adds nothing. A new side, question, fact or figure is always posted."""
    side = " ".join(one.text for one in state.turns if one.ballot == turn.ballot)
    has_new_figure = set(_FIGURE.findall(turn.text)) - set(_FIGURE.findall(side))
    keeps_its_side = state.ballots.get(call.speaker.id) == turn.ballot
    return keeps_its_side and not (turn.asks or turn.quotes or has_new_figure)


def _sentences(text: str) -> set[str]:
    return {one_line(sentence).casefold() for sentence in all_sentences(text)}
