"""Checks a definition as a whole: its graph, and what its templates and conditions read."""

from collections.abc import Mapping
from itertools import product
from typing import Any

from bot.errors import Refusal
from bot.loops.definition.conditions import check_type, references
from bot.loops.definition.graph import Graph, nodes_to_redo
from bot.loops.definition.inputs import unknown_input
from bot.loops.definition.loop import AskNode, Branch, Edge, Gate, Loop, Node, Webhook
from bot.loops.definition.people import names_person
from bot.loops.definition.reader import DeferredText, LoopReader
from bot.loops.definition.shapes import Shape, input_shape, output_shape
from bot.loops.definition.templates import Path, Scope, placeholders
from bot.text.typos import suggestion
from bot.text.yaml import Node as Yaml

MAX_BRANCHES = 10
"""Every way that they can come out is tried."""
MAX_TEMPLATES = 1000

_ANYTHING = (True, "1", 1, 1.5, [1], {"a": 1})
_PATHS = "`.inputs.NAME` or `.nodes.ID.output.FIELD`"


class _Names:
    def __init__(self, reader: LoopReader, loop: Loop, graph: Graph) -> None:
        self._inputs = loop.inputs
        self._asks = {node.id for node in loop.nodes if isinstance(node, AskNode)}
        self._upstream = {name: graph.upstream(name) for name in reader.places}
        self._outputs = {
            node.id: output_shape(node, loop.inputs) for node in loop.nodes if node.id not in reader.unshaped
        }

    def shape(self, path: Path, node_id: str | None) -> Shape | None:
        """What the path finds, if that is known."""
        match path:
            case ("inputs", name, *fields):
                if name not in self._inputs:
                    raise Refusal(unknown_input(name, self._inputs))
                return _descend(input_shape(self._inputs[name]), fields, f"The input `{name}`")
            case ("nodes", *_) if node_id is None:
                raise Refusal("This is settled when a run starts, before any node. Use `.inputs.NAME` here.")
            case ("nodes", name, *rest):
                if name not in self._upstream:
                    raise Refusal(f"There is no node `{name[:60]}`. {suggestion(name, self._upstream)}")
                if name == node_id:
                    raise Refusal(f"`{name}` cannot read its own output. Name a node that is upstream of it.")
                if node_id in self._upstream and name not in self._upstream[node_id]:
                    raise Refusal(
                        f"`{name}` is not upstream of `{node_id}`, so its output may not be there yet. "
                        f"Add the edge `{{ from: {name}, to: {node_id} }}`, or name an earlier node."
                    )
                if rest and rest[0] != "output":
                    raise Refusal(f"A node has only an `output`. Write `nodes.{name}.output.FIELD`.")
                if not rest or (shape := self._outputs.get(name)) is None:
                    return None
                hint = " Or declare it in `produces`." if name in self._asks else ""
                return _descend(shape, rest[1:], f"The output of `{name}`", hint)
            case ("inputs",) | ("nodes",):
                return None
        raise Refusal(f"There is nothing at `.{'.'.join(path)[:60]}`. Write {_PATHS}.")


def check_graph(reader: LoopReader, loop: Loop, graph: Graph, edges: Mapping[Edge, Yaml]) -> None:
    """Note cycles, webhooks that nobody approves or that would repeat, and gates with no thread."""
    _check_cycles(reader, graph, edges)
    branches = [node.id for node in loop.nodes if isinstance(node, Branch)]
    if len(branches) > MAX_BRANCHES:
        reader.note(reader.places[branches[-1]], f"A loop has at most {MAX_BRANCHES} branches. Split it.")
        return
    upstream = {name: graph.upstream(name) for name in reader.places}
    outcomes = product((True, False), repeat=len(branches))
    ways = {frozenset(graph.skipped(dict(zip(branches, sides, strict=True)))) for sides in outcomes}

    def always_after(node: Node, earlier: set[str]) -> bool:
        if node.id not in graph.order:
            # In a cycle, there is no telling what is skipped.
            return bool(earlier & upstream[node.id])
        return all((earlier & upstream[node.id]) - skipped for skipped in ways if node.id not in skipped)

    # A node that could not be read may be the missing one, and has its own problem already.
    unread = reader.places.keys() - {node.id for node in loop.nodes}
    asks = {node.id for node in loop.nodes if isinstance(node, AskNode)}
    people = {node.id for node in loop.nodes if _needs_person(node)}
    for node in loop.nodes:
        if isinstance(node, Webhook) and not node.unattended and not always_after(node, people | unread):
            reader.note(
                reader.places[node.id],
                f"The webhook `{node.id}` can be reached with neither a person's result nor a human gate. "
                "Put a `human` criterion before it, write a person's member id as the harvest's `responder`, "
                "or say `unattended: true` on this node.",
            )
        if isinstance(node, Gate) and _needs_person(node) and not always_after(node, asks | unread):
            reader.note(
                reader.places[node.id],
                f"The gate `{node.id}` has no thread in which to ask a person. "
                "Add an edge to it from an `agh__network_send` node.",
            )
    if not unread and len(graph.order) == len(reader.places):
        _check_repeats(reader, loop, upstream, ways)


def check_references(reader: LoopReader, loop: Loop, graph: Graph) -> None:
    """Note each template or condition that reads something that will not be there."""
    names = _Names(reader, loop, graph)
    for at in reader.input_refs:
        if at.text() not in loop.inputs:
            reader.note(at, unknown_input(at.text(), loop.inputs))
    count = 0
    for use in reader.templates:
        found = placeholders(str(use.at.value))
        if (count := count + len(found)) > MAX_TEMPLATES:
            reader.note(use.at, f"The file has over {MAX_TEMPLATES:,} templates. Shorten it.")
            break
        for written, path in dict.fromkeys(found):
            with reader.noting(use.at, written):
                if path is None:
                    shown = " ".join(written[:60].split())
                    raise Refusal(f"`{shown}` is not a template. Between `{{{{` and `}}}}`, write {_PATHS}.")
                names.shape(path, use.node)
    for use in reader.conditions:
        _check_condition(reader, names, use)


def _needs_person(node: Node) -> bool:
    if isinstance(node, Gate):
        return any(criterion.type == "human" for criterion in node.criteria)
    return isinstance(node, AskNode) and names_person(node.responder)


def _check_cycles(reader: LoopReader, graph: Graph, edges: Mapping[Edge, Yaml]) -> None:
    """Names the edge that closes each cycle, reading down the file."""
    if len(graph.order) == len(reader.places):
        return
    onward: dict[str, list[str]] = {name: [] for name in reader.places}
    for edge, at in edges.items():
        routes, pending = {edge.target: [edge.target]}, [edge.target]
        for name in pending:
            for following in onward[name]:
                if following not in routes:
                    routes[following] = [*routes[name], following]
                    pending.append(following)
        if route := routes.get(edge.source):
            cycle = " → ".join([*route, edge.target])
            reader.note(
                at, f"This edge closes a cycle: {cycle}. Remove it; to ask again, use `max_revisions`."
            )
        else:
            onward[edge.source].append(edge.target)


def _check_repeats(
    reader: LoopReader, loop: Loop, upstream: Mapping[str, set[str]], ways: set[frozenset[str]]
) -> None:
    """Note each webhook that a revision would send again, since it cannot be taken back."""
    again = {node.id: nodes_to_redo(loop, node.id) for node in loop.nodes if isinstance(node, AskNode)}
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
            reader.note(
                reader.places[hook],
                f"The webhook `{hook}` would be sent again if the gate `{gate.id}` had the result revised. "
                "Put it after the gate, or give the gate `max_revisions: 0`.",
            )


def _descend(shape: Shape, fields: list[str], title: str, hint: str = "") -> Shape:
    for depth, name in enumerate(fields, 1):
        if name not in (known := shape.fields):
            fix = suggestion(name, known) if known else f"Leave out `.{name[:60]}`."
            raise Refusal(f"{title} has no field `{'.'.join(fields[:depth])[:60]}`. {fix}{hint}")
        shape = shape.field(name)
    return shape


def _check_condition(reader: LoopReader, names: _Names, use: DeferredText) -> None:
    source, found, sound = use.at.text(), {}, 0
    read = list(references(source))
    for path, compared_to in read:
        with reader.noting(use.at, ".".join(path)):
            shape = names.shape(path, use.node)
            found[path], sound = shape.samples if shape else [], sound + 1
            if compared_to is not None and shape and shape.choices and compared_to not in shape.choices:
                choices = [str(choice) for choice in shape.choices]
                raise Refusal(
                    f"`{'.'.join(path)}` is never `{compared_to}`. {suggestion(compared_to, choices)}"
                )
    if sound == len(read):
        samples = [_sample(found, turn) for turn in range(len(_ANYTHING))]
        # With several types to choose from, the samples may miss the mix that works.
        typed = all(found.values()) and sum(len(set(map(type, values))) > 1 for values in found.values()) < 2
        with reader.noting(use.at):
            check_type(source, samples, typed=typed)


def _sample(found: dict[Path, list[Any]], turn: int) -> Scope:
    values: dict[str, Any] = {"inputs": {}, "nodes": {}}
    for path in found:
        if not any(other != path and other[: len(path)] == path for other in found):
            parent, choices = values, found[path] or _ANYTHING
            for key in path[:-1]:
                parent = parent.setdefault(key, {})
            parent[path[-1]] = choices[turn % len(choices)]
    return values
