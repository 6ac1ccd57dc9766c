"""Checking the JSON Schema in `produces`."""

import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import best_match

from bot.loops.definition.shapes import Schema, pointed_at
from bot.text.typos import suggestion
from bot.text.yaml import MAX_DEPTH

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


def schema_problems(schema: Any) -> list[tuple[Where, str]]:
    """Each problem, with the keys that lead to it."""
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return [(("type",), "`produces` must describe an object. Write `type: object` and its `properties`.")]
    return list(dict.fromkeys([*_invalid(schema), *_unsupported(schema)]))


def _invalid(schema: Schema) -> Iterator[tuple[Where, str]]:
    formats = FormatChecker(())
    formats.checks("regex", (re.error, OverflowError, RecursionError))(_is_regex)
    for error in Draft202012Validator(Draft202012Validator.META_SCHEMA, format_checker=formats).iter_errors(
        schema
    ):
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
            target = pointed_at(reference, root)
            if target is None or id(target) not in places:
                cause = (
                    "names no schema" if reference.startswith("#") else "is not local, and none is fetched"
                )
                yield (
                    (*where, "$ref"),
                    f'This `$ref` {cause}. Put the schema under `$defs`, and write `$ref: "#/$defs/NAME"`.',
                )
            elif id(target) in above:
                yield (*where, "$ref"), "This `$ref` leads back to itself. Write the levels out."
            else:
                pending.append((target, tuple(reference.split("/")[1:]), above))
    if pending or len(above) > MAX_DEPTH:
        yield (
            (),
            f"`produces` has over {MAX_PARTS:,} parts or {MAX_DEPTH} levels with its `$ref`s. Shorten it.",
        )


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
