"""Decides whether a run waits for a model that is down, and for how long."""

from bot.discussion.run import Call
from bot.discussion.state import State

OUTAGE_SECONDS = 15 * 60
RETRY_SECONDS = 10


def waits_for_model(state: State, call: Call, now: float) -> bool:
    """Tell whether a call that met an outage is made again later, and not given up."""
    if state.outage and now >= state.outage.since + OUTAGE_SECONDS:
        return False
    # Whoever wrote an answer gets buttons instead, and a digest waits for no model.
    if call.kind in ("blockers", "stance") or (call.kind == "triage" and state.spec.standup):
        return False
    # In a terminal, a model that has never answered is most likely set up wrongly, and nothing is lost yet.
    if not (state.origin.channel or state.origin.served or state.turns):
        return False
    return not (call.kind == "turn" and _is_dispensable(state, call))


def retry_time(state: State, now: float, asked: float) -> float:
    """Return when to try again. `asked` is the wait that the model's server named, or 0."""
    last = (state.outage.since if state.outage else now) + OUTAGE_SECONDS
    return min(now + max(asked, RETRY_SECONDS), last)


def _is_dispensable(state: State, call: Call) -> bool:
    """A panelist with a model of its own holds up nobody, while enough others can speak."""
    down, judge = (call.speaker.provider, call.speaker.model), state.spec.judge
    others = sum((persona.provider, persona.model) != down for persona in state.usable_panelists)
    return down != (judge.provider, judge.model) and others >= max(state.quorum, 1)
