"""The state of a loop's run, and the fold that applies each event to it."""

from dataclasses import dataclass, field, replace
from typing import Any, assert_never

from bot.discussion.spec import Person
from bot.loops import events as e
from bot.loops.definition.graph import last_ask, next_node, nodes_to_redo
from bot.loops.definition.loop import AskNode, Gate, Loop, Node, RunAgent
from bot.loops.definition.templates import Scope, scope


@dataclass(frozen=True)
class ApprovalRequest:
    """A question put to people, with buttons."""

    id: int
    asked: e.Asked
    until: float | None = None
    answered: e.Answered | None = None


@dataclass(frozen=True)
class LoggedEvent:
    """An event with its time and place."""

    at: float
    event: e.Event
    where: str | None
    """The discussion in whose thread it is shown."""


@dataclass
class LoopState:
    """Everything known about one run, folded from its events."""

    id: str
    queued: e.Queued
    created_at: float
    seq: int = 1
    entries: dict[int, LoggedEvent] = field(default_factory=dict)
    started_at: float | None = None
    end: e.Ended | None = None
    ended_at: float | None = None
    outputs: dict[str, Any] = field(default_factory=dict)

    places: dict[str, e.Located] = field(default_factory=dict)
    children: list[e.Delegated] = field(default_factory=list)
    child: str | None = None
    """The run that the current step waits for."""
    asked: dict[str, str] = field(default_factory=dict)
    """Each question's latest discussion, the most recent last."""
    human_approved: set[str] = field(default_factory=set)
    """The nodes whose output a person stands behind."""
    acted: set[str] = field(default_factory=set)
    """The agents and webhooks that have begun."""

    passed: dict[str, dict[str, Person | None]] = field(default_factory=dict)
    objections: list[e.Objected] = field(default_factory=list)
    revisions: list[e.Revised] = field(default_factory=list)
    questions: dict[int, ApprovalRequest] = field(default_factory=dict)
    question: ApprovalRequest | None = None
    """Until its answer has been acted on."""

    budget_from: tuple[float, int] = (0, 0)
    """The time and the tokens from which the budget counts."""
    attempts: dict[str, int] = field(default_factory=dict)
    sending: bool = False
    retry_at: float | None = None

    @property
    def loop(self) -> Loop:
        return self.queued.loop

    @property
    def values(self) -> Scope:
        return scope(self.queued.inputs, self.outputs)

    @property
    def node(self) -> Node | None:
        return next_node(self.loop, self.outputs)

    @property
    def status(self) -> str:
        if self.end:
            return self.end.type
        if self.started_at is None:
            return "queued"
        return "waiting" if self.question or self.retry_at else "running"

    def where(self, node: str | None) -> str | None:
        """Return the discussion of the nearest question upstream, or else of the latest one."""
        ask = last_ask(self.loop, node, self.outputs) if node and node not in self.asked else None
        name = ask.id if ask else node
        return self.asked.get(name or "") or next(reversed(self.asked.values()), None)


def fold(run: LoopState, event: e.Event, at: float) -> None:
    """Apply one event to `run`, in place."""
    if isinstance(event, e.Queued) or run.end:
        raise ValueError(f"{event.type} cannot happen to the {run.status} run {run.id}")
    run.seq += 1
    run.entries[run.seq] = LoggedEvent(at, event, run.where(getattr(event, "node", None)))
    question, run.question, run.child, run.sending = run.question, None, None, False
    match event:
        case e.Started():
            run.started_at, run.budget_from = at, (at, 0)
        case e.Located():
            run.places[event.node] = event
        case e.Delegated():
            _delegate(run, event)
        case e.Passed():
            run.passed.setdefault(event.node, {})[event.criterion] = event.by
        case e.Objected():
            run.objections.append(event)
        case e.Revised():
            run.revisions.append(event)
            _discard(run, event.ask)
        case e.Corrected():
            _discard(run, event.node)
            _finish(run, e.Finished(node=event.node, output=event.output, by=event.by))
        case e.Asked():
            run.question = run.questions[run.seq] = ApprovalRequest(run.seq, event)
        case e.Opened():
            assert question
            run.question = run.questions[question.id] = replace(question, until=event.until)
        case e.Answered():
            assert question
            run.question = run.questions[question.id] = replace(question, answered=event)
        case e.Granted():
            run.budget_from = (at, event.tokens)
        case e.Sending():
            run.attempts[event.node] = run.attempts.get(event.node, 0) + 1
            run.acted.add(event.node)
            run.sending, run.retry_at = True, None
        case e.Postponed():
            run.retry_at = event.until
        case e.Finished():
            _finish(run, event)
        case e.Ended():
            run.end, run.ended_at = event, at
        case _:
            assert_never(event)


def _delegate(run: LoopState, event: e.Delegated) -> None:
    run.children.append(event)
    run.child, node = event.run, run.loop.node(event.node)
    if isinstance(node, AskNode):
        run.asked.pop(node.id, None)
        run.asked[node.id] = event.run
    elif isinstance(node, RunAgent):
        run.acted.add(node.id)


def _finish(run: LoopState, event: e.Finished) -> None:
    node = run.loop.node(event.node)
    run.outputs[node.id] = (
        {"text": event.text, **event.output} if isinstance(node, RunAgent) else event.output
    )
    answered = isinstance(node, AskNode) and event.by and not event.by.through_app
    if answered or (isinstance(node, Gate) and event.output["approved_by"]):
        run.human_approved.add(node.id)


def _discard(run: LoopState, ask: str) -> None:
    for name in nodes_to_redo(run.loop, ask):
        run.outputs.pop(name, None)
        run.passed.pop(name, None)
        run.human_approved.discard(name)
        run.acted.discard(name)
