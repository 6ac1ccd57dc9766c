"""Counts the panel's ballots and missed turns. Counting is never left to a model."""

from collections import Counter

from bot.discussion.state import State
from bot.discussion.talk.state import SkippedTurn


def tally(state: State) -> dict[str, int]:
    """Count each panelist's latest ballot, the most backed first."""
    return dict(Counter(state.ballots.values()).most_common())


def misses(state: State) -> list[SkippedTurn]:
    """Turns that the panel lacks. One that is nobody's fault counts only if its speaker was never heard."""
    heard = state.have_spoken
    blameless = ("cut", "passed", "stood_in")
    return [
        skip
        for skip in state.skips
        if state.on_panel(skip.call.speaker)
        and (skip.why not in blameless or skip.call.speaker.id not in heard)
    ]


def missing(state: State) -> tuple[str, ...]:
    """Return the ids of the panelists that the verdict names as missing."""
    missed, heard = {skip.call.speaker.id for skip in misses(state)}, state.have_spoken
    # In other patterns, one that was never called on has missed nothing.
    expected = state.spec.pattern in ("panel", "round_robin")
    return tuple(p.id for p in state.spec.panelists if p.id in missed or (expected and p.id not in heard))
