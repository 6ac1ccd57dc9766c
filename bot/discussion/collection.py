"""A standup's first part: waiting for people's updates."""

from bot.discussion import events as e
from bot.discussion.digest import absent, answered
from bot.discussion.state import State
from bot.discussion.windows import reminder_time


def collect(state: State, now: float) -> list[e.Event]:
    """Asked only while the thread is being heard."""
    assert state.spec.standup
    if state.window is None:
        return []
    heard = bool(answered(state))
    all_in = heard and state.participants and not absent(state)
    if all_in or state.decide_now or now >= state.window[1]:
        return [e.Collected()] if heard or state.spec.standup.decide_anyway else [e.Ended(type="no-op")]
    due = reminder_time(state)
    return [e.Reminded()] if due and now >= due else []
