"""Describes a loop's run in words and as JSON. The JSON is public: fields may only be added."""

from typing import Any

from bot.discussion.kinds.loop_question import headline
from bot.discussion.report import moment, usage_report
from bot.discussion.usage import Usage
from bot.loops import events as e
from bot.loops.definition.graph import skipped
from bot.loops.definition.loop import AskNode, Branch, Gate, RunAgent, Webhook
from bot.loops.definition.templates import render
from bot.loops.state import LoggedEvent, LoopState
from bot.text.durations import spoken

LABELS: dict[e.Matter, dict[e.Answer, str]] = {
    "gate": {"approve": "Approve", "revise": "Ask again", "reject": "Reject"},
    "budget": {"approve": "Go on", "reject": "Stop here"},
    "webhook": {"approve": "Send again", "arrived": "It arrived", "reject": "Stop here"},
}


def summary(run: LoopState) -> dict[str, Any]:
    """Describe a run as JSON, for a list."""
    results = [run.outputs[name] for name in run.asked if name in run.outputs]
    return {
        "id": run.id,
        "status": run.status,
        "error": run.end.error if run.end else None,
        "name": run.loop.name,
        "version": run.queued.version,
        "start": run.queued.start,
        "starter": run.queued.starter,
        "decision": headline(results[-1]) if results else None,
        "created_at": moment(run.created_at),
        "ended_at": moment(run.ended_at) if run.ended_at else None,
    }


def report(run: LoopState, usage: Usage) -> dict[str, Any]:
    """Describe a run as JSON, with its nodes and steps."""
    contract, states = run.loop.contract, node_states(run)
    said = ((entry.at, phrase(run, entry)) for entry in run.entries.values())
    return summary(run) | {
        "goal": render(contract.goal, run.values),
        "definition_of_done": render(contract.definition_of_done, run.values),
        "inputs": run.queued.inputs,
        "nodes": {
            node.id: {
                "kind": node.kind,
                "status": states[node.id],
                "output": run.outputs.get(node.id),
                "runs": [child.run for child in run.children if child.node == node.id],
            }
            for node in run.loop.nodes
        },
        "steps": [{"at": moment(at), "text": text} for at, text in said if text],
        "usage": usage_report(usage),
    }


def node_states(run: LoopState) -> dict[str, str]:
    """Return each node's status. The node at which a run ended takes the run's final state."""
    left_out, current = skipped(run.loop, run.outputs), run.node if run.started_at is not None else None
    states = {}
    for node in run.loop.nodes:
        if node.id in run.outputs:
            states[node.id] = "done"
        elif node is current:
            states[node.id] = "waiting" if isinstance(node, AskNode) and not run.end else run.status
        else:
            states[node.id] = "skipped" if run.end or node.id in left_out else "pending"
    return states


def phrase(run: LoopState, entry: LoggedEvent) -> str | None:
    """Put an event into plain words, with code in backticks. Return None if it is not worth a line."""
    match event := entry.event:
        case e.Delegated():
            return _delegated(run, event)
        case e.Passed(by=None):
            return f"`{event.node}`: the check `{event.criterion}` passed. {event.text}".strip()
        case e.Passed() if event.by:
            return f"`{event.node}`: {event.by.name} approved."
        case e.Objected():
            return f"`{event.node}`: `{event.criterion}` objects. {' '.join(event.issues.values())}"
        case e.Revised():
            return f"`{event.node}`: the question in `{event.ask}` is asked again."
        case e.Corrected():
            who = event.by.name if event.by else "Someone"
            return f"`{event.node}`: {who} overrode the result. It is now {headline(event.output)}."
        case e.Asked():
            return f"`{event.node}`: waiting for a person. {event.text}".strip()
        case e.Granted():
            return "The budget was granted again."
        case e.Sending():
            return f"`{event.node}`: sending the webhook."
        case e.Postponed():
            pause = spoken(event.until - entry.at)
            return f"`{event.node}`: {event.reason} It is sent again in {pause}, with the same key."
        case e.Finished():
            return _finished(run, event)
        case e.Ended():
            return f"The loop `{run.loop.name}` ended: {event.type}. {event.error or ''}".strip()
    return None


def _delegated(run: LoopState, event: e.Delegated) -> str:
    match node := run.loop.node(event.node):
        case AskNode():
            place = run.places[node.id]
            return f"`{node.id}`: asking in {f'#{place.name}' if place.name else place.channel}."
        case RunAgent():
            return f"`{node.id}`: {node.agent} is at work."
    return f"`{node.id}`: checking the result."


def _finished(run: LoopState, event: e.Finished) -> str | None:
    match node := run.loop.node(event.node):
        case AskNode():
            who = event.by.name if event.by else "the judge"
            return f"`{node.id}`: the result is {headline(event.output)}, from {who}."
        case Gate():
            return f"`{node.id}`: the gate is passed."
        case Branch():
            return f"`{node.id}`: `{node.condition}` is {'true' if event.output['result'] else 'false'}."
        case RunAgent():
            called = ", ".join(f"`{name}`" for name in dict.fromkeys(event.output["tools"]))
            did = f"called {called}" if called else "called no tool, so no action taken"
            return f"`{node.id}`: {node.agent} {did}."
        case Webhook() if event.by:
            return f"`{node.id}`: {event.by.name} says that it arrived."
        case Webhook():
            return f"`{node.id}`: delivered ({event.output['status']})."
    return None
