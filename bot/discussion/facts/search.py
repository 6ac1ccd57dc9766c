"""A search of a debate's own channel, which is one more kind of source, and who may have one."""

from collections.abc import Sequence

from bot.discussion.facts.sources import SourceRef
from bot.discussion.state import State
from bot.text.masking import masked_line

DAYS = 30
MAX_SEARCHES = 20
"""In one run."""
MAX_WORDS = 200
"""Characters."""

_NAME = "the channel"
OPENING_SEARCH = SourceRef(kind="message", name=_NAME, search="the question’s words", is_opening=True)
"""It holds no copy of the topic, which may yet be edited or deleted."""


def channel_search(words: str) -> SourceRef:
    """Describe a search for these words. With none, it is the search for the question's own."""
    words = masked_line(words, MAX_WORDS)
    return SourceRef(kind="message", name=_NAME, search=words) if words else OPENING_SEARCH


def can_search(state: State, history: Sequence[State]) -> bool:
    """Tell whether this debate has a channel that could be searched, were that asked for.

    Whoever has a scoped token reads its run, and is no member of the channel. A direct message holds
    private answers.
    """
    channel = state.origin.channel
    return bool(
        channel
        and not channel.startswith("D")
        and state.spec.kind in ("debate", "loop_question")
        and not any(run.origin.token for run in _same_debate(state, history))
    )


def may_search(state: State, history: Sequence[State]) -> bool:
    """Tell whether `--search` or a click allows searches. Without the flag, only a click makes the first."""
    has_searched = any(s.ref.search for run in _same_debate(state, history) for s in run.sources.values())
    return can_search(state, history) and bool(state.spec.flag("search") or has_searched)


def _same_debate(state: State, history: Sequence[State]) -> list[State]:
    return [run for run in (*history, state) if run.card == state.card]
