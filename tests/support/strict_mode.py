"""The schemas that OpenAI takes with `strict: true`.

The rules are those of "Supported schemas" in its guide to structured outputs. The one about string literals
is known from its error messages.
"""

from jsonschema import Draft202012Validator

_ANYWHERE = {"type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs"}
_NUMBER = {"multipleOf", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
_KEYWORDS = {
    "object": {"properties", "required", "additionalProperties"},
    "array": {"items", "minItems", "maxItems"},
    "string": {"pattern", "format"},
    "number": _NUMBER,
    "integer": _NUMBER,
    "boolean": set(),
    "null": set(),
}
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_META = Draft202012Validator(Draft202012Validator.META_SCHEMA)


def violation(schema):
    """Return the first rule that `schema` breaks, or None."""
    if error := next(_META.iter_errors(schema), None):
        return error.message
    return next(_violations(schema), None)


def _violations(schema):
    if schema.get("type") != "object" or "anyOf" in schema:
        yield "the root must be an object"
    nodes = list(_nodes(schema, (), 0))
    for node, path, depth in nodes:
        yield from (f"In context={path}, {fault}" for fault in _faults(node, depth))
    names = [name for node, _, _ in nodes for name in node.get("properties", ())]
    values = [value for node, _, _ in nodes for value in node.get("enum", ())]
    others = [word for node, _, _ in nodes for word in (*node.get("$defs", ()), node.get("const", ""))]
    if len(names) > 5000:
        yield "there are more than 5000 properties"
    if len(values) > 1000:
        yield "there are more than 1000 enum values"
    if sum(len(str(word)) for word in (*names, *values, *others)) > 120_000:
        yield "names and values have more than 120000 characters"


def _nodes(node, path, depth):
    depth += "object" in _types(node)
    yield node, path, depth
    for keyword in ("properties", "$defs"):
        for name, child in node.get(keyword, {}).items():
            yield from _nodes(child, (*path, keyword, name), depth)
    for index, child in enumerate(node.get("anyOf", ())):
        yield from _nodes(child, (*path, "anyOf", index), depth)
    if "items" in node:
        yield from _nodes(node["items"], (*path, "items"), depth)


def _types(node):
    types = node.get("type", [])
    return [types] if isinstance(types, str) else types


def _faults(node, depth):
    types, values = _types(node), node.get("enum", [])
    if not (types or "anyOf" in node or "$ref" in node):
        yield "the schema must have a 'type' key"
    for keyword in sorted(node.keys() - _ANYWHERE.union(*(_KEYWORDS[name] for name in types))):
        yield f"'{keyword}' is not permitted"
    if "object" in types and node.get("additionalProperties") is not False:
        yield "'additionalProperties' must be false"
    if "object" in types and set(node.get("required", ())) != set(node.get("properties", ())):
        yield "'required' must list every key of 'properties', and no other"
    if "array" in types and "items" not in node:
        yield "an array must have 'items'"
    if node.get("format", "date") not in _FORMATS:
        yield f"'{node['format']}' is not a valid format"
    if depth > 10:
        yield "objects are nested more than 10 deep"
    if "enum" in node and not values:
        yield "an enum must have a value"
    if len(values) > 250 and sum(len(str(value)) for value in values) > 15_000:
        yield "an enum of over 250 values has more than 15000 characters"
    for literal in (*values, node.get("const"), *node.get("properties", ())):
        if isinstance(literal, str) and ('"' in literal or "\n" in literal):
            yield f"{literal!r} has a character that is not allowed in string literals"
