"""Decides what a loop's run does next, as a pure function of its state. Resuming is no special case."""

from itertools import takewhile
from typing import assert_never

from bot.discussion.state import State
from bot.errors import Refusal
from bot.loops import events as e
from bot.loops import sending
from bot.loops.definition import loop as d
from bot.loops.definition.conditions import holds
from bot.loops.definition.graph import last_ask, nodes_to_redo
from bot.loops.definition.templates import render
from bot.loops.moves import Locate, LoopWorld, Move, StartDebate, StartTask
from bot.loops.state import ApprovalRequest, LoopState
from bot.text.durations import DAY, spoken
from bot.text.masking import mask

APPROVAL_SECONDS = DAY


def next_move(run: LoopState, world: LoopWorld) -> Move:
    """Return the run's next move. The caller makes it and asks again, until there is none."""
    if run.end or (run.sending and world.sending):
        return []
    if run.started_at is None:
        if not world.has_turn:
            return []
        return [e.Ended(type="blocked", error=world.missing_secret) if world.missing_secret else e.Started()]
    if (node := run.node) is None:
        return [e.Ended(type="done")]
    if run.sending:
        return sending.ask_if_arrived(run, node.id, sending.CUT_OFF)
    try:
        return _correction(run, world) or _advance(run, node, world)
    except Refusal as refusal:
        return [e.Ended(type="failed", error=f"In the node `{node.id}`: {refusal}")]


def next_deadline(run: LoopState, now: float) -> float | None:
    """Return the time at which `next_move` may say more without any new event."""
    budget = run.loop.contract.budget
    halts = run.started_at is not None and budget.wall_clock_sec and budget.on_exceeded == "halt"
    times = (
        run.question.until if run.question else None,
        run.retry_at,
        run.budget_from[0] + budget.wall_clock_sec if halts else None,
    )
    return None if run.end else min((time for time in times if time and time > now), default=None)


def tokens_left(run: LoopState, world: LoopWorld) -> int | None:
    """Return what a child may use before it is cut off. An escalating budget is checked between steps."""
    budget = run.loop.contract.budget
    return budget.tokens - world.tokens if budget.tokens and budget.on_exceeded == "halt" else None


def _advance(run: LoopState, node: d.Node, world: LoopWorld) -> Move:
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
    is_free = isinstance(node, d.InputNode | d.Branch) or (
        isinstance(node, d.Gate) and not _next_criterion(run, node)
    )
    if not is_free and (over := _out_of_time(run, world) or _out_of_tokens(run, world)):
        if halts or run.where(node.id) is None:
            return [e.Ended(type="exhausted", error=over)]
        text = f"{over} Go on with as much again?"
        choices: tuple[e.Answer, ...] = ("approve", "reject")
        return [e.Asked(node=node.id, matter="budget", text=text, choices=choices, window=APPROVAL_SECONDS)]
    return _begin(run, node, world)


def _begin(run: LoopState, node: d.Node, world: LoopWorld) -> Move:
    match node:
        case d.InputNode():
            return [e.Finished(node=node.id, output=run.queued.inputs.get(node.input_ref))]
        case d.Branch():
            return [e.Finished(node=node.id, output={"result": holds(node.condition, run.values)})]
        case d.AskNode():
            if not (question := render(node.text, run.values).strip()):
                return [e.Ended(type="no-op", error=f"The question in `{node.id}` is blank.")]
            return StartDebate(node, question) if node.id in run.places else Locate(node)
        case d.RunAgent():
            if not (task := render(node.prompt, run.values).strip()):
                return [e.Ended(type="no-op", error=f"The task in `{node.id}` is blank.")]
            return StartTask(node.id, "act", node.agent, task)
        case d.Gate():
            return _begin_gate(run, node)
        case d.Webhook():
            return sending.begin(run, node, world.now)
        case _:
            assert_never(node)


def _child_ended(run: LoopState, node: d.Node, child: State, world: LoopWorld) -> list[e.Event]:
    assert child.end
    ruling = child.current_verdict
    if isinstance(node, d.AskNode) and ruling and ruling.verdict.payload is not None:
        return [e.Finished(node=node.id, output=ruling.verdict.payload, by=ruling.by)]
    if child.status == "completed" and isinstance(node, d.Gate):
        return _gate_judged(run, node, child)
    if child.status == "completed" and isinstance(node, d.RunAgent):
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
    missing = child.end.channel_lost or (isinstance(node, d.AskNode) and child.place is None)
    return [e.Ended(type="blocked" if missing else "failed", error=error)]


def _correction(run: LoopState, world: LoopWorld) -> list[e.Event]:
    """Keep the run from acting on a result that a person has overridden."""
    for name, discussion in run.asked.items():
        ruling = world.discussion(discussion).current_verdict if name in run.outputs else None
        for act in world.discussion(discussion).history if ruling else ():
            later = world.discussion(act.detail) if act.action == "superseded" and act.detail else None
            theirs = later.current_verdict if later and not later.spec.loop else None
            if ruling and theirs and theirs.by and theirs.verdict.decision != ruling.verdict.decision:
                return [e.Ended(type="blocked", error=f"{theirs.by.name} has since decided otherwise.")]
        if ruling is None or (now := ruling.verdict.payload) is None or now == (was := run.outputs[name]):
            continue
        again = nodes_to_redo(run.loop, name)
        if not run.acted & again:
            if (node := run.node) and node.id in run.acted:
                continue
            return [e.Corrected(node=name, output=now, by=ruling.by)]
        if {**now, "rationale": ""} != {**was, "rationale": ""}:
            who = ruling.by.name if ruling.by else "Someone"
            error = f"{who} overrode the result after the loop had begun to act. Check what it did."
            return [e.Ended(type="blocked", error=error)]
    return []


def _await_answer(question: ApprovalRequest, world: LoopWorld) -> list[e.Event]:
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


def _answered(run: LoopState, node: d.Node, question: ApprovalRequest, world: LoopWorld) -> list[e.Event]:
    assert question.answered
    by, answer = question.answered.by, question.answered.answer
    if question.asked.matter == "budget":
        refused = e.Ended(type="exhausted", error=f"The budget is spent, and {by.name} granted no more.")
        return [e.Granted(tokens=world.tokens) if answer == "approve" else refused]
    if answer == "reject":
        return [e.Ended(type="blocked", error=f"{by.name} rejected it at `{node.id}`.")]
    if isinstance(node, d.Gate):
        criterion = question.asked.criterion
        if answer == "approve":
            return [e.Passed(node=node.id, criterion=criterion, by=by)]
        issues = {criterion: f"{by.name} wants this looked at again. Their reasons may be in the thread."}
        return _object(run, node, e.Objected(node=node.id, criterion=criterion, issues=issues, by=by))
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


def _next_criterion(run: LoopState, gate: d.Gate) -> d.Criterion | None:
    return next((one for one in gate.criteria if one.id not in run.passed.get(gate.id, {})), None)


def _begin_gate(run: LoopState, gate: d.Gate) -> Move:
    criterion = _next_criterion(run, gate)
    if criterion is None:
        people = dict.fromkeys(by.id for by in run.passed[gate.id].values() if by)
        output = {"approved_by": list(people), "revisions": _revisions(run, gate)}
        return [e.Finished(node=gate.id, output=output)]
    if isinstance(criterion, d.JudgeCriterion):
        return StartTask(gate.id, "check", criterion.agent, render(criterion.rubric, run.values).strip())
    may_revise = _revisions(run, gate) < gate.max_revisions
    asked = e.Asked(
        node=gate.id,
        matter="gate",
        criterion=criterion.id,
        text=mask(render(criterion.prompt, run.values).strip()),
        choices=("approve", "revise", "reject") if may_revise else ("approve", "reject"),
        approvers=criterion.approvers,
        window=criterion.window,
    )
    return [asked]


def _gate_judged(run: LoopState, gate: d.Gate, check: State) -> list[e.Event]:
    criterion, turn = _next_criterion(run, gate), check.turns[-1] if check.turns else None
    assert criterion
    if turn and turn.approves:
        return [e.Passed(node=gate.id, criterion=criterion.id, text=turn.text)]
    issues = {name: str(note) for name, note in check.variables.items()}
    issues = issues or {"malformed": "The check gave no verdict, which is no approval."}
    return _object(run, gate, e.Objected(node=gate.id, criterion=criterion.id, issues=issues))


def _object(run: LoopState, gate: d.Gate, objection: e.Objected) -> list[e.Event]:
    earlier = [one.issues.keys() for one in reversed(run.objections) if one.node == gate.id]
    repeats = len(list(takewhile(lambda issues: issues == objection.issues.keys(), earlier)))
    ask, issues = last_ask(run.loop, gate.id, run.outputs), " ".join(objection.issues.values())
    if objection.by is None and 0 < run.loop.contract.no_progress <= repeats:
        end = e.Ended(type="stalled", error=f"The gate `{gate.id}` met the same issues again. {issues}")
    elif ask is None or _revisions(run, gate) >= gate.max_revisions:
        end = e.Ended(type="exhausted", error=f"The gate `{gate.id}` has no revision left. {issues}")
    else:
        return [objection, e.Revised(node=gate.id, ask=ask.id)]
    return [objection, end]


def _revisions(run: LoopState, gate: d.Gate) -> int:
    return sum(revision.node == gate.id for revision in run.revisions)
