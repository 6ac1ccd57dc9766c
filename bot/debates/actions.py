"""The buttons and forms of a debate. Each is checked inside its transaction, so a double click acts once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from bot.config.config import Limits
from bot.debates.followups import REMOVED, carry_votes, follow_up_on, standing_with, supersede
from bot.discussion import events as e
from bot.discussion.asking.collecting import ballot
from bot.discussion.kinds import kind_of
from bot.discussion.spec import ANYONE, Person
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts.harvest import (
    ONLY_JUDGE_DECIDES,
    may_decide,
    may_stop,
    only_judge_decides,
    proposed,
    verdict_of,
)
from bot.discussion.verdicts.results import NearMiss
from bot.discussion.verdicts.state import ActionItem, Ruling
from bot.discussion.windows import review_time, zone
from bot.errors import BadField, Refusal
from bot.eventlog.transaction import Transaction
from bot.text.masking import mask

DOUBLE_CLICK = 5


def check_decider(state: State, by: Person, *, or_starter: bool = False) -> None:
    """Refuse someone who may not decide, and say who may."""
    if may_stop(state, by) if or_starter else may_decide(state, by):
        return
    if only_judge_decides(state) and not or_starter:
        raise Refusal(ONLY_JUDGE_DECIDES)
    starter, decider = state.origin.starter, state.spec.named_decider
    if decider:
        who = f"<@{decider}>" + (f" or <@{starter}>" if or_starter and starter not in (None, decider) else "")
    elif starter and state.spec.decider != ANYONE:
        who = f"<@{starter}> or an admin"
    else:
        who = "members of this workspace"
    raise Refusal(
        f"Only {who} can do that. You can reply, vote, or propose a decision with `RESULT: option`."
    )


def current_ruling(state: State, ref: str) -> Ruling:
    """Return the verdict that a button was under, unless it has been replaced since."""
    if state.removed:
        raise Refusal(REMOVED)
    if not state.verdicts or ref != str(len(state.verdicts) - 1) or state.verdicts[-1].superseded:
        raise Refusal("That verdict has been replaced. The current one is further down the thread.")
    return state.verdicts[-1]


def stop(tx: Transaction, run_id: str, by: Person | None) -> State:
    """Cancel a run. With nobody given, it is the operator."""
    state = tx.load(run_id)
    if by:
        check_decider(state, by, or_starter=True)
    state = _live_on_card(tx, state) or state
    if not (state.end or state.stop):
        tx.append(state, e.StopRequested(by=by))
    return state


def decide_now(tx: Transaction, run_id: str, by: Person, *, closing: bool = False) -> None:
    """Skip the rest of the talk.

    `closing` is a standup's Close now, which a second click must not turn into Decide now.
    """
    check_decider(tx.load(run_id), by)
    state = _live_on_card(tx, tx.load(run_id))
    if state and state.advice:
        raise Refusal("The judge has advised already. Press Accept, or reply `RESULT: option — reason`.")
    if state and not (state.decide_now or state.stop) and (state.collecting and state.collects) == closing:
        tx.append(state, e.DecideNow(by=by))


def vote(tx: Transaction, run_id: str, by: Person, *indexes: int) -> None:
    """Record a person's vote for the options at `indexes`."""
    state = tx.load(run_id)
    latest = state.verdicts[-1] if state.verdicts else None
    if (latest and (latest.by or latest.superseded)) or (state.end and not latest):
        raise Refusal("Voting here has closed.")
    cast, live = ballot(state, by, tuple(state.options[index] for index in indexes)), _live_on_card(tx, state)
    for run in [state] if live in (None, state) else [state, live]:
        if run and not (by.id in run.votes and run.votes[by.id].choices == cast.choices):
            tx.append(run, cast)


def extend(tx: Transaction, run_id: str, by: Person) -> None:
    """Give people another window."""
    state = tx.load(run_id)
    check_decider(state, by, or_starter=True)
    if state.spec.asking:
        raise Refusal("A loop's window is fixed in its definition, and cannot be extended.")
    if state.end:
        raise Refusal("The wait is over, but a late `RESULT:` still counts.")
    repeated = any(act.action == "extended" and tx.now - act.at < DOUBLE_CLICK for act in state.history)
    if state.window and not repeated:
        tx.append(state, e.Extended(by=by, until=kind_of(state).window_end(max(state.window[1], tx.now))))


def accept(tx: Transaction, run_id: str, ref: str, by: Person, limits: Limits) -> None:
    """Make the judge's verdict or advice the decision."""
    state = tx.load(run_id)
    check_decider(state, by)
    thread = tx.thread(state.thread).about(state)
    if thread.decided and thread.decided.origin.follows == state.id and state.advice:
        return
    ruling = current_ruling(state, ref)
    if ruling.by:
        return
    if state.spec.asking and ruling.verdict.payload is None:
        raise Refusal("That is no result that the loop can use. Reply with one: `RESULT: option — reason`.")
    if not ruling.advisory:
        tx.append(state, e.Accepted(by=by))
    elif _in_time(tx, state, tx.now):
        tx.append(state, e.Ruled(verdict=ruling.verdict, by=by, adopts_advice=True), _COMPLETED)
    else:
        state = _run_for_late_result(tx, state, limits)
        tx.append(state, e.Ruled(verdict=ruling.verdict), _COMPLETED, e.Accepted(by=by))
    supersede(tx, state)


def override(tx: Transaction, run_id: str, by: Person, decision: str, reason: str, limits: Limits) -> None:
    """Replace the verdict with a person's own decision."""
    state = tx.load(run_id)
    check_decider(state, by)
    payload = kind_of(state).chosen(decision, reason)
    if isinstance(payload, NearMiss):
        raise BadField("decision", payload.reason)
    decide(tx, same_debate(tx, state), by, payload, tx.now, limits)


def check_still_current(thread: Thread, by: Person, seen: int) -> None:
    """Refuse a form that was opened after `seen` decisions, if someone else has made one since."""
    if theirs := [act for act in thread.decisions[seen:] if act.by and act.by.id != by.id]:
        assert theirs[-1].by
        raise Refusal(
            f"{theirs[-1].by.name} decided “{theirs[-1].detail}” while this form was open, so nothing was "
            "changed. To replace that, copy your reason, close this and press Override again."
        )


def check_plan_current(
    state: State, by: Person, steps: Sequence[ActionItem], review: date | None, seen: int
) -> None:
    """Refuse a form that was opened after `seen` acts, if it would undo what someone else has done since."""
    moved = [old.text for old, new in zip(state.verdicts[-1].steps, steps, strict=False) if old != new]
    is_review_moved = (review.isoformat() if review else None) != state.review_date
    for act in state.history[seen:]:
        is_about_step = (
            act.action in ("assigned", "step_done") and (act.detail or "").partition(": ")[2] in moved
        )
        if (
            act.by
            and act.by.id != by.id
            and (is_about_step or (act.action == "review_set" and is_review_moved))
        ):
            raise Refusal(
                f"{act.by.name} changed the next steps while this form was open, so nothing was saved. "
                "Close it and press Next steps again."
            )


def confirm(tx: Transaction, run_id: str, key: str, by: Person, limits: Limits) -> None:
    """Makes someone else's proposal one's own decision."""
    state = tx.load(run_id)
    check_decider(state, by)
    message = state.replies[key].message if key in state.replies else None
    if message is None or message.proposal is None:
        raise Refusal("That proposal has been withdrawn.")
    if (payload := proposed(state, message)) is None:
        raise Refusal("That proposal has been changed or withdrawn.")
    decide(tx, same_debate(tx, state), by, payload, tx.now, limits)
    if key not in state.confirmed:
        tx.append(state, e.Confirmed(by=by, key=key))


def decide(
    tx: Transaction, thread: Thread, by: Person, payload: Mapping[str, Any], at: float, limits: Limits
) -> None:
    """Harvests a checked result, given at `at`, from someone who may decide."""
    state = thread.latest
    assert state
    verdict = verdict_of(state, payload, by)
    holder = standing_with(tx, state, verdict)
    if _in_time(tx, state, at):
        start = [] if state.started else [e.Started()]
        ruled = e.Upheld(run=holder.id, verdict=verdict) if holder else e.Ruled(verdict=verdict, by=by)
        tx.append(state, *start, ruled, _COMPLETED)
        if holder is None:
            return supersede(tx, state)
    if holder or not state.current_verdict:
        state = holder or Thread(thread.listed_on_card(state)).current or state
    if ruling := state.current_verdict:
        agrees = not ruling.superseded and ruling.verdict.decision == verdict.decision
        known = ruling.verdict.payload or {}
        differs = any(known.get(k) != v for k, v in (verdict.payload or {}).items() if k != "rationale")
        if not agrees or differs or verdict.reasoning not in ("", ruling.verdict.reasoning):
            tx.append(state, e.Overridden(by=by, verdict=verdict))
        elif not ruling.by:
            tx.append(state, e.Accepted(by=by))
    else:
        state = _run_for_late_result(tx, state, limits)
        tx.append(state, e.Ruled(verdict=verdict, by=by), _COMPLETED)
    supersede(tx, state)


def plan(
    tx: Transaction, run_id: str, ref: str, by: Person, steps: Sequence[ActionItem], review: date | None
) -> None:
    """Set the next steps' owners and due dates, and the review date. Steps past the known ones are new."""
    state = tx.load(run_id)
    check_decider(state, by, or_starter=True)
    known = current_ruling(state, ref).steps
    day = review.isoformat() if review else None
    if day != state.review_date:
        if review and review <= datetime.fromtimestamp(tx.now, zone(by.zone)).date():
            raise BadField("review", "Pick a day after today.")
        tx.append(state, e.ReviewSet(by=by, date=day, due=review_time(review, by.zone) if review else None))
    for index, step in enumerate(steps):
        if index >= len(known) or step != known[index]:
            tx.append(state, _assigned(by, index, step))


def finish_step(tx: Transaction, run_id: str, ref: str, by: Person) -> None:
    """Mark one's own next step as done, wherever a later verdict has kept it."""
    index, number = map(int, ref.split(".")[:2])
    given = tx.load(run_id)
    if given.removed:
        raise Refusal(REMOVED)
    text, state = given.verdicts[index].steps[number].text, tx.thread(given.thread).about(given).current
    steps = state.verdicts[-1].steps if state else ()
    found = next((at for at, step in enumerate(steps) if (step.text, step.owner) == (text, by.id)), None)
    if state is None or found is None:
        raise Refusal("That is no longer your next step.")
    if not steps[found].done:
        tx.append(state, _assigned(by, found, replace(steps[found], done=True)))


def _assigned(by: Person, index: int, step: ActionItem) -> e.Assigned:
    fields = {"owner": step.owner, "done": step.done, "due": step.due, "remind_at": step.remind_at}
    return e.Assigned.model_validate({"by": by, "step": index, "step_text": mask(step.text), **fields})


def answer(tx: Transaction, run_id: str, ref: str, by: Person, index: int) -> None:
    """Record a button under a question. Only those who may decide approve a tool."""
    state = tx.load(run_id)
    question = state.questions[int(ref)]
    if question.kind != "approval" or not state.spec.approvers:
        check_decider(state, by, or_starter=question.kind != "approval")
    elif by.id not in state.spec.approvers:
        raise Refusal(
            f"Only {' or '.join(f'<@{user}>' for user in state.spec.approvers)} can approve a tool."
        )
    if question in state.open_questions and not (question.until and tx.now > question.until):
        tx.append(state, e.Answered(ask=question.id, by=by, answer=question.choices[index]))
    elif question.by is None:
        raise Refusal("The time for that is over.")


def reaffirm(tx: Transaction, run_id: str, by: Person, *, held: bool = True, reason: str = "") -> None:
    """Record whether a decision has held, on its review date."""
    state = tx.load(run_id)
    check_decider(state, by)
    if state.review_open:
        tx.append(state, e.Reaffirmed(by=by, held=held, reason=mask(reason)))


_COMPLETED = e.Ended(type="completed")


def _live_on_card(tx: Transaction, state: State) -> State | None:
    """A card's buttons act on its running follow-up, which they may not have been redrawn for yet."""
    live = tx.thread(state.thread).live
    return live if live and live.listed and live.card == state.card else None


def same_debate(tx: Transaction, state: State) -> Thread:
    """Return the runs on the question of `state`, unless another debate has taken that up."""
    thread = tx.thread(state.thread).about(state)
    if thread.latest is None:
        raise Refusal(REMOVED)
    if thread.latest.card != state.card:
        raise Refusal("Another debate has begun in this thread since. Decide on that one.")
    return thread


def _in_time(tx: Transaction, state: State, at: float) -> bool:
    """Whether a result can still end this run. One that comes after the window stalls it first."""
    kind = kind_of(state)
    if not state.end and (deadline := kind.result_deadline()) and at > deadline:
        tx.append(state, kind.stall())
    return not state.end


def _run_for_late_result(tx: Transaction, ended: State, limits: Limits) -> State:
    state = follow_up_on(tx, ended, limits)
    if not state.started:
        tx.append(state, e.Started())
        carry_votes(tx, state)
    return state
