"""Builds the JSON Schema that a model is asked to fill, and finds the JSON in its answer."""

import json
import re
from collections.abc import Sequence
from typing import Any

from bot.agents.prompt_parts import inert

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
TEXTS: Schema = {"type": "array", "items": TEXT}

# An escaped backslash is matched first, since the `u` after one begins no escape.
_QUOTED = json.JSONEncoder(ensure_ascii=False).encode
_CUT_ESCAPE = re.compile(r"(\\\\)|\\u[0-9a-fA-F]{0,3}\Z")


def record(fields: dict[str, Schema]) -> Schema:
    """Return an object's schema.

    Strict mode wants every field required and no others allowed. Models fill them in this order.
    """
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def text_of(width: int) -> Schema:
    """Return a string's schema. Only the built-in model is sent lengths, and is held to them."""
    return {"type": "string", "maxLength": width}


def list_of(item: Schema, most: int) -> Schema:
    return {"type": "array", "items": item, "maxItems": most}


def one_of(values: Sequence[str]) -> Schema:
    return {"type": "string", "enum": list(values)}


def listed(values: Sequence[str]) -> str:
    """The values as an instruction names them."""
    return inert(", ".join(map(_QUOTED, values)))


def json_object(text: str) -> dict[str, Any] | None:
    """The one whole JSON object in the text, fenced or not. Nothing is mended, and two are none."""
    start = text.find("{")
    if start < 0:
        return None
    try:
        found, end = json.JSONDecoder(strict=False, object_pairs_hook=_unambiguous).raw_decode(text, start)
    except (ValueError, RecursionError):
        return None
    return None if "{" in text[end:] else dict(found)


def string_field(text: str, name: str) -> tuple[str, bool] | None:
    """A string out of JSON that does not load, and whether it runs to its proper end."""
    found = re.search(
        rf'"{name}"\s*+:\s*+"((?:[^"\\]|\\.)*+)("\s*+(?:,\s*+(?:"|\Z)|\}}|\Z))?', text, re.DOTALL
    )
    if found is None:
        return None
    inner = _CUT_ESCAPE.sub(r"\1", found[1])
    try:
        return json.loads(f'"{inner}"', strict=False), found[2] is not None
    except ValueError:
        return None


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a key appears twice")
    return fields
