"""Each speaker hands the talk on: to a panelist, to a person, or to its end."""

from bot.discussion.patterns.cue import Next, PersonSpeaks
from bot.discussion.patterns.manager import manager
from bot.discussion.patterns.order import alone, eligible, fairest, named
from bot.discussion.spec import END, PERSON
from bot.discussion.state import State


def swarm(state: State) -> Next:
    allowed = eligible(state)
    if not allowed or not state.spoken:
        return alone(state, allowed[0]) if allowed else None
    speaker, rule = named(state.spec.panelists, state.spoken[-1]), state.spec.rules.after_work
    turn = next((turn for turn in reversed(state.turns) if turn.call.id == state.last_spoken), None)
    handoff = turn.handoff if turn else None
    if target := named(allowed, handoff):
        return alone(state, target)
    again = named(allowed, state.spoken[-1]) or fairest(state, allowed)
    if speaker and (handoff == PERSON or (rule == "person" and handoff != END)):
        asked = [
            question
            for question in state.questions.values()
            if question.kind == "handoff" and question.id > state.last_spoken
        ]
        if not asked:
            return PersonSpeaks(speaker)
        if asked[-1].answer:
            return alone(state, again)
    if handoff == END or rule in ("terminate", "person"):
        return None
    if rule == "manager":
        return manager(state)
    return alone(state, again if rule == "stay" else fairest(state, allowed))
