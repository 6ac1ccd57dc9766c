"""Reads a JSON object in a message, as Slack and phones leave it. Each fault is a ValueError, in words."""

import json
import math
import re
from typing import Any

MAX_BYTES = 1_000_000
MAX_DEPTH = 50

JSON_START = re.compile(r"[\s*_`]*+(?:json\s*+)?+(?=\{)", re.IGNORECASE)
_JSON_END = re.compile(r"(?:[^\S\n]|[*_`.])*+(?:\n[^{}]*+)?+")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?+|[^"“”„{}\[\]]++|.', re.DOTALL)
_QUOTE_OR_ESCAPE = re.compile(r'\\.|["“”]', re.DOTALL)
_AFTER_STRING = re.compile(r"\s*+[:,}\]]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_TOO_BIG = "it is over 1 MB"
_TOO_DEEP = f"it is more than {MAX_DEPTH} levels deep"


def load_json(text: str, start: int) -> dict[str, Any]:
    """Parse the object that opens at `start`, putting back the quotes and spaces that a keyboard changed."""
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise ValueError(_TOO_BIG)
    parts: list[str] = []
    position, depth = start, 0
    while token := _JSON_TOKEN.match(text, position):
        part, position = token[0], token.end()
        if part in ("“", "”", "„"):
            part, position = _curly_string(text, position)
        elif not part.startswith('"'):
            part = part.replace("\xa0", " ").replace("\u202f", " ")
        parts.append(part)
        depth += (part in ("{", "[")) - (part in ("}", "]"))
        if depth > MAX_DEPTH:
            raise ValueError(_TOO_DEEP)
        if depth == 0:
            break
    try:
        payload: dict[str, Any] = json.loads(
            "".join(parts), object_pairs_hook=_without_duplicates, parse_int=_integer
        )
    except json.JSONDecodeError as error:
        raise ValueError(f"it is broken at character {error.pos + 1}") from None
    if not _JSON_END.fullmatch(text, position):
        raise ValueError("there is more after its closing brace")
    return payload


def check_values(payload: dict[Any, Any]) -> None:
    size = 0
    pending: list[tuple[object, int]] = [(payload, 1)]
    while pending:
        value, depth = pending.pop()
        size += 1
        if isinstance(value, dict | list):
            if depth > MAX_DEPTH:
                raise ValueError(_TOO_DEEP)
            children = [*value, *value.values()] if isinstance(value, dict) else value
            pending += [(child, depth + 1) for child in children]
        elif isinstance(value, str) and not _SURROGATE.search(value):
            size += len(value.encode())
        elif not (
            value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
        ):
            raise ValueError("it holds a value that JSON does not allow")
        if size + len(pending) > MAX_BYTES:
            raise ValueError(_TOO_BIG)


def quoted(text: str) -> str:
    """Make typed text fit to be quoted back to its author."""
    text = " ".join(_SURROGATE.sub("", text).replace("`", "").split())
    return f"`{text[:60]}…`" if len(text) > 60 else f"`{text}`"


def _curly_string(text: str, start: int) -> tuple[str, int]:
    """Phones curl either way, so a string ends at the quote that JSON's punctuation follows."""
    nested, in_straight = 0, False
    for mark in _QUOTE_OR_ESCAPE.finditer(text, start):
        if mark[0] == "”" and nested:
            nested -= 1
        elif mark[0] == '"' and (in_straight or nested or not _AFTER_STRING.match(text, mark.end())):
            in_straight = not in_straight
        elif len(mark[0]) == 1 and _AFTER_STRING.match(text, mark.end()):
            inner = _QUOTE_OR_ESCAPE.sub(lambda m: '\\"' if m[0] == '"' else m[0], text[start : mark.start()])
            return f'"{inner}"', mark.end()
        elif mark[0] == "“":
            nested += 1
    raise ValueError("a quote is never closed")


def _integer(digits: str) -> int:
    try:
        return int(digits)
    except ValueError:
        # Python's own message is advice for a programmer.
        raise ValueError("a number has too many digits") from None


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {quoted(key)} appears twice")
        fields[key] = value
    return fields
