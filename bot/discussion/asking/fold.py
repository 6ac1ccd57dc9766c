"""Applies collections, and changes to answers that are out, to a run's state."""

from dataclasses import replace

from bot.discussion import events as e
from bot.discussion.asking import collection
from bot.discussion.run import Call
from bot.discussion.state import State


def apply(state: State, event: e.AskingEvent, at: float) -> None:
    """Apply one of this feature's events."""
    match event:
        case e.Excused():
            state.away = state.away | {event.user} if event.away else state.away - {event.user}
        case e.Collected():
            # In a standup, Close now ends only the wait.
            state.collected, state.window, state.is_released = state.seq, None, not event.withheld
            state.decide_now &= not state.collects
        case e.Recounted():
            _recount(state, event)
        case e.AnswersTakenBack():
            state.is_released, state.is_taken_back = False, True
        case e.StanceRead():
            del state.calls[event.call]
        case e.AnswerReadStarted():
            state.calls[state.seq] = Call(state.seq, event.kind, state.spec.judge, user=event.user)
        case _:
            _fold_collection(state, event, at)


def _fold_collection(state: State, event: collection.Event, at: float) -> None:
    if isinstance(event, collection.CollectionOpened):
        state.collections[state.seq] = collection.Collection(state.seq, event, event.until)
        return
    known = state.collections[event.collection]
    if isinstance(event, collection.AnswerWritten | collection.AnswerRemoved) and event.key in known.parts:
        state.retracted = state.seq
    if isinstance(event, collection.AnswerRead):
        call = state.calls.pop(event.call, None)
        state.reading_failed_at = at if call and event.meaning == "unclear" else state.reading_failed_at
    if isinstance(event, collection.WaitProlonged) and known is state.gathering and state.window:
        state.window = (state.window[0], event.until)
    state.collections[known.id] = collection.changed(known, event, at)


def _recount(state: State, event: e.Recounted) -> None:
    """Follow a changed private answer. What a verdict said of who agrees and who splits no longer holds."""
    backs = {"backs": next(iter(event.backs), None), "also_backs": event.backs[1:]}
    for key in state.replies.keys() & set(event.keys):
        state.replies[key] = replace(
            state.replies[key], message=state.replies[key].message.model_copy(update=backs)
        )
    state.votes.pop(event.voter or "", None)
    state.sheet_changed = state.retracted = state.seq
    outdated = {"agreed": "", "split": "", "minority": None}
    state.verdicts = [
        replace(one, verdict=one.verdict.model_copy(update=outdated))
        if one.verdict.source == "judge"
        else one
        for one in state.verdicts
    ]
