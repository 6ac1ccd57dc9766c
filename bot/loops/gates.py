"""A gate's steps: each criterion in order, and a revision when one objects."""

from itertools import takewhile

from bot.discussion.state import State
from bot.loops import events as e
from bot.loops.definition.graph import last_ask
from bot.loops.definition.loop import Criterion, Gate, JudgeCriterion
from bot.loops.definition.templates import render
from bot.loops.moves import Move, StartTask
from bot.loops.state import LoopState
from bot.text.masking import mask


def pending(run: LoopState, gate: Gate) -> Criterion | None:
    return next((one for one in gate.criteria if one.id not in run.passed.get(gate.id, {})), None)


def begin(run: LoopState, gate: Gate) -> Move:
    criterion = pending(run, gate)
    if criterion is None:
        people = dict.fromkeys(by.id for by in run.passed[gate.id].values() if by)
        output = {"approved_by": list(people), "revisions": _revisions(run, gate)}
        return [e.Finished(node=gate.id, output=output)]
    if isinstance(criterion, JudgeCriterion):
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


def judged(run: LoopState, gate: Gate, check: State) -> list[e.Event]:
    criterion, turn = pending(run, gate), check.turns[-1] if check.turns else None
    assert criterion
    if turn and turn.approves:
        return [e.Passed(node=gate.id, criterion=criterion.id, text=turn.text)]
    issues = {name: str(note) for name, note in check.variables.items()}
    issues = issues or {"malformed": "The check gave no verdict, which is no approval."}
    return _object(run, gate, e.Objected(node=gate.id, criterion=criterion.id, issues=issues))


def answered(run: LoopState, gate: Gate, criterion: str, given: e.Answered) -> list[e.Event]:
    if given.answer == "approve":
        return [e.Passed(node=gate.id, criterion=criterion, by=given.by)]
    issues = {criterion: f"{given.by.name} wants this looked at again. Their reasons may be in the thread."}
    return _object(run, gate, e.Objected(node=gate.id, criterion=criterion, issues=issues, by=given.by))


def _object(run: LoopState, gate: Gate, objection: e.Objected) -> list[e.Event]:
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


def _revisions(run: LoopState, gate: Gate) -> int:
    return sum(revision.node == gate.id for revision in run.revisions)
