"""The kinds of run. `debate.py` has the ordinary rules, and each other kind overrides what differs."""

from bot.discussion.kinds.chat import ChatKind, LoopTaskKind
from bot.discussion.kinds.debate import DebateKind
from bot.discussion.kinds.digest import DigestKind
from bot.discussion.kinds.loop_question import LoopQuestionKind
from bot.discussion.kinds.record import RecordKind
from bot.discussion.kinds.standup import StandupKind
from bot.discussion.state import State

KINDS: dict[str, type[DebateKind]] = {
    "debate": DebateKind,
    "standup": StandupKind,
    "digest": DigestKind,
    "loop_question": LoopQuestionKind,
    "loop_task": LoopTaskKind,
    "chat": ChatKind,
    "record": RecordKind,
}


def kind_of(state: State) -> DebateKind:
    """Return the rules of the run's kind, bound to its state."""
    return KINDS[state.spec.kind](state)
