"""Finds the JSON in a model's answer, and lists the values that it may give."""

import json
import re
from collections.abc import Sequence
from typing import Any

from bot.agents.prompt_parts import inert

# An escaped backslash is matched first, since the `u` after one begins no escape.
_QUOTED = json.JSONEncoder(ensure_ascii=False).encode
_CUT_ESCAPE = re.compile(r"(\\\\)|\\u[0-9a-fA-F]{0,3}\Z")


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
