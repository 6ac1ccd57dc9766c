"""Decides what a run does next, as a pure function of its state. A resumed run asks it like any other."""

from collections.abc import Sequence

from bot.discussion import events as e
from bot.discussion import unread
from bot.discussion.asking import collecting
from bot.discussion.blockers import updates
from bot.discussion.budget import is_near_cap, run_cap
from bot.discussion.facts.sheet import read_sources
from bot.discussion.facts.sifting import sifting_events, unsifted
from bot.discussion.kinds import kind_of
from bot.discussion.patterns import whats_next
from bot.discussion.patterns.cue import Cue, PersonPicks, PersonSpeaks, Pick
from bot.discussion.run import Call
from bot.discussion.spec import REPLIED
from bot.discussion.state import WAITING_PHASES, State, World
from bot.discussion.talk.replies import extra_turns, scheduled_turns
from bot.discussion.talk.waits import wait_events
from bot.discussion.verdicts.tally import misses

BURST_GAP = 8
"""Seconds of quiet that end a burst of replies after a verdict."""
SUMMONS_GAP = 2
BURST_LIMIT = 60
MAX_LAST_WORDS = 3

_COSTLY = e.Started | e.TurnStarted | e.TurnResumed | e.PickStarted | e.ReadingStarted | e.JudgeStarted


def next_events(state: State, world: World) -> list[e.Event]:
    """Return the events that are due. Append them and ask again, until there are none."""
    if state.stop and not state.end:
        return [] if _is_using_tool(state) else [cancellation(state)]
    if due := collecting.due_events(state, world) or _reading_events(state, world):
        return due
    if state.end:
        review = [e.ReviewAsked()] if state.review_due and state.review_due <= world.now else []
        return [
            *review,
            *(e.StepReminded(step=step) for step, at in state.due_steps.items() if at <= world.now),
        ]
    events = _debate(state, world) if state.started else _start(state, world)
    costly = kind_of(state).calls_models and any(isinstance(event, _COSTLY) for event in events)
    if costly and (cap := run_cap(state) or world.day_cap):
        if state.advice:
            # The decider needs no model; only the answers to people stop.
            return []
        return [] if state.calls else [e.Ended(type="exhausted", error=cap)]
    return events or ([e.OutageEnded()] if state.outage and not state.calls else [])


def next_deadline(state: State, now: float) -> float | None:
    """Return when `next_events` may say more without a new event. A time that has passed waits for one."""
    deadlines = [
        *collecting.deadlines(state),
        *(question.until for question in state.open_questions if question.until),
    ]
    if state.origin.overheard and not (state.started or state.calls):
        deadlines.append(_burst_end(state))
    if state.window and state.phase in WAITING_PHASES:
        deadlines.append(state.window[1])
    kind = kind_of(state)
    deadlines += filter(None, (kind.result_deadline(), kind.early_close()))
    return min((deadline for deadline in deadlines if deadline > now), default=None)


def wake_time(state: State) -> float | None:
    """Return when a run that has ended next has to be driven."""
    if state.end is None:
        return None
    times = (
        state.review_due,
        *collecting.deadlines(state),
        state.ended_at if updates.unread(state) or unread.answers(state) else None,
    )
    return min(filter(None, (*times, *state.due_steps.values())), default=None)


def is_stale(state: State, judge: Call) -> bool:
    """Tell whether the judge must start again because of what people did while it was out.

    More talk restarts it only once, so that it cannot put off the end. An edit, a deletion or a source
    always does.
    """
    return max([state.retracted, *state.sources]) > judge.id or (
        state.input_count > judge.input_count and state.judge_restarts == 0
    )


def cancellation(state: State) -> e.Ended:
    return e.Ended(type="cancelled", error=(state.stop and state.stop.reason) or None)


def _is_using_tool(state: State) -> bool:
    """A tool that is running is never left behind, since it may be changing something."""
    return any(call.kind == "tool" for call in state.calls.values())


def _reading_events(state: State, world: World) -> list[e.Event]:
    """After a verdict, replies are read together once their burst is over."""
    is_capped = bool(world.day_cap or run_cap(state))
    is_time = state.started or (state.origin.overheard and world.now >= _burst_end(state))
    return (
        unread.answer_events(state, world, is_capped=is_capped)
        or (sifting_events(state, world, calls_models=kind_of(state).calls_models) if is_time else [])
        or (unread.reply_events(state, world, is_capped=is_capped) if is_time else [])
        or updates.reading_events(state, world)
    )


def _start(state: State, world: World) -> list[e.Event]:
    if state.origin.channel and state.place is None:
        return []
    return _listen(state, world) if state.origin.overheard else [e.Started()]


def _listen(state: State, world: World) -> list[e.Event]:
    """After a verdict, news earns a round, and a question one answer. A moved ballot is news."""
    if state.busy:
        return wait_events(state, world.now, world.caught_up)
    if not world.caught_up or world.now < _burst_end(state):
        return []
    has_moved = any(turn.changes_mind for turn in state.turns)
    if state.summoned or has_moved or (state.last_news and not state.closed):
        return [e.Started()]
    if failed := next(iter(state.skips), None):
        return [e.Ended(type="failed", error=f"{failed.call.speaker.name} could not answer. {failed.detail}")]
    is_called = any(state.replies[key].message.calls for key in state.unanswered)
    answers = extra_turns(state, ()) if (is_called or not state.closed) else []
    return [*answers] or [e.Ended(type="no-op")]


def _burst_end(state: State) -> float:
    if state.history:
        return state.created_at
    last = next(reversed(state.replies.values())).at if state.replies else state.created_at
    is_called = any(reply.message.calls for reply in state.replies.values())
    return min(
        last + (SUMMONS_GAP if is_called else BURST_GAP),
        state.created_at + BURST_LIMIT,
    )


def _debate(state: State, world: World) -> list[e.Event]:
    kind = kind_of(state)
    if (held_up := kind.before_talk(world)) is not None:
        return held_up
    if not state.spec.panelists:
        return []
    if judge := state.judging:
        return [e.JudgeDismissed(call=judge.id)] if is_stale(state, judge) else []
    if state.advice and (waited := _await_decider(state, world)):
        return waited
    if state.awaits_source or unsifted(state):
        return wait_events(state, world.now, world.caught_up)
    voices = state.have_spoken
    if not state.advice and len(voices | {persona.id for persona in state.usable_panelists}) < state.quorum:
        return [_no_quorum(state)]
    if state.decide_now and len(voices) >= state.quorum and not _is_using_tool(state):
        return kind.start_judge(world)
    if state.busy:
        return wait_events(state, world.now, world.caught_up) or _answers_during_pick(state)
    if state.advice:
        return kind.after_advice(world)
    if state.round == 0 and state.origin.thread_ts and not world.caught_up:
        # The thread so far is the evidence.
        return []
    if not state.is_cut_short and (talk := _talk_events(state)):
        may_end = state.quorum and len(voices) >= state.quorum
        return [e.CutShort()] if may_end and is_near_cap(state) else talk
    return kind.after_talk(world) if len(voices) >= state.quorum else [_no_quorum(state)]


def _answers_during_pick(state: State) -> list[e.Event]:
    """A reply that names a persona does not wait for someone to pick the next speaker."""
    awaits_pick = not (state.calls or state.paused) and all(
        question.kind == "pick" for question in state.open_questions
    )
    is_called = any(state.replies[key].message.calls for key in state.unanswered)
    return [*extra_turns(state, ())] if awaits_pick and is_called else []


def _await_decider(state: State, world: World) -> list[e.Event]:
    if state.window is None:
        return kind_of(state).window_without_slack(world)
    return [kind_of(state).stall()] if world.caught_up and world.now >= state.window[1] else []


def _no_quorum(state: State) -> e.Ended:
    causes: dict[str, dict[str, None]] = {}
    for skip in misses(state):
        causes.setdefault(skip.detail, {})[skip.call.speaker.name] = None
    if len(causes) == 1 and not state.have_spoken:
        return e.Ended(type="failed", error=f"The panel could not answer. {next(iter(causes))}")
    told = " ".join(f"{', '.join(names)}: {detail}" for detail, names in causes.items())
    return e.Ended(type="failed", error=f"The judge needs to hear two panelists. {told}")


def _talk_events(state: State) -> list[e.Event]:
    """Turn the pattern's choice of speakers into events. There are none once the talk is over."""
    wanted = whats_next(state) or _second_voice(state)
    gave_up = state.round and not state.have_spoken and len(state.spoken) >= len(state.spec.panelists)
    match wanted:
        case _ if gave_up and not any(skip.why == "stood_in" for skip in state.skips):
            return []
        case Cue():
            return _turns(state, wanted)
        case Pick():
            return [e.PickStarted()]
        case PersonPicks():
            return [e.QuestionPut(kind="pick", choices=tuple(persona.id for persona in wanted.eligible))]
        case PersonSpeaks():
            return [e.QuestionPut(kind="handoff", speaker=wanted.asker.id)]
    return [*extra_turns(state, ())] or _last_word(state)


def _turns(state: State, cue: Cue) -> list[e.Event]:
    if state.round and (extra := extra_turns(state, cue.speakers)):
        return [*extra]
    opening: Sequence[e.Event] = [e.RoundStarted(round=cue.round)] if cue.round > state.round else []
    # Beside a panel's last round the reading costs no time. It would be wasted if more facts are to come.
    awaits_facts = (state.spec.wait and not state.spec.ask) or any(
        p.briefing and p.id not in state.have_spoken and not state.origin.card for p in cue.speakers
    )
    is_last = state.spec.pattern == "panel" and cue.round >= state.spec.rounds
    may_look_up = not state.round and read_sources(state, ())
    reading = kind_of(state).first_reading() if is_last and not (awaits_facts or may_look_up) else []
    return [*opening, *scheduled_turns(state, cue.speakers), *reading]


def _second_voice(state: State) -> Cue | None:
    """A pattern may end the talk before the judge has the two voices that it needs."""
    unasked = [persona for persona in state.usable_panelists if persona.id not in state.spoken]
    return (
        Cue(max(state.round, 1), unasked[:1]) if unasked and len(state.have_spoken) < state.quorum else None
    )


def _last_word(state: State) -> list[e.Event]:
    """A persona may want people asked before the talk ends. It asks again after each answer, a few times."""
    asker = next((persona for persona in state.usable_panelists if persona.human_input == "terminate"), None)
    earlier = [question for question in state.questions.values() if question.kind == "last_word"]
    if asker is None or len(earlier) >= MAX_LAST_WORDS or (earlier and earlier[-1].answer != REPLIED):
        return []
    return [e.QuestionPut(kind="last_word", speaker=asker.id)] if state.floor == "unopened" else []
