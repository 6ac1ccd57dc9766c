"""Orders a loop's nodes, and works out which of them a branch leaves out."""

from collections.abc import Iterable, Mapping
from typing import Any

from bot.loops.definition.loop import AskNode, Edge, Loop, Node


class Graph:
    """A loop's nodes and edges, in running order."""

    def __init__(self, names: Iterable[str], edges: Iterable[Edge]) -> None:
        self.into: dict[str, list[Edge]] = {name: [] for name in names}
        for edge in edges:
            self.into[edge.target].append(edge)
        self.order = self._order()
        """Without the nodes that are in a cycle or behind one."""
        self._sides = self._required_sides()

    def upstream(self, name: str) -> set[str]:
        """Every node that this one waits for, directly or not."""
        found: set[str] = set()
        pending = [name]
        while pending:
            sources = {edge.source for edge in self.into[pending.pop()]} - found
            found |= sources
            pending += sources
        return found

    def skipped(self, results: Mapping[str, bool]) -> set[str]:
        """The nodes that will not run, given how the branches so far came out."""
        skipped: set[str] = set()

        def is_dead(edge: Edge) -> bool:
            return edge.source in skipped or results.get(edge.source, edge.when) != edge.when

        for name in self.order:
            against = any(
                branch not in skipped and results.get(branch, side) != side
                for branch, side in self._sides[name]
            )
            if against or (self.into[name] and all(map(is_dead, self.into[name]))):
                skipped.add(name)
        return skipped

    def _order(self) -> list[str]:
        placed: dict[str, None] = {}
        waiting = {name: {edge.source for edge in edges} for name, edges in self.into.items()}
        while ready := [name for name, sources in waiting.items() if sources <= placed.keys()]:
            placed[ready[0]] = None
            del waiting[ready[0]]
        return list(placed)

    def _required_sides(self) -> dict[str, set[tuple[str, bool]]]:
        """A node behind one side of a branch needs that side, whatever other edges lead to it.

        Otherwise an extra edge from the question to the ship step would ship on `hold`.
        Where both sides meet again, neither is needed.
        """
        sides: dict[str, set[tuple[str, bool]]] = {}
        for name in self.order:
            met = {side for edge in self.into[name] for side in sides[edge.source]}
            met |= {(edge.source, edge.when) for edge in self.into[name] if edge.when is not None}
            sides[name] = {(branch, side) for branch, side in met if (branch, not side) not in met}
        return sides


def graph_of(loop: Loop) -> Graph:
    return Graph((node.id for node in loop.nodes), loop.edges)


def skipped(loop: Loop, outputs: Mapping[str, Any]) -> set[str]:
    """Return the nodes that will not run. `outputs` is by node id, for the nodes that are done."""
    done = (node.id for node in loop.nodes if node.kind == "branch" and node.id in outputs)
    return graph_of(loop).skipped({name: outputs[name]["result"] for name in done})


def next_node(loop: Loop, outputs: Mapping[str, Any]) -> Node | None:
    """Return the one node to run next, or None when the run is done."""
    past = skipped(loop, outputs) | outputs.keys()
    return next((node for node in loop.nodes if node.id not in past), None)


def last_ask(loop: Loop, name: str, outputs: Mapping[str, Any]) -> AskNode | None:
    """Return the question in whose thread a node posts, and which a gate has revised."""
    done = graph_of(loop).upstream(name) & outputs.keys()
    return next(
        (node for node in reversed(loop.nodes) if isinstance(node, AskNode) and node.id in done), None
    )


def nodes_to_redo(loop: Loop, ask: str) -> set[str]:
    """Return the nodes whose outputs a revision discards, so that no approval outlives its result."""
    graph = graph_of(loop)
    return {name for name in graph.order if name == ask or ask in graph.upstream(name)}
