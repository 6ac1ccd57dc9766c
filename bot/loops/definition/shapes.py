"""Describes each node's output as JSON Schema, and checks the schema in `produces`."""

import re
from collections.abc import Iterator
from typing import Any, assert_never
from urllib.parse import unquote

from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import best_match

from bot.discussion.verdicts.result_schema import ResultSchema
from bot.loops.definition.loop import AskNode, Branch, Gate, InputNode, InputSpec, Node, RunAgent, Webhook
from bot.text.typos import suggestion
from bot.text.yaml import MAX_DEPTH

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_COUNT = {"type": "integer"}

MAX_PARTS = 1000
"""With each `$ref` expanded."""

Where = tuple[str | int, ...]

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_ONE = (
    *("items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else"),
    *("unevaluatedItems", "unevaluatedProperties"),
)
_LISTED = ("allOf", "anyOf", "oneOf", "prefixItems")
_NAMED = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_NOTES = ("title", "description", "default", "examples", "$comment", "$schema")
_KEYWORDS = sorted(
    {*Draft202012Validator.VALIDATORS, *_ONE, *_NAMED, *_NOTES, "minContains", "maxContains"}
    - {"$dynamicRef"}
)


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


def input_shape(declared: InputSpec) -> Shape:
    return Shape({"type": "string" if declared.type == "agent" else declared.type})


def output_shape(node: Node, inputs: dict[str, InputSpec]) -> Shape | None:
    """Return the shape of a node's output, or None for an `input` node that names no input."""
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


def schema_problems(schema: Any) -> list[tuple[Where, str]]:
    """List the problems of a `produces` schema, each with the keys that lead to it."""
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return [(("type",), "`produces` must describe an object. Write `type: object` and its `properties`.")]
    return list(dict.fromkeys([*_invalid(schema), *_unsupported(schema)]))


def _resolve_ref(reference: str, root: Any) -> Any:
    """Return what a `$ref` such as `#/$defs/risk` names, or None."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    for step in unquote(reference).split("/")[1:]:
        root = root.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(root, dict) else None
    return root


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
        nested += [schema.get("then"), schema.get("else"), _resolve_ref(schema.get("$ref", ""), root)]
        for part in nested:
            yield from _parts(part, root)


def _invalid(schema: Schema) -> Iterator[tuple[Where, str]]:
    formats = FormatChecker(())
    formats.checks("regex", (re.error, OverflowError, RecursionError))(_is_regex)
    validator = Draft202012Validator(Draft202012Validator.META_SCHEMA, format_checker=formats)
    for error in validator.iter_errors(schema):
        where = tuple(error.absolute_path)
        name = ".".join(map(str, ("produces", *where)))
        cause = best_match([error]).message[:200]
        yield where, f"`{name[:100]}` is not valid JSON Schema: {cause}. Correct it to fit draft 2020-12."


def _is_regex(value: object) -> bool:
    return not isinstance(value, str) or bool(re.compile(value))


def _unsupported(root: Schema) -> Iterator[tuple[Where, str]]:
    """JSON Schema ignores a keyword that it does not know, so `requierd` would demand nothing."""
    pending: list[tuple[Any, Where, tuple[int, ...]]] = [(root, (), ())]
    # A target that is not itself in a schema's place would escape the check against the meta-schema.
    places = {id(schema) for schema in _descendants(root)}
    for _ in range(MAX_PARTS):
        if not pending:
            return
        schema, where, above = pending.pop()
        if not isinstance(schema, dict):
            continue
        if len(above) > MAX_DEPTH:
            break
        above += (id(schema),)
        pending += [(child, (*where, *steps), above) for steps, child in _children(schema)]
        for key in schema:
            if key not in _KEYWORDS:
                yield (*where, key), f"`{key[:60]}` is not a supported keyword. {suggestion(key, _KEYWORDS)}"
        if str(schema.get("$schema", _DRAFT)).rstrip("#") != _DRAFT:
            yield (*where, "$schema"), "Only JSON Schema draft 2020-12 is supported. Remove `$schema`."
        if isinstance(reference := schema.get("$ref"), str):
            target = _resolve_ref(reference, root)
            if target is None or id(target) not in places:
                why = "names no schema" if reference.startswith("#") else "is not local, and none is fetched"
                fix = 'Put the schema under `$defs`, and write `$ref: "#/$defs/NAME"`.'
                yield (*where, "$ref"), f"This `$ref` {why}. {fix}"
            elif id(target) in above:
                yield (*where, "$ref"), "This `$ref` leads back to itself. Write the levels out."
            else:
                pending.append((target, tuple(reference.split("/")[1:]), above))
    if pending or len(above) > MAX_DEPTH:
        limits = f"{MAX_PARTS:,} parts or {MAX_DEPTH} levels"
        yield (), f"`produces` has over {limits} with its `$ref`s. Shorten it."


def _children(schema: Schema) -> Iterator[tuple[Where, Any]]:
    for key, value in schema.items():
        if key in _ONE:
            yield (key,), value
        elif key in _LISTED and isinstance(value, list):
            yield from (((key, index), item) for index, item in enumerate(value))
        elif key in _NAMED and isinstance(value, dict):
            yield from (((key, name), item) for name, item in value.items())


def _descendants(schema: Any) -> Iterator[Any]:
    yield schema
    for _, child in _children(schema) if isinstance(schema, dict) else ():
        yield from _descendants(child)
