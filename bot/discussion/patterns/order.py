"""Helpers for the patterns in which one speaks at a time."""

from collections.abc import Sequence

from bot.discussion.patterns.cue import Cue
from bot.discussion.persona import Persona
from bot.discussion.state import State


def turns_left(state: State) -> int:
    spec = state.spec
    return (spec.rules.max_turns or spec.rounds * len(spec.panelists)) - len(state.spoken)


def eligible(state: State, spoken: Sequence[str] | None = None) -> list[Persona]:
    """Return who may speak after `spoken`, which by default is the talk so far."""
    rules, spoken = state.spec.rules, state.spoken if spoken is None else spoken
    left = turns_left(state) + len(state.spoken) - len(spoken)
    if left <= 0 or not spoken:
        return state.usable_panelists if left > 0 else []
    last = spoken[-1]
    allowed = [p for p in state.usable_panelists if p.id in rules.transitions.get(last, (p.id,))]
    # The judge needs two voices, so the last turn does not go to the only one so far.
    if rules.repeat is False or (left == 1 and len(set(spoken)) == 1 and not rules.chat):
        return [persona for persona in allowed if persona.id != last]
    return allowed


def fairest(state: State, among: Sequence[Persona]) -> Persona:
    """Whoever has waited longest."""
    last_turn = {speaker: index for index, speaker in enumerate(state.spoken)}
    return min(among, key=lambda persona: last_turn.get(persona.id, -1))


def named(among: Sequence[Persona], speaker: str | None) -> Persona | None:
    return next((persona for persona in among if persona.id == speaker), None)


def alone(state: State, speaker: Persona) -> Cue:
    """Cue one speaker. A round is as many turns as there are panelists."""
    return Cue(len(state.spoken) // len(state.spec.panelists) + 1, [speaker])


def planned(state: State, allowed: Sequence[Persona]) -> Cue | None:
    """The plan's next speaker. A plan is good for one turn at least, so planning cannot go on for ever."""
    if state.plan is None:
        return None
    used = len(state.spoken) - state.plan.after
    speaker = named(allowed, next(iter(state.plan.speakers[used:]), None))
    if used == 0:
        return alone(state, speaker or fairest(state, allowed))
    return alone(state, speaker) if speaker and state.input_count == state.plan.input_count else None
