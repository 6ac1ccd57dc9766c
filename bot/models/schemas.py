"""Loosens an answer's schema to what OpenAI's strict mode takes, which other hosted servers take too.

Options, names and a loop's fields come from people, so a well-made schema can still break a rule.
"""

from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]

_MOST_VALUES, _MOST_IN_ONE = 1000, 250
_MOST_PROPERTIES, _MOST_CHARACTERS, _DEEPEST = 5000, 120_000, 10


def object_of(fields: dict[str, Schema]) -> Schema:
    """Return an object's schema as strict mode wants it: every field required, and no others allowed."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def for_strict_mode(schema: Schema) -> Schema | None:
    """Return the schema without lengths, and without any list of values that would be refused.

    None if its very shape would be refused.
    """
    values = sum(len(node.get("enum", ())) for node, _ in _nodes(schema))
    loose = _loosened(schema, _MOST_IN_ONE if values <= _MOST_VALUES else 0)
    nodes = list(_nodes(loose))
    names = [name for node, _ in nodes for name in node.get("properties", ())]
    size = sum(map(len, names)) + sum(len(str(one)) for node, _ in nodes for one in node.get("enum", ()))
    fits = len(names) <= _MOST_PROPERTIES and size <= _MOST_CHARACTERS
    is_shallow = all(depth <= _DEEPEST for _, depth in nodes)
    return loose if fits and is_shallow and all(map(_is_literal, names)) else None


def _loosened(node: Schema, most: int) -> Schema:
    loose = {key: value for key, value in node.items() if key not in ("maxLength", "maxItems")}
    values = node.get("enum", ())
    if len(values) > most or not all(map(_is_literal, values)):
        del loose["enum"]
    if "items" in node:
        loose["items"] = _loosened(node["items"], most)
    if "properties" in node:
        loose["properties"] = {name: _loosened(field, most) for name, field in node["properties"].items()}
    return loose


def _nodes(node: Schema, depth: int = 0) -> Iterator[tuple[Schema, int]]:
    """Yield each part of a schema, with the number of objects that it is or lies in."""
    depth += "properties" in node
    yield node, depth
    for child in (*node.get("properties", {}).values(), *([node["items"]] if "items" in node else ())):
        yield from _nodes(child, depth)


def _is_literal(value: object) -> bool:
    return '"' not in str(value) and "\n" not in str(value)
