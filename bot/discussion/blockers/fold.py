"""Applies what is found of a standup's blockers to its state."""

from typing import assert_never

from bot.discussion import events as e
from bot.discussion.state import State


def apply(state: State, event: e.BlockerEvent, at: float) -> None:
    """Apply one of this feature's events."""
    match event:
        case e.UpdateRead():
            if state.calls.pop(event.call, None) and event.failed:
                state.reading_failed_at = at
            state.update_readings[event.user] = event
        case e.BlockerCarried():
            state.carried[event.blocker.id] = event
        case e.BlockerCleared():
            state.cleared[event.blocker] = at
        case e.BlockerReworded():
            state.first_marks[event.after] = state.first_marks.get(event.before, event.before)
        case e.Nudged():
            state.nudges[event.blocker, event.to.id] = event
        case e.NudgeDone():
            state.nudges_done[event.blocker] = event.by
        case _:
            assert_never(event)
