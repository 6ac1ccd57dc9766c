"""What each node's output holds, as JSON Schema, and what a path into one finds."""

from collections.abc import Iterator
from typing import Any, assert_never
from urllib.parse import unquote

from bot.discussion.result_schema import ResultSchema
from bot.loops.definition.loop import AskNode, Branch, Gate, Input, InputNode, Node, RunAgent, Webhook

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_COUNT = {"type": "integer"}


class Shape:
    """A place in a schema, with all that `$ref`, `allOf` and the like say about it."""

    def __init__(self, root: Schema, schemas: list[Any] | None = None) -> None:
        self._root = root
        self._parts = [part for schema in schemas or [root] for part in _parts(schema, root)]

    @property
    def fields(self) -> list[str]:
        named = (
            name for part in self._parts for key in ("properties", "required") for name in part.get(key, ())
        )
        return list(dict.fromkeys(named))

    @property
    def choices(self) -> list[Any] | None:
        """Every value that it may have, where the schema plainly lists them."""
        listing = [part for part in self._parts if "$ref" not in part]
        return listing[0].get("enum") if len(listing) == 1 else None

    @property
    def samples(self) -> list[Any]:
        """A value of each type that it may have, or none if the schema does not say."""
        by_type = {"string": ["1"], "integer": [1], "number": [1, 1.5], "boolean": [True], "null": [None]}
        by_type |= {"array": [[]], "object": [{}]}
        found: list[Any] = []
        for part in self._parts:
            kinds = part.get("type", [])
            found += part.get("enum", [])
            for kind in kinds if isinstance(kinds, list) else [kinds]:
                found += by_type[kind]  # type: ignore[arg-type]
        return found

    def field(self, name: str) -> "Shape":
        found = [part["properties"][name] for part in self._parts if name in part.get("properties", ())]
        return Shape(self._root, found or [{}])


def pointed_at(reference: str, root: Any) -> Any:
    """What a `$ref` such as `#/$defs/risk` names, or None."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    for step in unquote(reference).split("/")[1:]:
        root = root.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(root, dict) else None
    return root


def input_shape(declared: Input) -> Shape:
    return Shape({"type": "string" if declared.type == "agent" else declared.type})


def output_shape(node: Node, inputs: dict[str, Input]) -> Shape | None:
    """None for an `input` node that names no input."""
    match node:
        case InputNode():
            return input_shape(inputs[node.input_ref]) if node.input_ref in inputs else None
        case AskNode():
            return Shape(_payload(node.demand))
        case Gate():
            return Shape(_holding(approved_by=_TEXTS, revisions=_COUNT))
        case Branch():
            return Shape(_holding(result={"type": "boolean"}))
        case RunAgent():
            return Shape(_holding(text=_TEXT, tools=_TEXTS))
        case Webhook():
            return Shape(_holding(status=_COUNT))
    assert_never(node)


def _payload(demand: ResultSchema) -> Schema:
    rule, _, path = demand.rule.partition(":")
    if demand.produces is not None:
        return {"type": "object"} | demand.produces
    if rule == "json_path":
        schema: Schema = {}
        for key in reversed(path.split(".")):
            schema = _holding(**{key: schema})
        return schema
    return _holding(decision=_TEXT, rationale=_TEXT) if rule == "json" else _holding(text=_TEXT)


def _holding(**properties: Any) -> Schema:
    return {"type": "object", "properties": properties}


def _parts(schema: Any, root: Schema) -> Iterator[Schema]:
    if isinstance(schema, dict):
        yield schema
        nested = [part for key in ("allOf", "anyOf", "oneOf") for part in schema.get(key, ())]
        nested += [schema.get("then"), schema.get("else"), pointed_at(schema.get("$ref", ""), root)]
        for part in nested:
            yield from _parts(part, root)
