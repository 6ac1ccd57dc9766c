"""Renders templates such as `{{ .inputs.x }}`, which hold paths and nothing else."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bot.errors import Refusal

MAX_RENDERED = 1_000_000

Path = tuple[str, ...]
Scope = Mapping[str, Any]

_PATH = re.compile(r"\s*+((?:\.[\w-]++)++)\s*+")


class Placeholder(NamedTuple):
    """One `{{ … }}` in a template."""

    written: str
    path: Path | None
    """None if what is in the braces is no path, or they are never closed."""


def scope(inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Scope:
    """Build what templates and conditions read. `outputs` is by node id, without the skipped nodes."""
    return {"inputs": dict(inputs), "nodes": {name: {"output": value} for name, value in outputs.items()}}


def placeholders(template: str) -> list[Placeholder]:
    return [part for part in _parts(template) if isinstance(part, Placeholder)]


def whole_path(template: str) -> Path | None:
    """Return the path, if the text is one placeholder and nothing more."""
    parts = [part for part in _parts(template) if part != ""]
    return parts[0].path if len(parts) == 1 and isinstance(parts[0], Placeholder) else None


def render(template: str, values: Scope) -> str:
    """Fill in a template. Text stays, other values become JSON, and null or absent becomes nothing."""
    pieces, size = [], 0
    for part in _parts(template):
        value = part if isinstance(part, str) else _lookup(part.path, values) if part.path else part.written
        pieces.append(_text(value))
        size = _checked(size + len(pieces[-1]))
    return "".join(pieces)


def render_json(template: Any, values: Scope) -> Any:
    """Fill in each string of a JSON value. One that is a lone placeholder keeps its value's type."""
    size = 0

    def filled(part: Any) -> Any:
        nonlocal size
        if isinstance(part, dict):
            return {key: filled(item) for key, item in part.items()}
        if isinstance(part, list):
            return [filled(item) for item in part]
        if isinstance(part, str):
            path = whole_path(part)
            part = _lookup(path, values) if path else render(part, values)
            size = _checked(size + len(_text(part)))
        return part

    return filled(template)


def _parts(template: str) -> Iterator[str | Placeholder]:
    position = 0
    while (start := template.find("{{", position)) >= 0:
        yield template[position:start]
        end = template.find("}}", start + 2)
        if end < 0:
            yield Placeholder(template[start:], None)
            return
        found, position = _PATH.fullmatch(template, start + 2, end), end + 2
        yield Placeholder(template[start:position], tuple(found[1][1:].split(".")) if found else None)
    yield template[position:]


def _lookup(path: Path, values: Any) -> Any:
    for key in path:
        values = values.get(key) if isinstance(values, Mapping) else None
    return values


def _text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _checked(size: int) -> int:
    if size > MAX_RENDERED:
        raise Refusal("A template grows to over 1 MB with its values. Use fewer or shorter ones.")
    return size
