"""Settling where a run asks and whom it trusts, once, from its inputs."""

from collections.abc import Mapping

from bot.discussion.errors import Refusal
from bot.loops.definition import Ask, Criterion, Gate, JudgeCriterion, Loop, Node, RunAgent, Value
from bot.loops.people import Personas, approver_id, check_panel, persona_id, responder_id
from bot.loops.templates import Scope, render, scope


def bind(loop: Loop, inputs: Mapping[str, Value], personas: Personas) -> Loop:
    """The loop with its settled fields filled in and checked. They are not to be rendered again."""
    values, nodes = scope(inputs, {}), []
    for node in loop.nodes:
        try:
            nodes.append(_node(node, values, personas))
        except Refusal as refusal:
            raise Refusal(f"In the node `{node.id}`: {refusal}") from None
    return loop.model_copy(update={"nodes": tuple(nodes)})


def _node(node: Node, values: Scope, personas: Personas) -> Node:
    match node:
        case Ask():
            return _ask(node, values, personas)
        case Gate():
            criteria = tuple(_criterion(criterion, values, personas) for criterion in node.criteria)
            return node.model_copy(update={"criteria": criteria})
        case RunAgent():
            return node.model_copy(update={"agent": persona_id(_filled(node.agent, values), personas)})
    return node


def _ask(ask: Ask, values: Scope, personas: Personas) -> Ask:
    panel = ask.panelists and tuple(persona_id(_filled(name, values), personas) for name in ask.panelists)
    check_panel(panel or ())
    settled = {
        "channel": _filled(ask.channel, values),
        "thread_id": render(ask.thread_id or "", values).strip() or None,
        "workspace_id": render(ask.workspace_id or "", values).strip() or None,
        "panelists": panel,
        "responder": ask.responder and responder_id(_filled(ask.responder, values), panel, personas),
    }
    return ask.model_copy(update=settled)


def _criterion(criterion: Criterion, values: Scope, personas: Personas) -> Criterion:
    if isinstance(criterion, JudgeCriterion):
        return criterion.model_copy(update={"agent": persona_id(_filled(criterion.agent, values), personas)})
    approvers = tuple(approver_id(_filled(name, values)) for name in criterion.approvers)
    return criterion.model_copy(update={"approvers": approvers})


def _filled(template: str, values: Scope) -> str:
    # A responder or approver left blank must not come to mean anyone.
    if not (text := render(template, values).strip()):
        raise Refusal(f"`{template[:60]}` has no value. Give that input.")
    return text
