"""Builds a run's state from its events."""

from dataclasses import replace
from typing import assert_never

from bot.discussion import blocker, collection
from bot.discussion import events as e
from bot.discussion.fold_messages import fold_readings, number_facts, record_message, recount
from bot.discussion.outcome import ActionItem, HistoryEntry, VerdictRecord
from bot.discussion.persona import Persona
from bot.discussion.results import match_option
from bot.discussion.sources import EXCERPTS, Content, Source, SourceRef
from bot.discussion.spec import APPROVE, DENY, END, SKIP, USUAL_OPTIONS, Person
from bot.discussion.state import State
from bot.discussion.talk import (
    Ask,
    Call,
    ModelOutage,
    Reading,
    SharedQuote,
    SkippedTurn,
    SpeakerPlan,
    ToolCall,
    Turn,
)
from bot.discussion.verdict import Verdict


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
        number_facts(state, "context", event.passages)
    return state


def fold(state: State, event: e.Event, at: float) -> None:
    """Apply one event, which happened at `at`, to the state."""
    if isinstance(event, e.Queued) or (state.end and not isinstance(event, e.SignOff)):
        raise ValueError(f"{event.type} cannot happen to the {state.status} run {state.id}")
    state.seq += 1
    match event:
        case e.Located():
            state.place, state.zone = event.place, event.zone
            state.background, state.precedents = event.text, event.precedents
            state.participants, state.away = event.roll, set(event.away)
            if not state.origin.card:
                number_facts(state, "background", event.passages)
                number_facts(state, "precedents", len(event.precedents))
        case e.Started():
            state.started = True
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
        case e.Message():
            record_message(state, event, at)
        case e.MessageDeleted():
            gone, state.sheet_changed = state.replies.pop(event.key, None), state.seq
            state.retracted = state.seq
            state.unanswered.pop(event.key, None)
            state.input_count += bool(gone and gone.message.wants_answer)
        case e.FactsChanged():
            state.sheet_changed = state.retracted = state.seq
            state.input_count += 1
        case e.SourceAdded():
            state.calls[state.seq] = Call(state.seq, "source", state.spec.judge, state.round)
            if event.text:
                state.sources[state.seq] = Source(
                    state.seq, SourceRef.model_validate_json(event.text), event.message
                )
        case e.SourceRead():
            _read_source(state, event)
        case e.Excused():
            state.away = state.away | {event.user} if event.away else state.away - {event.user}
        case e.Collected():
            # In a standup, Close now ends only the wait.
            state.collected, state.window, state.is_released = state.seq, None, not event.withheld
            state.decide_now &= not state.collects
        case e.DecideNow():
            state.decide_now = True
            state.history.append(HistoryEntry("decide_now", at, event.by))
        case e.StopRequested():
            state.stop = event
            state.history.append(HistoryEntry("stopped", at, event.by))
        case e.TriageStarted():
            state.calls[state.seq] = Call(state.seq, "triage", state.spec.judge, answers=event.keys)
        case e.RepliesRead():
            fold_readings(state, event, at)
        case e.Triaged():
            del state.calls[event.call]
            state.substantial, state.only_asked = event.substantial, event.only_asks
            if event.substantial and not event.only_asks:
                state.last_news = state.seq
            if not event.substantial:
                replies = (state.replies[key] for key in state.unanswered)
                state.unanswered = {
                    r.message.key: None for r in replies if r.seq > event.call or r.message.calls
                }
        case e.Closed():
            state.closed = True
        case e.FloorOpened():
            state.floor = "open"
        case e.WindowStarted():
            state.window = (at, event.until)
            state.since = event.ts if state.spec.asking else state.since
        case e.Reminded():
            pass
        case e.Extended():
            state.window = (state.window[0] if state.window else at, event.until)
            for one in (c for c in state.open_collections if c.purpose == "decision"):
                state.collections[one.id] = replace(one, until=event.until)
            state.history.append(HistoryEntry("extended", at, event.by))
        case e.FloorClosed():
            state.floor = "closed"
        case e.ReadingStarted():
            state.calls[state.seq] = Call(state.seq, "reading", state.spec.judge, state.round)
        case e.ReadingCompleted():
            state.readings.append(Reading(state.calls.pop(event.call).id, state.seq, event.text))
        case e.JudgeStarted():
            state.calls[state.seq] = Call(
                state.seq, "judge", state.spec.judge, state.round, input_count=state.input_count
            )
            state.judge_began = state.seq
        case e.JudgeDismissed():
            del state.calls[event.call]
            state.judge_restarts += 1
        case e.OutageBegan():
            state.outage = ModelOutage(at, event.detail)
        case e.OutageEnded():
            state.outage = None
        case e.Advised():
            state.calls = {key: call for key, call in state.calls.items() if call.kind != "judge"}
            _retire(state)
            state.verdicts.append(replace(_ruling(event.verdict, at, None), advisory=True))
            state.decide_now, state.advised, state.edited_facts = False, state.judge_began, set()
        case e.Ruled(adopts_advice=True):
            state.verdicts[-1] = replace(_ruling(event.verdict, at, event.by), accepted=True)
            state.history.append(HistoryEntry("accepted", at, event.by, event.verdict.decision))
        case e.Ruled():
            _rule(state, "decided" if event.by else "recommended", event.verdict, event.at or at, event.by)
        case e.Upheld():
            state.upheld = event
        case e.Recorded():
            state.recorded = event
        case e.Ended():
            state.end, state.ended_at = event, at
            state.calls, state.paused, state.collected = {}, {}, state.collected or state.seq
            for one in (c for c in state.open_collections if c.purpose != "question"):
                _fold_collection(state, collection.CollectionClosed(collection=one.id), at)
        case _ if isinstance(event, e.Pause):
            _fold_pause(state, event, at)
        case _:
            _sign_off(state, event, at)


def _sign_off(state: State, event: e.SignOff, at: float) -> None:
    match event:
        case e.Voted():
            _vote(state, event)
        case e.Reopened():
            state.summoned = True
            state.review_open = False
            state.history.append(HistoryEntry("reopened", at, event.by))
        case e.Accepted():
            ruling = state.verdicts[-1] = replace(state.verdicts[-1], by=event.by, accepted=True)
            state.history.append(HistoryEntry("accepted", at, event.by, ruling.verdict.decision))
        case e.Confirmed():
            state.confirmed[event.key] = event.by
        case e.FactsEdited():
            state.edited_facts.update(event.numbers)
        case e.Overridden():
            _rule(state, "overridden", event.verdict, at, event.by)
        case e.Reworded():
            state.verdicts[-1] = replace(state.verdicts[-1], verdict=event.verdict)
        case e.PlanKept():
            state.verdicts[-1] = replace(state.verdicts[-1], steps=tuple(ActionItem(*s) for s in event.steps))
            state.review_date, state.review_due = event.date, event.due
        case e.Superseded():
            if not state.verdicts[-1].superseded:
                state.shelved_review = state.review_date, state.review_due
            state.history.append(HistoryEntry("superseded", at, None, event.by_run, _retire(state)))
            state.superseded_by, state.successor_link = event.by_run or None, event.link
        case e.Supersedes():
            state.supersedes[event.run] = event.link
            state.history.append(HistoryEntry("supersedes", at, event.by, event.run))
        case e.Restored():
            state.verdicts[-1] = replace(state.verdicts[-1], superseded=False)
            state.superseded_by = state.successor_link = None
            state.review_date, state.review_due = state.shelved_review
            state.history.append(HistoryEntry("restored", at, event.by))
        case e.Removed():
            _remove(state, event, at)
        case e.Reimported():
            _reimport(state, event)
        case e.StepReminded():
            steps = list(state.verdicts[-1].steps)
            steps[event.step] = replace(steps[event.step], remind_at=None)
            state.verdicts[-1] = replace(state.verdicts[-1], steps=tuple(steps))
        case e.Assigned():
            steps = list(state.verdicts[-1].steps)
            steps[event.step : event.step + 1] = [
                ActionItem(event.step_text, event.owner, event.done, event.due, event.remind_at)
            ]
            state.verdicts[-1] = replace(state.verdicts[-1], steps=tuple(steps))
            state.history.append(
                HistoryEntry(
                    "step_done" if event.done else "assigned",
                    at,
                    event.by,
                    f"{event.owner or 'nobody'}: {event.step_text}",
                )
            )
        case e.ReviewSet():
            state.review_date, state.review_due, state.review_open = event.date, event.due, False
            state.history.append(HistoryEntry("review_set", at, event.by, event.date))
        case e.ReviewAsked():
            state.review_due, state.review_open = None, True
        case e.Reaffirmed():
            state.review_open, state.review = False, (event, at)
            action = "reaffirmed" if event.held else "did_not_hold"
            state.history.append(HistoryEntry(action, at, event.by, state.review_date))
        case e.Amended():
            late = {name: getattr(event, name) for name in ("key", "author", "text", "private", "prompt")}
            record_message(state, e.Message(**late, passages=int(event.is_fact), update=True), at)
        case e.Recounted():
            recount(state, event)
        case e.StanceRead():
            del state.calls[event.call]
        case e.AnswerReadStarted():
            state.calls[state.seq] = Call(state.seq, event.kind, state.spec.judge, user=event.user)
        case blocker.UpdateRead():
            if state.calls.pop(event.call, None) and event.failed:
                state.reading_failed_at = at
            state.update_readings[event.user] = event
        case blocker.BlockerCarried():
            state.carried[event.blocker.id] = event
        case blocker.BlockerCleared():
            state.cleared.add(event.blocker)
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
    state.collections[known.id] = collection.changed(known, event, at)


def _reimport(state: State, event: e.Reimported) -> None:
    recorded = state.recorded = event.recorded
    state.spec = state.spec.model_copy(update={"topic": event.topic})
    ruling = _ruling(recorded.verdict, recorded.at or state.verdicts[-1].at, recorded.by)
    state.verdicts[-1] = replace(ruling, superseded=event.is_superseded)
    state.superseded_by = state.superseded_by if event.is_superseded else None


def _remove(state: State, event: e.Removed, at: float) -> None:
    """Leave the run as one that came to no verdict. What people did during the debate stays."""
    during = ("decide_now", "stopped", "extended", "reopened", "approved", "denied")
    state.history = [act for act in state.history if act.action in during]
    state.history.append(HistoryEntry("removed", at, event.by))
    _retire(state)
    state.removed, state.verdicts, state.supersedes = event, [], {}
    state.recorded = state.upheld = state.review = state.superseded_by = state.successor_link = None


def _vote(state: State, event: e.Voted) -> None:
    if event.option not in state.options:
        # Someone who was asked named an option of their own, which another may have spelled differently.
        option = match_option(event.option, state.options) or event.option
        state.options += [option] * (option not in state.options)
        event = event.model_copy(update={"option": option})
    state.votes[event.key] = event
    state.input_count += state.started
    if event.voter:
        # The order in which they came would tell whose they are.
        state.votes = dict(sorted(state.votes.items(), key=lambda item: item[1].choices))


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
        state.asked.add((state.round, speaker.id))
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


def _read_source(state: State, event: e.SourceRead) -> None:
    del state.calls[event.call]
    number_facts(state, f"source:{event.call}", event.passages)
    state.sheet_changed = state.seq if event.passages else state.sheet_changed
    if source := state.sources.get(event.call):
        excerpts = EXCERPTS.validate_json(event.text or "[]")
        content = Content(status=event.status, why=event.why, excerpts=excerpts)
        state.sources[event.call] = replace(source, content=content, read_at=state.seq)


def _ruling(verdict: Verdict, at: float, by: Person | None) -> VerdictRecord:
    owners = dict(enumerate(verdict.owners))
    return VerdictRecord(
        verdict,
        at,
        by,
        steps=tuple(ActionItem(text, owners.get(n)) for n, text in enumerate(verdict.actions)),
    )


def _rule(state: State, action: str, verdict: Verdict, at: float, by: Person | None) -> None:
    earlier, review = state.current_verdict, (state.review_date, state.review_due)
    state.history.append(HistoryEntry(action, at, by, verdict.decision, _retire(state)))
    state.verdicts.append(_ruling(verdict, at, by))
    state.superseded_by = state.successor_link = state.review = None
    state.edited_facts = set()
    # The same decision for another reason keeps its plan.
    if earlier and not earlier.superseded and earlier.verdict.decision == verdict.decision:
        state.verdicts[-1] = replace(state.verdicts[-1], steps=state.verdicts[-1].steps or earlier.steps)
        state.review_date, state.review_due = review


def _retire(state: State) -> Verdict | None:
    if not state.verdicts:
        return None
    state.verdicts[-1] = replace(state.verdicts[-1], superseded=True)
    state.review_date, state.review_due, state.review_open = None, None, False
    return state.verdicts[-1].verdict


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
    again = bool(event.use and state.tool_calls[event.use].again)
    state.asks[state.seq] = Ask(state.seq, event.kind, speaker, choices, event.call, event.use, again)


def _answer(state: State, event: e.Answered, at: float) -> None:
    ask = state.asks[event.ask] = replace(
        state.asks[event.ask], closed=True, answer=event.answer, by=event.by
    )
    if ask.kind == "approval":
        use, approved = state.tool_calls[ask.use], event.answer == APPROVE
        state.tool_calls[use.id] = replace(use, status=APPROVE if approved else "denied")
        if event.by:
            state.history.append(HistoryEntry("approved" if approved else "denied", at, event.by, use.name))
    elif event.answer == END or (ask.kind == "pick" and event.answer is None):
        state.finished = True
    elif ask.kind == "pick" and event.answer:
        state.plan = SpeakerPlan((event.answer,), len(state.spoken), state.input_count)
