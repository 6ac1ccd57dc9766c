"""Starts the runs that follow a verdict in its thread, and keeps each question to one current decision."""

from dataclasses import astuple

from bot.config.config import Limits
from bot.discussion import events as e
from bot.discussion.kinds import kind_of
from bot.discussion.spec import ANONYMOUS, Origin, Person
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts.verdict import Verdict
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.slack.posts import Post
from storage import posts, runs

REMOVED = "That decision has been removed from the log."


def start_follow_up(tx: Transaction, thread: Thread, limits: Limits, last: State | None = None) -> State:
    """Create a run that takes in what is said next. It is unlisted until it comes to a round or a result.

    It follows `last`, or else the thread's latest run.
    """
    last = last or thread.latest
    assert last and last.place and not thread.live
    # A panel that never got to a verdict starts afresh; otherwise one more round is enough.
    revising = any(run.verdicts for run in thread.runs if run.card == last.card)
    wait = last.spec.wait if last.spec.named_decider else 0
    rules = last.spec.rules.model_copy(update={"max_turns": None, "variables": last.variables})
    spec = last.spec.model_copy(update={"rounds": 1, "wait": wait, "rules": rules}) if revising else last.spec
    spec = spec.model_copy(update={"is_record": False})
    options = [option for option in last.options if option not in last.same_as]
    if (ruling := last.current_verdict) and ruling.verdict.decision not in last.decisions and not spec.asking:
        options.append(ruling.verdict.decision)
    unasked = sum(
        run.origin.overheard and run.round > 0 and not (run.summoned or run.addressed)
        for run in thread.listed
    )
    is_settled = bool(thread.about(last).decided or last.removed)
    origin = Origin(
        starter=last.origin.starter,
        channel=last.place.channel,
        thread_ts=last.thread_ts,
        follows=last.id,
        thread=last.thread,
        card=last.card,
        overheard=True,
        # Whoever has the token reads the follow-ups too.
        token=next((run.origin.token for run in thread.runs if run.id == last.card), None),
        closed=is_settled or last.status != "completed" or unasked >= limits.follow_ups,
    )
    # Backing a plan that was not there before is no change of mind.
    ballots = {} if ruling and ruling.verdict.is_unseen else last.earlier_ballots | last.ballots
    state = tx.create(
        e.Queued(spec=spec, origin=origin, text=last.context, options=tuple(options), ballots=ballots)
    )
    # Who may hear of other channels' decisions was checked only when the debate began.
    local = tuple(known for known in last.precedents if f"/{last.place.channel}/" in (known.link or ""))
    place = e.Located(place=last.place, precedents=local, zone=last.zone, text=last.background)
    tx.append(state, place)
    if runs.is_behind(tx.db, state.thread):
        tx.mark_unread(state.id)
    return state


def follow_up_on(tx: Transaction, state: State, limits: Limits) -> State:
    """Return the live run on the question of `state`, and start one if there is none."""
    thread = tx.thread(state.thread)
    question = thread.about(state)
    if question.live:
        return question.live
    if question.latest is None:
        raise Refusal(REMOVED)
    if thread.busy:
        raise Refusal("Another debate is running in this thread. Wait for it to end, or stop it first.")
    if thread.live:
        tx.append(thread.live, e.Ended(type="no-op"))
    return start_follow_up(tx, thread, limits, question.latest)


def reopen(tx: Transaction, run_id: str, by: Person, limits: Limits) -> None:
    """Start another round on the run's question."""
    given = tx.load(run_id)
    thread = tx.thread(given.thread).about(given)
    state, last = thread.live, thread.runs[-1]
    if last.spec.loop:
        raise Refusal(
            "A loop asked this. Run the loop again, or write `@Moot debate` for a debate of its own."
        )
    if state and (state.listed or state.history):
        return
    if state is None:
        state = follow_up_on(tx, given, limits)
        if last.substantial and not last.listed:
            tx.append(state, *(last.replies[key].message for key in last.unanswered))
    tx.append(state, e.Reopened(by=by))
    if thread.current and thread.current.review_open:
        tx.append(thread.current, e.Reopened(by=by))


def standing_with(tx: Transaction, state: State, verdict: Verdict) -> State | None:
    """Return the run of the same debate whose standing verdict decides what `verdict` does, if any."""

    def agrees(run: State) -> bool:
        stands = run.current_verdict.verdict if run.current_verdict else None
        # The conditions of a conditional verdict are part of what it decides.
        has_terms = verdict.decision == "conditional" and verdict.source == "judge"
        return bool(
            stands
            and stands.decision == verdict.decision
            and not (has_terms and stands.conditions != verdict.conditions)
        )

    return next(filter(agrees, Thread(tx.thread(state.thread).listed_on_card(state)).standing), None)


def unless_unchanged(tx: Transaction, state: State, events: list[e.Event]) -> list[e.Event]:
    """Return a call's events, or if they only repeat the verdict that stands, those that uphold it."""
    match events:
        case [e.Ruled(verdict=verdict) | e.Advised(verdict=verdict), *_] if state.origin.card:
            if holder := standing_with(tx, state, verdict):
                return [e.Upheld(run=holder.id, verdict=verdict), e.Ended(type="completed")]
    return events


def supersede(tx: Transaction, winner: State) -> None:
    """Mark the other verdicts on its question as replaced.

    A person's decision replaces them all; the judge's, only the judge's.
    """
    ruling, thread = winner.verdicts[-1], tx.thread(winner.thread).about(winner)
    for run in thread.standing:
        if run is not winner and (ruling.by or not run.verdicts[-1].by):
            _keep_plan(tx, run, winner)
            tx.append(run, e.Superseded(by_run=winner.id, decision=ruling.verdict.decision))
    if ruling.by:
        redraw_proposals(tx, thread)
    if ruling.by and thread.live and not thread.live.listed and not thread.live.closed:
        tx.append(thread.live, e.Closed())


def replace_earlier(tx: Transaction, later: State, earlier: State, by: Person | None) -> None:
    """Have a decision replace another question's. Each gets only the other's link, which Slack guards."""
    if earlier.id in later.supersedes or earlier.card == later.card or earlier.removed:
        return
    if not earlier.superseded_by:
        tx.append(earlier, e.Superseded(by_run=later.id, decision="", link=later.link))
    tx.append(later, e.Supersedes(by=by, run=earlier.id, link=earlier.link))


def _keep_plan(tx: Transaction, earlier: State, later: State) -> None:
    """A decision that is made again keeps its review date, and the steps that people have taken up."""
    old, new = earlier.current_verdict, later.current_verdict
    if not (old and new and old.verdict.decision == new.verdict.decision):
        return
    taken_up = [
        s for s in old.steps if s.owner or s.done or s.text not in old.verdict.actions or not new.steps
    ]
    steps = [*taken_up, *(s for s in new.steps if all(s.text != kept.text for kept in taken_up))]
    review = later if later.review_due or not earlier.review_due else earlier
    if taken_up or review is earlier:
        kept = tuple(map(astuple, steps))
        tx.append(later, e.PlanKept(steps=kept, date=review.review_date, due=review.review_due))


def redraw_proposals(tx: Transaction, thread: Thread, key: str | None = None) -> None:
    """Redraw the thread's proposals, or those of one message. They may be in runs that have ended."""
    for run_id, ref in posts.of_kind(tx.db, thread.runs[-1].thread, "proposal"):
        if key in (None, ref):
            tx.queue_post(tx.load(run_id), Post("proposal", ref))


def carry_votes(tx: Transaction, state: State) -> None:
    if state.origin.follows and state.origin.card:
        last = tx.load(state.origin.follows)
        # People go on voting under a verdict that was upheld.
        tx.append(state, *(tx.load(last.upheld.run) if last.upheld else last).votes.values())


def after_step(tx: Transaction, before: State, state: State, limits: Limits) -> None:
    """Apply a driver's step on one run to the rest of its thread."""
    if state.place is None:
        return
    if state.started and not before.started:
        carry_votes(tx, state)
    if len(state.verdicts) > len(before.verdicts):
        supersede(tx, state)
    if state.upheld and not before.upheld:
        supersede(tx, tx.load(state.upheld.run))
    if state.current_verdict and not before.end and state.recorded and state.recorded.supersedes:
        replace_earlier(tx, state, tx.load(state.recorded.supersedes), state.recorded.by)
    if before.end or not state.end:
        return
    if not state.listed:
        _answer_in_private(tx, state)
    elif state.status == "completed" and kind_of(state).follows_up:
        unheard = [
            state.replies[key] for key in state.unanswered if state.replies[key].seq > state.judge_began
        ]
        unheard += [
            reply
            for reply in state.replies.values()
            if reply.message.meaning == "unread"
            and reply.message.wants_answer
            and reply.message.key not in state.unanswered
        ]
        if unheard:
            next_run = start_follow_up(tx, tx.thread(state.thread), limits)
            tx.append(next_run, *(reply.message for reply in unheard))


def _answer_in_private(tx: Transaction, state: State) -> None:
    assert state.end and state.place
    if (state.summoned or state.addressed or state.only_asked) and state.end.error:
        text, buttons = state.end.error, []
    elif state.substantial and state.closed:
        decided = tx.thread(state.thread).about(state).decided
        why = "This has been decided" if decided else "The panel has finished here"
        text = f"{why}, so it will not answer by itself. Reopen it to have your point weighed."
        buttons = [("Reopen", "reopen", f"{state.id}|")]
    else:
        return
    people = [state.replies[key].message.author for key in state.unanswered]
    for user in dict.fromkeys(
        person.id
        for person in (*people, *(act.by for act in state.history))
        if person and person != ANONYMOUS
    ):
        tx.notify_user(user, state.place.channel, text, thread_ts=state.thread_ts, buttons=buttons)
