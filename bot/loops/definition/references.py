"""Checking that what templates and conditions read will be there."""

from typing import Any

from bot.errors import Refusal
from bot.loops.definition.conditions import check_type, references
from bot.loops.definition.graph import Graph
from bot.loops.definition.inputs import unknown_input
from bot.loops.definition.loop import AskNode, Loop
from bot.loops.definition.reader import DeferredText, LoopReader
from bot.loops.definition.shapes import Shape, input_shape, output_shape
from bot.loops.definition.templates import Path, Scope, slots
from bot.text.typos import suggestion

MAX_TEMPLATES = 1000

_ANYTHING = (True, "1", 1, 1.5, [1], {"a": 1})
_PATHS = "`.inputs.NAME` or `.nodes.ID.output.FIELD`"


def check_references(draft: LoopReader, loop: Loop, graph: Graph) -> None:
    names = _Names(draft, loop, graph)
    for at in draft.input_refs:
        if at.text() not in loop.inputs:
            draft.note(at, unknown_input(at.text(), loop.inputs))
    count = 0
    for use in draft.templates:
        found = slots(str(use.at.value))
        if (count := count + len(found)) > MAX_TEMPLATES:
            draft.note(use.at, f"The file has over {MAX_TEMPLATES:,} templates. Shorten it.")
            break
        for written, path in dict.fromkeys(found):
            with draft.noting(use.at, written):
                if path is None:
                    shown = " ".join(written[:60].split())
                    raise Refusal(f"`{shown}` is not a template. Between `{{{{` and `}}}}`, write {_PATHS}.")
                names.shape(path, use.node)
    for use in draft.conditions:
        _check_condition(draft, names, use)


class _Names:
    def __init__(self, draft: LoopReader, loop: Loop, graph: Graph) -> None:
        self._inputs = loop.inputs
        self._asks = {node.id for node in loop.nodes if isinstance(node, AskNode)}
        self._upstream = {name: graph.upstream(name) for name in draft.places}
        self._outputs = {
            node.id: output_shape(node, loop.inputs) for node in loop.nodes if node.id not in draft.unshaped
        }

    def shape(self, path: Path, reader: str | None) -> Shape | None:
        """What the path finds, if that is known."""
        match path:
            case ("inputs", name, *fields):
                if name not in self._inputs:
                    raise Refusal(unknown_input(name, self._inputs))
                return _descend(input_shape(self._inputs[name]), fields, f"The input `{name}`")
            case ("nodes", *_) if reader is None:
                raise Refusal("This is settled when a run starts, before any node. Use `.inputs.NAME` here.")
            case ("nodes", name, *rest):
                if name not in self._upstream:
                    raise Refusal(f"There is no node `{name[:60]}`. {suggestion(name, self._upstream)}")
                if name == reader:
                    raise Refusal(f"`{name}` cannot read its own output. Name a node that is upstream of it.")
                if reader in self._upstream and name not in self._upstream[reader]:
                    raise Refusal(
                        f"`{name}` is not upstream of `{reader}`, so its output may not be there yet. "
                        f"Add the edge `{{ from: {name}, to: {reader} }}`, or name an earlier node."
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


def _descend(shape: Shape, fields: list[str], title: str, hint: str = "") -> Shape:
    for depth, name in enumerate(fields, 1):
        if name not in (known := shape.fields):
            fix = suggestion(name, known) if known else f"Leave out `.{name[:60]}`."
            raise Refusal(f"{title} has no field `{'.'.join(fields[:depth])[:60]}`. {fix}{hint}")
        shape = shape.field(name)
    return shape


def _check_condition(draft: LoopReader, names: _Names, use: DeferredText) -> None:
    source, found, sound = use.at.text(), {}, 0
    read = list(references(source))
    for path, compared_to in read:
        with draft.noting(use.at, ".".join(path)):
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
        with draft.noting(use.at):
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
