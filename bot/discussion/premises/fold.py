"""Applies the watch's events to a run's state."""

from dataclasses import replace
from typing import assert_never

from bot.discussion import events as e
from bot.discussion.premises.reasons import pointed_at
from bot.discussion.run import HistoryEntry
from bot.discussion.state import State


def apply(state: State, event: e.PremiseEvent, at: float) -> None:
    """Apply one of this feature's events."""
    match event:
        case e.PremisesRead():
            state.premises_from = event
            _put_in_verdict(state)
        case e.PremisesSet():
            state.premises_from, state.is_unwatched = event, False
            state.history.append(HistoryEntry("premises_set", at, event.by))
            _put_in_verdict(state)
        case e.Doubted():
            state.doubts[state.seq] = (event, at)
        case e.DoubtsRaised():
            state.raised_in.update(dict.fromkeys(event.premises, event.post))
            state.doubt_posts.add(event.post)
        case e.PremiseHeld():
            state.held_premises.add(event.premise)
            state.review = (e.Reaffirmed(by=event.by), at)
            state.history.append(HistoryEntry("premise_held", at, event.by))
        case e.Unwatched():
            state.is_unwatched, state.watched_since = True, state.seq
            state.history.append(HistoryEntry("unwatched", at, event.by))
        case e.NewsChecked():
            state.checked_news.update(event.checksums)
        case _:
            assert_never(event)


def follow_verdict(state: State, event: e.VerdictEvent) -> None:
    """Start afresh with a new verdict. One that was only reworded keeps its premises and doubts."""
    if isinstance(event, e.Ruled | e.Overridden | e.Removed):
        state.premises_from, state.is_unwatched, state.watched_since = None, False, state.seq
        state.held_premises, state.raised_in = set(), {}
    elif isinstance(event, e.Reworded | e.Reimported):
        _put_in_verdict(state)


def _put_in_verdict(state: State) -> None:
    if (source := state.premises_from) is None:
        return
    given = source.premises if isinstance(source, e.PremisesSet) else pointed_at(state, source.found).values()
    ruling = state.verdicts[-1]
    state.verdicts[-1] = replace(ruling, verdict=ruling.verdict.model_copy(update={"premises": (*given,)}))
