"""Builds a run's state: it begins and ends the run, and hands every other event to its feature."""

from dataclasses import replace

from bot.discussion import events as e
from bot.discussion.asking import collection
from bot.discussion.asking import fold as asking
from bot.discussion.blockers import fold as blockers
from bot.discussion.facts import fold as facts
from bot.discussion.premises import fold as premises
from bot.discussion.run import HistoryEntry, ModelOutage
from bot.discussion.spec import USUAL_OPTIONS
from bot.discussion.state import State
from bot.discussion.talk import fold as talk
from bot.discussion.verdicts import fold as verdicts


def begin(run_id: str, event: e.Queued, at: float) -> State:
    """Return the state of a run that has only its first event."""
    state = State(
        id=run_id,
        spec=event.spec,
        origin=event.origin,
        created_at=at,
        seq=1,
        context=event.text,
        thread_ts=event.origin.thread_ts,
        options=list(event.spec.options or event.options or USUAL_OPTIONS),
        since=event.origin.since,
        closed=event.origin.closed,
        variables=dict(event.spec.rules.variables),
        earlier_ballots=dict(event.ballots),
        next_fact=event.first_fact,
    )
    # A follow-up's context, like its channel's, is on the sheet already.
    if not state.origin.card:
        facts.number_facts(state, "context", event.passages)
    return state


def fold(state: State, event: e.Event, at: float) -> None:
    """Apply one event, which happened at `at`, to the state."""
    if isinstance(event, e.Queued) or (state.end and not isinstance(event, e.AfterEnd)):
        raise ValueError(f"{event.type} cannot happen to the {state.status} run {state.id}")
    state.seq += 1
    if isinstance(event, e.TalkEvent):
        talk.apply(state, event, at)
    elif isinstance(event, e.FactEvent):
        facts.apply(state, event, at)
    elif isinstance(event, e.AskingEvent):
        asking.apply(state, event, at)
    elif isinstance(event, e.BlockerEvent):
        blockers.apply(state, event, at)
    elif isinstance(event, e.VerdictEvent):
        verdicts.apply(state, event, at)
        premises.follow_verdict(state, event)
    elif isinstance(event, e.PremiseEvent):
        premises.apply(state, event, at)
    else:
        _apply(state, event, at)


def _apply(state: State, event: e.RunEvent, at: float) -> None:
    match event:
        case e.Located():
            state.place, state.zone = event.place, event.zone
            state.background, state.precedents = event.text, event.precedents
            state.participants, state.away = event.roll, set(event.away)
            if not state.origin.card:
                facts.number_facts(state, "background", event.passages)
                facts.number_facts(state, "precedents", len(event.precedents))
        case e.Started():
            state.started = True
        case e.DecideNow():
            state.decide_now = True
            state.history.append(HistoryEntry("decide_now", at, event.by))
        case e.StopRequested():
            state.stop = event
            state.history.append(HistoryEntry("stopped", at, event.by))
        case e.Closed():
            state.closed = True
        case e.CutShort():
            state.is_cut_short = True
        case e.FloorOpened():
            state.floor = "open"
        case e.WindowStarted():
            state.window = (at, event.until)
            state.since = event.ts if state.spec.asking else state.since
        case e.Reminded():
            pass
        case e.Extended():
            state.window = (state.window[0] if state.window else at, event.until)
            for one in (c for c in state.open_collections if c.traits.takes == "result"):
                state.collections[one.id] = replace(one, until=event.until)
            state.history.append(HistoryEntry("extended", at, event.by))
        case e.FloorClosed():
            state.floor = "closed"
        case e.OutageBegan():
            state.outage = ModelOutage(at, event.detail)
        case e.OutageEnded():
            state.outage = None
        case e.Ended():
            state.end, state.ended_at = event, at
            state.calls, state.paused, state.collected = {}, {}, state.collected or state.seq
            for one in (c for c in state.open_collections if not c.traits.outlasts_run):
                asking.apply(state, collection.CollectionClosed(collection=one.id), at)
