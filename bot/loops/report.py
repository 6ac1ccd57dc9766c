"""A loop's run as JSON. This is public: fields may be added, never renamed or removed."""

from typing import Any

from bot.discussion.payloads import headline
from bot.discussion.report import moment, usage_report
from bot.discussion.usage import Usage
from bot.loops.definition.graph import skipped
from bot.loops.definition.loop import AskNode
from bot.loops.definition.templates import render
from bot.loops.phrases import phrase
from bot.loops.state import LoopState


def summary(run: LoopState) -> dict[str, Any]:
    """As in a list."""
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
    """The node at which a run ended has the run's final state, and those after it were skipped."""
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
