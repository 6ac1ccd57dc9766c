"""From what a pattern wants to the events that begin it."""

from collections.abc import Sequence

from bot.discussion import events as e
from bot.discussion.patterns import whats_next
from bot.discussion.patterns.cue import Cue, PersonPicks, PersonSpeaks, Pick
from bot.discussion.replies import extra_turns, scheduled_turns
from bot.discussion.spec import REPLIED
from bot.discussion.state import State

MAX_LAST_WORDS = 3


def talk_events(state: State) -> list[e.Event]:
    """None are left once the talk is over. Asked only while nothing is under way."""
    wanted = whats_next(state) or _second_voice(state)
    gave_up = state.round and not state.heard and len(state.spoken) >= len(state.spec.panelists)
    match wanted:
        case _ if gave_up and not any(skip.why == "stood_in" for skip in state.skips):
            return []
        case Cue():
            return _turns(state, wanted)
        case Pick():
            return [e.PickStarted()]
        case PersonPicks():
            return [e.Asked(kind="pick", choices=tuple(persona.id for persona in wanted.eligible))]
        case PersonSpeaks():
            return [e.Asked(kind="handoff", speaker=wanted.asker.id)]
    return [*extra_turns(state, ())] or _last_word(state)


def _turns(state: State, cue: Cue) -> list[e.Event]:
    if state.round and (extra := extra_turns(state, cue.speakers)):
        return [*extra]
    opening: Sequence[e.Event] = [e.RoundStarted(round=cue.round)] if cue.round > state.round else []
    return [*opening, *scheduled_turns(state, cue.speakers)]


def _second_voice(state: State) -> Cue | None:
    """A pattern may end the talk before the judge has the two voices that it needs."""
    unasked = [persona for persona in state.able if persona.id not in state.spoken]
    return Cue(max(state.round, 1), unasked[:1]) if unasked and len(state.heard) < state.quorum else None


def _last_word(state: State) -> list[e.Event]:
    """A persona may want people asked before the talk ends. It asks again after each answer, a few times."""
    asker = next((persona for persona in state.able if persona.human_input == "terminate"), None)
    asked = [ask for ask in state.asks.values() if ask.kind == "last_word"]
    if asker is None or len(asked) >= MAX_LAST_WORDS or (asked and asked[-1].answer != REPLIED):
        return []
    return [e.Asked(kind="last_word", speaker=asker.id)] if state.floor == "unopened" else []
