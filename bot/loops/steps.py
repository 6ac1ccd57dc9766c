"""What a loop's run does next, as a pure function of its state. A resumed run asks it like any other."""

from typing import assert_never

from bot.discussion.state import State
from bot.errors import Refusal
from bot.loops import events as e
from bot.loops import gates, sending
from bot.loops.definition.conditions import holds
from bot.loops.definition.graph import redone
from bot.loops.definition.loop import AskNode, Branch, Gate, InputNode, Node, RunAgent, Webhook
from bot.loops.definition.templates import render
from bot.loops.moves import Locate, LoopWorld, Move, StartDebate, StartTask
from bot.loops.state import LoopState, Question
from bot.text.durations import DAY, spoken

APPROVAL_SECONDS = DAY


def next_move(run: LoopState, world: LoopWorld) -> Move:
    """Make it and ask again, until there is none."""
    if run.end or (run.sending and world.sending):
        return []
    if run.started_at is None:
        if not world.has_turn:
            return []
        return [e.Ended(type="blocked", error=world.lacking) if world.lacking else e.Started()]
    if (node := run.node) is None:
        return [e.Ended(type="done")]
    if run.sending:
        return sending.doubt(run, node.id, sending.CUT_OFF)
    try:
        return _correction(run, world) or _advance(run, node, world)
    except Refusal as refusal:
        return [e.Ended(type="failed", error=f"In the node `{node.id}`: {refusal}")]


def next_deadline(run: LoopState, now: float) -> float | None:
    """When `next_move` may say more without any new event."""
    budget = run.loop.contract.budget
    halts = run.started_at is not None and budget.wall_clock_sec and budget.on_exceeded == "halt"
    times = (
        run.question.until if run.question else None,
        run.retry_at,
        run.budget_from[0] + budget.wall_clock_sec if halts else None,
    )
    return None if run.end else min((time for time in times if time and time > now), default=None)


def tokens_left(run: LoopState, world: LoopWorld) -> int | None:
    """What a child may use before it is cut off. A budget that escalates is checked between steps."""
    budget = run.loop.contract.budget
    return budget.tokens - world.tokens if budget.tokens and budget.on_exceeded == "halt" else None


def _advance(run: LoopState, node: Node, world: LoopWorld) -> Move:
    if run.child and (child := world.discussion(run.child)).end:
        return _child_ended(run, node, child, world)
    halts = run.loop.contract.budget.on_exceeded == "halt"
    if halts and (late := _out_of_time(run, world)):
        return [e.Ended(type="exhausted", error=late)]
    if run.question and not run.question.answered:
        return _await_answer(run.question, world)
    if run.child or not world.caught_up:
        return []
    if run.question:
        return _answered(run, node, run.question, world)
    is_free = isinstance(node, InputNode | Branch) or (
        isinstance(node, Gate) and not gates.pending(run, node)
    )
    if not is_free and (over := _out_of_time(run, world) or _out_of_tokens(run, world)):
        if halts or run.where(node.id) is None:
            return [e.Ended(type="exhausted", error=over)]
        text = f"{over} Go on with as much again?"
        choices: tuple[e.Answer, ...] = ("approve", "reject")
        return [e.Asked(node=node.id, matter="budget", text=text, choices=choices, window=APPROVAL_SECONDS)]
    return _begin(run, node, world)


def _begin(run: LoopState, node: Node, world: LoopWorld) -> Move:
    match node:
        case InputNode():
            return [e.Finished(node=node.id, output=run.queued.inputs.get(node.input_ref))]
        case Branch():
            return [e.Finished(node=node.id, output={"result": holds(node.condition, run.values)})]
        case AskNode():
            if not (question := render(node.text, run.values).strip()):
                return [e.Ended(type="no-op", error=f"The question in `{node.id}` is blank.")]
            return StartDebate(node, question) if node.id in run.places else Locate(node)
        case RunAgent():
            if not (task := render(node.prompt, run.values).strip()):
                return [e.Ended(type="no-op", error=f"The task in `{node.id}` is blank.")]
            return StartTask(node.id, "act", node.agent, task)
        case Gate():
            return gates.begin(run, node)
        case Webhook():
            return sending.begin(run, node, world.now)
        case _:
            assert_never(node)


def _child_ended(run: LoopState, node: Node, child: State, world: LoopWorld) -> list[e.Event]:
    assert child.end
    if isinstance(node, AskNode) and (ruling := child.current_verdict) and ruling.verdict.payload is not None:
        return [e.Finished(node=node.id, output=ruling.verdict.payload, by=ruling.by)]
    if child.status == "completed" and isinstance(node, Gate):
        return gates.judged(run, node, child)
    if child.status == "completed" and isinstance(node, RunAgent):
        tools = [use.name for use in child.tool_calls.values() if use.status in ("done", "failed")]
        said = "\n\n".join(turn.text for turn in child.turns)
        return [e.Finished(node=node.id, output={"tools": tools}, text=said)]
    error = child.end.error or f"The step `{node.id}` ended without a result."
    match child.end.type:
        case "cancelled":
            by = child.stop.by if child.stop else None
            return [e.Ended(type="cancelled", error=f"{by.name} stopped it." if by else error)]
        case "stalled":
            return [e.Ended(type="stalled", error=error)]
        case "exhausted":
            return [e.Ended(type="exhausted", error=_out_of_tokens(run, world) or error)]
    missing = child.end.channel_lost or (isinstance(node, AskNode) and child.place is None)
    return [e.Ended(type="blocked" if missing else "failed", error=error)]


def _correction(run: LoopState, world: LoopWorld) -> list[e.Event]:
    """A result that a person has overridden is not acted on."""
    for name, discussion in run.asked.items():
        ruling = world.discussion(discussion).current_verdict if name in run.outputs else None
        for act in world.discussion(discussion).history if ruling else ():
            later = world.discussion(act.detail) if act.action == "superseded" and act.detail else None
            theirs = later.current_verdict if later and not later.spec.loop else None
            if ruling and theirs and theirs.by and theirs.verdict.decision != ruling.verdict.decision:
                return [e.Ended(type="blocked", error=f"{theirs.by.name} has since decided otherwise.")]
        if ruling is None or (now := ruling.verdict.payload) is None or now == (was := run.outputs[name]):
            continue
        again = redone(run.loop, name)
        if not run.acted & again:
            if (node := run.node) and node.id in run.acted:
                continue
            return [e.Corrected(node=name, output=now, by=ruling.by)]
        if {**now, "rationale": ""} != {**was, "rationale": ""}:
            who = ruling.by.name if ruling.by else "Someone"
            error = f"{who} overrode the result after the loop had begun to act. Check what it did."
            return [e.Ended(type="blocked", error=error)]
    return []


def _await_answer(question: Question, world: LoopWorld) -> list[e.Event]:
    if question.until is None:
        if world.question == "lost":
            return [
                e.Ended(type="blocked", error="The thread takes no more posts, so nobody could be asked.")
            ]
        return [e.Opened(until=world.now + question.asked.window)] if world.question == "posted" else []
    if world.now < question.until:
        return []
    silence = f"Nobody answered at `{question.asked.node}` within {spoken(question.asked.window)}."
    return [e.Ended(type="exhausted" if question.asked.matter == "budget" else "stalled", error=silence)]


def _answered(run: LoopState, node: Node, question: Question, world: LoopWorld) -> list[e.Event]:
    assert question.answered
    by, answer = question.answered.by, question.answered.answer
    if question.asked.matter == "budget":
        refused = e.Ended(type="exhausted", error=f"The budget is spent, and {by.name} granted no more.")
        return [e.Granted(tokens=world.tokens) if answer == "approve" else refused]
    if answer == "reject":
        return [e.Ended(type="blocked", error=f"{by.name} rejected it at `{node.id}`.")]
    if isinstance(node, Gate):
        return gates.answered(run, node, question.asked.criterion, question.answered)
    if answer == "arrived":
        return [e.Finished(node=node.id, output={"status": None}, by=by)]
    return [e.Sending(node=node.id)]


def _out_of_time(run: LoopState, world: LoopWorld) -> str | None:
    seconds = run.loop.contract.budget.wall_clock_sec
    over = seconds and world.now >= run.budget_from[0] + seconds
    return f"The loop has used its {spoken(seconds)} (`budget.wall_clock_sec`)." if over else None


def _out_of_tokens(run: LoopState, world: LoopWorld) -> str | None:
    tokens = run.loop.contract.budget.tokens
    over = tokens and world.tokens >= run.budget_from[1] + tokens
    return f"The loop has used its {tokens:,} tokens (`budget.tokens`)." if over else None
