"""Applies votes, verdicts and what becomes of them to a run's state."""

from dataclasses import replace
from typing import assert_never

from bot.discussion import events as e
from bot.discussion.run import Call, HistoryEntry
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.verdicts.results import match_option
from bot.discussion.verdicts.state import ActionItem, Reading, Ruling
from bot.discussion.verdicts.verdict import Verdict


def apply(state: State, event: e.VerdictEvent, at: float) -> None:
    """Apply one of this feature's events."""
    if isinstance(event, e.Advised | e.Ruled | e.Upheld):
        _follow_plans(state, event.verdict)
    match event:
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
            state.judge_was_slow |= event.was_slow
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
        case _:
            assert_never(event)


def _reimport(state: State, event: e.Reimported) -> None:
    recorded = state.recorded = event.recorded
    state.spec = state.spec.model_copy(update={"topic": event.topic})
    ruling = _ruling(recorded.verdict, recorded.at or state.verdicts[-1].at, recorded.by)
    state.verdicts[-1] = replace(ruling, superseded=event.is_superseded)
    state.superseded_by = state.superseded_by if event.is_superseded else None
    state.supersedes = {run: link for run, link in state.supersedes.items() if run not in event.unlinked}


def _remove(state: State, event: e.Removed, at: float) -> None:
    """Leave the run as one that came to no verdict. What people did during the debate stays."""
    during = ("decide_now", "stopped", "extended", "reopened", "approved", "denied")
    state.history = [act for act in state.history if act.action in during]
    state.history.append(HistoryEntry("removed", at, event.by))
    _retire(state)
    state.removed, state.verdicts, state.supersedes = event, [], {}
    state.recorded = state.upheld = state.review = state.superseded_by = state.successor_link = None


def _follow_plans(state: State, verdict: Verdict) -> None:
    """Make the judge's own plan an option, and count each plan under one name."""
    if verdict.is_plan and verdict.decision not in state.options:
        state.options.append(verdict.decision)
        state.plans.add(verdict.decision)
        state.early_votes = set(state.votes) if verdict.is_unseen else set()
    if renamed := verdict.same_as:
        state.same_as = {label: renamed.get(name, name) for label, name in state.same_as.items()} | renamed
        for ballots in (state.ballots, state.earlier_ballots):
            ballots.update({who: renamed.get(ballot, ballot) for who, ballot in ballots.items()})
        state.votes = {key: _under_one_name(state, vote) for key, vote in state.votes.items()}


def _under_one_name(state: State, vote: e.Voted) -> e.Voted:
    first, *others = dict.fromkeys(state.same_as.get(choice, choice) for choice in vote.choices)
    return vote.model_copy(update={"option": first, "also": tuple(others)}) if state.same_as else vote


def _vote(state: State, event: e.Voted) -> None:
    if event.option not in state.options:
        # Someone who was asked named an option of their own, which another may have spelled differently.
        option = match_option(event.option, state.options) or event.option
        state.options += [option] * (option not in state.options)
        event = event.model_copy(update={"option": option})
    state.votes[event.key] = _under_one_name(state, event)
    state.early_votes.discard(event.key)
    state.input_count += state.started
    if event.voter:
        # The order in which they came would tell whose they are.
        state.votes = dict(sorted(state.votes.items(), key=lambda item: item[1].choices))


def _ruling(verdict: Verdict, at: float, by: Person | None) -> Ruling:
    owners = dict(enumerate(verdict.owners))
    return Ruling(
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
