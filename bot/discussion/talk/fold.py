"""Applies turns, tool calls and questions to a run's state."""

from dataclasses import replace
from typing import assert_never

from bot.discussion import events as e
from bot.discussion.facts.state import SharedQuote
from bot.discussion.persona import Persona
from bot.discussion.run import Call, HistoryEntry
from bot.discussion.spec import APPROVE, DENY, END, SKIP
from bot.discussion.state import State
from bot.discussion.talk.state import Question, SkippedTurn, SpeakerPlan, ToolCall, Turn
from bot.discussion.verdicts.results import match_option


def apply(state: State, event: e.TalkEvent, at: float) -> None:
    """Apply one of this feature's events."""
    match event:
        case e.RoundStarted():
            state.round = event.round
        case e.TurnStarted():
            _start_turn(state, event)
        case e.TurnCompleted():
            _complete_turn(state, event)
        case e.TurnSkipped():
            call = state.calls.pop(event.call, None) or state.paused.pop(event.call)
            state.skips.append(SkippedTurn(call, event.why, event.detail))
            state.unanswered.update((key, None) for key in call.answers if key in state.replies)
        case e.PickStarted():
            state.calls[state.seq] = Call(
                state.seq, "pick", state.spec.judge, state.round, input_count=state.input_count
            )
        case e.Picked():
            call = state.calls.pop(event.call)
            state.plan = SpeakerPlan(event.speakers, len(state.spoken), call.input_count)
            state.finished = event.done
        case e.Summarised():
            del state.calls[event.call]
            state.summary = event.text
        case _:
            _fold_pause(state, event, at)


def _start_turn(state: State, event: e.TurnStarted) -> None:
    guests = (state.replies[key].message.to for key in event.answers)
    cast: list[Persona] = [*state.spec.panelists, *(guest for guest in guests if guest)]
    speaker = next(persona for persona in cast if persona.id == event.speaker)
    state.calls[state.seq] = Call(state.seq, "turn", speaker, state.round, event.extra, event.answers)
    for key in event.answers:
        state.unanswered.pop(key, None)
    if event.extra:
        state.extra_turns += 1
    else:
        state.cued.add((state.round, speaker.id))
        state.spoken.append(speaker.id)
        state.last_spoken = state.seq


def _complete_turn(state: State, event: e.TurnCompleted) -> None:
    call = state.calls.pop(event.call)
    before = (state.earlier_ballots | state.ballots).get(call.speaker.id)
    # Speakers who cannot hear each other may spell one new option in two ways.
    ballot = event.ballot and (match_option(event.ballot, state.options) or event.ballot)
    more = (event.asks, event.approves, event.handoff, event.toolless, event.model, event.repeats)
    state.turns.append(Turn(state.seq, call, event.text, ballot, before, *more))
    state.variables.update(event.variables)
    if state.turns[-1].changes_mind:
        state.last_news = state.seq
    for quote in event.quotes:
        state.quotes.append(SharedQuote(state.next_fact, state.seq, call.speaker, quote))
        state.next_fact, state.sheet_changed = state.next_fact + 1, state.seq
    if ballot:
        state.ballots[call.speaker.id] = ballot
        if ballot not in state.options:
            state.options.append(ballot)


_CHOICES = {"approval": (APPROVE, DENY), "input": (SKIP, END), "handoff": (SKIP, END), "last_word": (END,)}


def _fold_pause(state: State, event: e.Pause, at: float) -> None:
    match event:
        case e.ToolRequested():
            _pause(state, event.call)
            speaker = state.paused[event.call].speaker
            state.tool_calls[state.seq] = ToolCall(
                state.seq, event.call, speaker, event.name, event.text, event.read_only
            )
        case e.ToolStarted():
            use = state.tool_calls[event.use] = replace(state.tool_calls[event.use], status="running")
            state.calls[state.seq] = Call(state.seq, "tool", use.speaker, state.round, use=use.id)
        case e.ToolFinished():
            use = state.tool_calls[state.calls.pop(event.call).use]
            state.tool_calls[use.id] = replace(
                use, status=event.outcome, result=event.text, child=event.child
            )
        case e.ToolInterrupted():
            use = state.tool_calls[state.calls.pop(event.call).use]
            state.tool_calls[use.id] = replace(use, status="wanted", again=True)
        case e.TurnResumed():
            state.calls[event.call] = state.paused.pop(event.call)
        case e.QuestionPut():
            _put_question(state, event)
        case e.QuestionOpened():
            state.questions[event.ask] = replace(state.questions[event.ask], until=event.until)
        case e.Answered():
            _answer(state, event, at)
        case _:
            assert_never(event)


def _pause(state: State, call: int) -> None:
    if call in state.calls:
        state.paused[call] = state.calls.pop(call)


def _put_question(state: State, event: e.QuestionPut) -> None:
    speaker: Persona | None = next((p for p in state.spec.panelists if p.id == event.speaker), None)
    if event.call:
        _pause(state, event.call)
        speaker = state.paused[event.call].speaker
    choices = _CHOICES.get(event.kind, (*event.choices, END))
    again = bool(event.use and state.tool_calls[event.use].again)
    state.questions[state.seq] = Question(
        state.seq, event.kind, speaker, choices, event.call, event.use, again
    )


def _answer(state: State, event: e.Answered, at: float) -> None:
    question = state.questions[event.ask] = replace(
        state.questions[event.ask], closed=True, answer=event.answer, by=event.by
    )
    if question.kind == "approval":
        use, approved = state.tool_calls[question.use], event.answer == APPROVE
        state.tool_calls[use.id] = replace(use, status=APPROVE if approved else "denied")
        if event.by:
            state.history.append(HistoryEntry("approved" if approved else "denied", at, event.by, use.name))
    elif event.answer == END or (question.kind == "pick" and event.answer is None):
        state.finished = True
    elif question.kind == "pick" and event.answer:
        state.plan = SpeakerPlan((event.answer,), len(state.spoken), state.input_count)
