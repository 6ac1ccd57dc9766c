"""Turn a run's turns and replies into the lines that a page shows."""

from dataclasses import dataclass

from bot.discussion.persona import Persona
from bot.discussion.state import State
from bot.discussion.talk.state import Turn
from bot.discussion.verdicts.tally import misses
from handlers.web.pages.filters import HUES, face


@dataclass(frozen=True)
class Line:
    """One turn, reply or skipped turn, ready for a template."""

    key: int
    round: int
    name: str
    face: str
    hue: str
    text: str
    ballot: str | None = None
    was: str | None = None
    """The speaker's ballot before, if it moved."""
    note: str = ""
    is_skipped: bool = False
    model: str | None = None
    repeats: bool = False


def lines(state: State) -> list[Line]:
    """Return a run's lines, round by round."""
    said = []
    for entry in state.talk():
        if isinstance(entry, Turn):
            call, was = entry.call, entry.before if entry.ballot not in (None, entry.before) else None
            asked = {
                state.replies[key].message.author.name: None for key in call.answers if key in state.replies
            }
            note = f"answering {', '.join(asked)}" if asked else ""
            turn = (*_who(state, call.speaker), entry.text, entry.ballot, was, note)
            said.append(Line(entry.seq, max(call.round, 1), *turn, model=entry.model, repeats=entry.repeats))
        else:
            author, proposal = entry.message.author, entry.message.proposal
            note = f"proposes {proposal}" if proposal else "bot" if author.kind == "bot" else ""
            who = (author.name, author.name[:1].upper(), "person")
            said.append(Line(entry.seq, entry.round, *who, entry.message.text, note=note))
    for skip in misses(state):
        call = skip.call
        said.append(
            Line(call.id, max(call.round, 1), *_who(state, call.speaker), skip.detail, is_skipped=True)
        )
    return sorted(said, key=lambda line: (line.round, line.is_skipped, line.key))


def thinking(state: State) -> list[Line]:
    """Return an empty line for each call under way."""
    return [Line(call.id, call.round, *_who(state, call.speaker), "") for call in state.thinking]


def progress(state: State) -> str:
    """Say in a phrase what a live run is doing."""
    if state.stop:
        return "Stopping"
    if state.outage:
        return "Waiting for the model, which is not answering"
    if state.awaits_source:
        return "Reading sources"
    if state.collecting:
        return "Collecting updates in Slack" if state.collects else "Asking people in private"
    if state.waiting:
        if state.open_questions:
            return "Waiting for a person's answer"
        return "Waiting for the decider in Slack" if state.advice else "Waiting for people in Slack"
    if state.judging:
        return "The judge is weighing it up"
    return f"Round {state.round} of {max(state.round, state.spec.rounds)}" if state.round else "Starting"


def hue(state: State, persona: Persona) -> str:
    panel = [panelist.id for panelist in state.spec.panelists]
    return f"hue-{panel.index(persona.id) % HUES}" if persona.id in panel else "plain"


def _who(state: State, persona: Persona) -> tuple[str, str, str]:
    return persona.name, face(persona), hue(state, persona)
