"""Checks on a definition's graph as a whole."""

from collections.abc import Mapping
from itertools import product

from bot.loops.definition.graph import Graph, redone
from bot.loops.definition.loop import AskNode, Branch, Edge, Gate, Loop, Node, Webhook
from bot.loops.definition.people import names_person
from bot.loops.definition.reader import LoopReader
from bot.text.yaml import Node as Yaml

MAX_BRANCHES = 10
"""Every way that they can come out is tried."""


def check_graph(draft: LoopReader, loop: Loop, graph: Graph, edges: Mapping[Edge, Yaml]) -> None:
    _check_cycles(draft, graph, edges)
    branches = [node.id for node in loop.nodes if isinstance(node, Branch)]
    if len(branches) > MAX_BRANCHES:
        draft.note(draft.places[branches[-1]], f"A loop has at most {MAX_BRANCHES} branches. Split it.")
        return
    upstream = {name: graph.upstream(name) for name in draft.places}
    outcomes = product((True, False), repeat=len(branches))
    ways = {frozenset(graph.skipped(dict(zip(branches, sides, strict=True)))) for sides in outcomes}

    def always_after(node: Node, earlier: set[str]) -> bool:
        if node.id not in graph.order:
            # In a cycle, there is no telling what is skipped.
            return bool(earlier & upstream[node.id])
        return all((earlier & upstream[node.id]) - skipped for skipped in ways if node.id not in skipped)

    # A node that could not be read may be the missing one, and has its own problem already.
    unread = draft.places.keys() - {node.id for node in loop.nodes}
    asks = {node.id for node in loop.nodes if isinstance(node, AskNode)}
    people = {node.id for node in loop.nodes if _needs_person(node)}
    for node in loop.nodes:
        if isinstance(node, Webhook) and not node.unattended and not always_after(node, people | unread):
            draft.note(
                draft.places[node.id],
                f"The webhook `{node.id}` can be reached with neither a person's result nor a human gate. "
                "Put a `human` criterion before it, write a person's member id as the harvest's `responder`, "
                "or say `unattended: true` on this node.",
            )
        if isinstance(node, Gate) and _needs_person(node) and not always_after(node, asks | unread):
            draft.note(
                draft.places[node.id],
                f"The gate `{node.id}` has no thread in which to ask a person. "
                "Add an edge to it from an `agh__network_send` node.",
            )
    if not unread and len(graph.order) == len(draft.places):
        _check_repeats(draft, loop, upstream, ways)


def _needs_person(node: Node) -> bool:
    if isinstance(node, Gate):
        return any(criterion.type == "human" for criterion in node.criteria)
    return isinstance(node, AskNode) and names_person(node.responder)


def _check_cycles(draft: LoopReader, graph: Graph, edges: Mapping[Edge, Yaml]) -> None:
    """Names the edge that closes each cycle, reading down the file."""
    if len(graph.order) == len(draft.places):
        return
    onward: dict[str, list[str]] = {name: [] for name in draft.places}
    for edge, at in edges.items():
        routes, pending = {edge.target: [edge.target]}, [edge.target]
        for name in pending:
            for following in onward[name]:
                if following not in routes:
                    routes[following] = [*routes[name], following]
                    pending.append(following)
        if route := routes.get(edge.source):
            cycle = " → ".join([*route, edge.target])
            draft.note(
                at, f"This edge closes a cycle: {cycle}. Remove it; to ask again, use `max_revisions`."
            )
        else:
            onward[edge.source].append(edge.target)


def _check_repeats(
    draft: LoopReader, loop: Loop, upstream: Mapping[str, set[str]], ways: set[frozenset[str]]
) -> None:
    """A revision runs again all that followed from the result, and a webhook cannot be taken back."""
    again = {node.id: redone(loop, node.id) for node in loop.nodes if isinstance(node, AskNode)}
    for index, gate in enumerate(loop.nodes):
        if not isinstance(gate, Gate) or not gate.max_revisions:
            continue
        earlier = loop.nodes[:index]
        asks = [node.id for node in reversed(earlier) if node.id in again and node.id in upstream[gate.id]]
        hooks = {node.id for node in earlier if isinstance(node, Webhook)}
        repeated: set[str] = set()
        for skipped in ways if hooks else ():
            if gate.id not in skipped and (ask := next((a for a in asks if a not in skipped), None)):
                repeated |= (hooks & again[ask]) - skipped
        for hook in sorted(repeated):
            draft.note(
                draft.places[hook],
                f"The webhook `{hook}` would be sent again if the gate `{gate.id}` had the result revised. "
                "Put it after the gate, or give the gate `max_revisions: 0`.",
            )
