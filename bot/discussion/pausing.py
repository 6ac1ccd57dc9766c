"""How the events of tools, and of questions to people, change a run's state."""

from dataclasses import replace
from typing import assert_never

from bot.discussion import events as e
from bot.discussion.persona import Persona
from bot.discussion.spec import APPROVE, DENY, END, SKIP
from bot.discussion.state import Act, Ask, Call, Plan, State, Use

_CHOICES = {"approval": (APPROVE, DENY), "input": (SKIP, END), "handoff": (SKIP, END), "last_word": (END,)}


def fold_pause(state: State, event: e.Pause, at: float) -> None:
    match event:
        case e.ToolRequested():
            _pause(state, event.call)
            speaker = state.paused[event.call].speaker
            state.uses[state.seq] = Use(
                state.seq, event.call, speaker, event.name, event.text, event.read_only
            )
        case e.ToolStarted():
            use = state.uses[event.use] = replace(state.uses[event.use], status="running")
            state.calls[state.seq] = Call(state.seq, "tool", use.speaker, state.round, use=use.id)
        case e.ToolFinished():
            use = state.uses[state.calls.pop(event.call).use]
            state.uses[use.id] = replace(use, status=event.outcome, result=event.text, child=event.child)
        case e.ToolInterrupted():
            use = state.uses[state.calls.pop(event.call).use]
            state.uses[use.id] = replace(use, status="wanted", again=True)
        case e.TurnResumed():
            state.calls[event.call] = state.paused.pop(event.call)
        case e.Asked():
            _ask(state, event)
        case e.AskOpened():
            state.asks[event.ask] = replace(state.asks[event.ask], until=event.until)
        case e.Answered():
            _answer(state, event, at)
        case _:
            assert_never(event)


def _pause(state: State, call: int) -> None:
    if call in state.calls:
        state.paused[call] = state.calls.pop(call)


def _ask(state: State, event: e.Asked) -> None:
    speaker: Persona | None = next((p for p in state.spec.panelists if p.id == event.speaker), None)
    if event.call:
        _pause(state, event.call)
        speaker = state.paused[event.call].speaker
    choices = _CHOICES.get(event.kind, (*event.choices, END))
    again = bool(event.use and state.uses[event.use].again)
    state.asks[state.seq] = Ask(state.seq, event.kind, speaker, choices, event.call, event.use, again)


def _answer(state: State, event: e.Answered, at: float) -> None:
    ask = state.asks[event.ask] = replace(
        state.asks[event.ask], closed=True, answer=event.answer, by=event.by
    )
    if ask.kind == "approval":
        use, approved = state.uses[ask.use], event.answer == APPROVE
        state.uses[use.id] = replace(use, status=APPROVE if approved else "denied")
        if event.by:
            state.acts.append(Act("approved" if approved else "denied", at, event.by, use.name))
    elif event.answer == END or (ask.kind == "pick" and event.answer is None):
        state.finished = True
    elif ask.kind == "pick" and event.answer:
        state.plan = Plan((event.answer,), len(state.spoken), state.news)
