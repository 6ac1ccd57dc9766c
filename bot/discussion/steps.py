"""What happens next, as a pure function of state. A resumed run asks it like any other."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.discussion import events as e
from bot.discussion.collection import collect
from bot.discussion.patterns import MODEL_FAULTS, whats_next
from bot.discussion.patterns.cue import Cue, PersonPicks, PersonSpeaks, Pick
from bot.discussion.replies import extra_turns, scheduled_turns
from bot.discussion.spec import REPLIED
from bot.discussion.state import Call, State
from bot.discussion.tally import misses
from bot.discussion.waits import wait_events
from bot.discussion.windows import reminder_time, window_end
from bot.text.durations import spoken

BURST_GAP = 8
"""Seconds of quiet that end a burst of replies after a verdict."""
SUMMONS_GAP = 2
BURST_LIMIT = 60
MAX_ADVICE = 4

_COSTLY = e.Started | e.TurnStarted | e.TurnResumed | e.PickStarted | e.JudgeStarted | e.TriageStarted


@dataclass(frozen=True)
class World:
    now: float
    caught_up: bool = True
    """False while the thread may hold messages that the log lacks."""
    day_cap: str | None = None
    """Says which daily cap has been reached, if any."""


def next_events(state: State, world: World) -> list[e.Event]:
    """Append these and ask again, until there are none."""
    if state.end:
        return [e.ReviewAsked()] if state.review_due and state.review_due <= world.now else []
    if state.stop:
        return [] if state.calls else [cancellation(state)]
    events = _debate(state, world) if state.started else _start(state, world)
    costly = any(isinstance(event, _COSTLY) for event in events)
    if costly and (cap := _run_cap(state) or world.day_cap):
        if state.advice:
            # The decider needs no model; only the answers to people stop.
            return []
        return [] if state.calls else [e.Ended(type="exhausted", error=cap)]
    return events


def next_deadline(state: State, now: float) -> float | None:
    """When `next_events` may say more without any new event. A time that has passed waits for one."""
    if state.end:
        return state.review_due
    if state.origin.overheard and not state.started:
        return None if state.calls or _burst_end(state) <= now else _burst_end(state)
    deadlines = [ask.until for ask in state.open_asks if ask.until]
    if state.window and (state.floor == "open" or state.advice or state.collecting):
        deadlines.append(reminder_time(state) or state.window[1])
    if state.window and state.spec.asking:
        deadlines.append(state.window[1])
    return min((deadline for deadline in deadlines if deadline > now), default=None)


def is_stale(state: State, judge: Call) -> bool:
    """People spoke while the judge was out. That restarts it once, so that talk cannot put off the end."""
    return state.input_count > judge.input_count and state.judge_restarts == 0


def abandon(call: Call) -> e.Event:
    match call.kind:
        case "turn":
            return e.TurnSkipped(call=call.id, why="cut")
        case "judge":
            return e.JudgeDismissed(call=call.id)
        case "triage":
            return e.Triaged(call=call.id, substantial=False)
        case "pick":
            return e.Picked(call=call.id)
        case "tool":
            return e.ToolInterrupted(call=call.id)


def cancellation(state: State) -> e.Ended:
    return e.Ended(type="cancelled", error=(state.stop and state.stop.reason) or None)


def stall(state: State) -> e.Ended:
    opened, until = state.window or (0, 0)
    silence = "No result came" if state.spec.asking else "The decider gave no result"
    return e.Ended(type="stalled", error=f"{silence} within {spoken(round(until - opened))}.")


def _start(state: State, world: World) -> list[e.Event]:
    if state.origin.channel and state.place is None:
        return []
    if not state.origin.overheard:
        return [e.Started()]
    if state.calls or not world.caught_up or world.now < _burst_end(state):
        return []
    if state.summoned or (state.substantial and not state.closed):
        return [e.Started()]
    if state.unanswered and state.input_count > state.triaged_inputs and not state.substantial:
        return [e.TriageStarted()]
    return [e.Ended(type="no-op")]


def _burst_end(state: State) -> float:
    if state.history:
        return state.created_at
    last = next(reversed(state.replies.values())).at if state.replies else state.created_at
    return min(last + (SUMMONS_GAP if state.summoned else BURST_GAP), state.created_at + BURST_LIMIT)


def _debate(state: State, world: World) -> list[e.Event]:
    if state.collecting:
        return collect(state, world.now) if world.caught_up else []
    if state.spec.asking and state.window and world.now >= state.window[1]:
        return [stall(state)] if world.caught_up else []
    if not state.spec.panelists:
        return []
    if judge := state.judging:
        return [e.JudgeDismissed(call=judge.id)] if is_stale(state, judge) else []
    if state.advice and (waited := _await_decider(state, world)):
        return waited
    heard = state.have_spoken
    if not state.advice and len(heard | {persona.id for persona in state.usable_panelists}) < state.quorum:
        return [_no_quorum(state)]
    # A tool that is running is never left behind, since it may be changing something.
    using = any(call.kind == "tool" for call in state.calls.values())
    if state.decide_now and len(heard) >= state.quorum and not using:
        return _judge(state, world)
    if state.busy:
        return wait_events(state, world.now, world.caught_up)
    if state.advice:
        if not state.spec.asking:
            return _reconsider(state, world)
        return [*extra_turns(state, ())] or (_judge(state, world) if _may_be_settled(state) else [])
    if state.round == 0 and state.origin.thread_ts and not world.caught_up:
        # The thread so far is the evidence.
        return []
    if talk := _talk_events(state):
        return talk
    if state.spec.rules.chat:
        return _end_chat(state)
    return _close(state, world) if len(heard) >= state.quorum else [_no_quorum(state)]


def _may_be_settled(state: State) -> bool:
    """The judge had no result for a loop, and the panel has answered people since."""
    unsettled = state.spec.asking and state.advice and state.advice.verdict.payload is None
    return bool(unsettled and state.turns and state.turns[-1].seq > state.judge_began)


def _reconsider(state: State, world: World) -> list[e.Event]:
    """While the decider is awaited, talk that brings something new gets an answer and revised advice."""
    if owed := extra_turns(state, ()):
        called = any(state.replies[key].message.calls for key in state.unanswered)
        return [*owed] if called or state.triaged_inputs == state.input_count else [e.TriageStarted()]
    is_outdated = state.turns[-1].seq > state.advised
    return (
        _judge(state, world)
        if is_outdated and len(state.verdicts) + state.judge_restarts <= MAX_ADVICE
        else []
    )


def _end_chat(state: State) -> list[e.Event]:
    faults = [
        skip for skip in state.skips if skip.why in MODEL_FAULTS or (skip.why == "hook" and not state.turns)
    ]
    if faults:
        error = f"{faults[0].call.speaker.name} could not answer. {faults[0].detail}"
        return [e.Ended(type="failed", error=error)]
    wants_summary = state.spec.rules.reflect and state.summary is None
    return [e.JudgeStarted()] if wants_summary else [e.Ended(type="completed")]


def _close(state: State, world: World) -> list[e.Event]:
    if state.floor == "unopened" and state.spec.wait and not state.spec.named_decider:
        return [e.FloorOpened()]
    if state.floor == "open" and (state.window is None or world.now < state.window[1]):
        return _window_without_slack(state, world)
    return _judge(state, world)


def _judge(state: State, world: World) -> list[e.Event]:
    # A loop must not act on a question that never reached its channel.
    if not world.caught_up or (state.spec.asking and state.window is None):
        return []
    cut: list[e.Event] = [e.Answered(ask=ask.id) for ask in state.open_asks]
    cut += [abandon(call) for call in (*state.calls.values(), *state.paused.values())]
    return [*cut, *([e.FloorClosed()] if state.floor == "open" else []), e.JudgeStarted()]


def _await_decider(state: State, world: World) -> list[e.Event]:
    if state.window is None:
        return _window_without_slack(state, world)
    if not world.caught_up:
        return []
    if world.now >= state.window[1]:
        return [stall(state)]
    due = reminder_time(state)
    return [e.Reminded()] if due and world.now >= due else []


def _window_without_slack(state: State, world: World) -> list[e.Event]:
    """In Slack a window starts when its invitation has been posted. Elsewhere there is none to wait for."""
    if state.window or state.place:
        return []
    return [e.WindowStarted(until=window_end(state, world.now))]


def _no_quorum(state: State) -> e.Ended:
    causes: dict[str, dict[str, None]] = {}
    for skip in misses(state):
        causes.setdefault(skip.detail, {})[skip.call.speaker.name] = None
    if len(causes) == 1 and not state.have_spoken:
        return e.Ended(type="failed", error=f"The panel could not answer. {next(iter(causes))}")
    told = " ".join(f"{', '.join(names)}: {detail}" for detail, names in causes.items())
    return e.Ended(type="failed", error=f"The judge needs to hear two panelists. {told}")


def _run_cap(state: State) -> str | None:
    spec, usage = state.spec, state.usage
    if usage.tokens >= spec.max_tokens:
        return f"This run reached its cap of {spec.max_tokens:,} tokens (`limits.run_tokens` in moot.yml)."
    if usage.priced_usd >= spec.max_usd:
        return f"This run reached its cap of ${spec.max_usd:g} (`limits.run_usd` in moot.yml)."
    return None


MAX_LAST_WORDS = 3


def _talk_events(state: State) -> list[e.Event]:
    """None are left once the talk is over. Asked only while nothing is under way."""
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
            return [e.Asked(kind="pick", choices=tuple(persona.id for persona in wanted.eligible))]
        case PersonSpeaks():
            return [e.Asked(kind="handoff", speaker=wanted.asker.id)]
    return [*extra_turns(state, ())] or _last_word(state)


def _turns(state: State, cue: Cue) -> list[e.Event]:
    if state.round and (extra := extra_turns(state, cue.speakers)):
        return [*extra]
    opening: Sequence[e.Event] = [e.RoundStarted(round=cue.round)] if cue.round > state.round else []
    return [*opening, *scheduled_turns(state, cue.speakers)]


def _second_voice(state: State) -> Cue | None:
    """A pattern may end the talk before the judge has the two voices that it needs."""
    unasked = [persona for persona in state.usable_panelists if persona.id not in state.spoken]
    return (
        Cue(max(state.round, 1), unasked[:1]) if unasked and len(state.have_spoken) < state.quorum else None
    )


def _last_word(state: State) -> list[e.Event]:
    """A persona may want people asked before the talk ends. It asks again after each answer, a few times."""
    asker = next((persona for persona in state.usable_panelists if persona.human_input == "terminate"), None)
    asked = [ask for ask in state.asks.values() if ask.kind == "last_word"]
    if asker is None or len(asked) >= MAX_LAST_WORDS or (asked and asked[-1].answer != REPLIED):
        return []
    return [e.Asked(kind="last_word", speaker=asker.id)] if state.floor == "unopened" else []
