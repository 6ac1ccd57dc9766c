"""What the mock model says."""

import json
import re
from typing import Any

from benchmarks.peers.workload import JUDGE, PANEL, PICK_CUE, REPLY_LENGTH

_POINT = re.compile(r"Point (\d+):")
_HOW_MANY = re.compile(r"next (\d+) speakers")
# No sentence comes twice and no panelist is named, or a contestant might shorten or misread the reply.
_PROSE = (
    "the present database drops writes at the Monday peak, and the queue behind it grows each month. "
    "A move would take two engineers about six weeks, counting a rehearsal on a copy of the data. "
    "The main risk lies in the reports, which lean on behaviour that nobody has written down. "
    "Running both systems side by side for a fortnight would show any difference before customers do. "
    "Waiting costs little today, but the tables double every year and so does the work of moving them. "
    "On balance the gain is worth the effort, provided that the way back is tested first and that "
    "one person owns the plan from the first day to the last"
)


def kind_of(body: dict[str, Any], prompt: str) -> str:
    if name := _format(body).get("name"):
        return str(name)
    return "pick" if PICK_CUE in prompt else "verdict" if JUDGE in prompt else "turn"


def turns_in(prompt: str) -> int:
    """How many different replies the prompt quotes."""
    return len(set(_POINT.findall(prompt)))


def answer(body: dict[str, Any], prompt: str, kind: str, number: int) -> str:
    schema = _format(body).get("schema")
    if kind == "pick":
        return _pick(prompt, as_json=schema is not None)
    if schema is None:
        return _prose(number, REPLY_LENGTH)
    fields = schema["properties"]
    texts = [name for name, field in fields.items() if _is_text(name, field)]
    text = _prose(number, REPLY_LENGTH // max(len(texts), 1))
    return json.dumps({name: text if name in texts else _plain(field) for name, field in fields.items()})


def _format(body: dict[str, Any]) -> dict[str, Any]:
    return dict((body.get("response_format") or {}).get("json_schema") or {})


def _prose(number: int, length: int) -> str:
    return f"Point {number}: {_PROSE}"[: length - 1].rstrip(" .,") + "."


def _pick(prompt: str, *, as_json: bool) -> str:
    """Round the table for everyone, naming as many speakers as were asked for and never ending early."""
    names, spoken, asked = list(PANEL), turns_in(prompt), _HOW_MANY.search(prompt)
    speakers = [names[(spoken + step) % len(names)] for step in range(int(asked[1]) if asked else 1)]
    return json.dumps({"speakers": speakers, "done": False}) if as_json else speakers[0]


def _is_text(name: str, field: dict[str, Any]) -> bool:
    return field.get("type") == "string" and "enum" not in field and name != "ballot"


def _plain(field: dict[str, Any]) -> object:
    if "enum" in field:
        return field["enum"][0]
    return {"string": "yes", "array": [], "boolean": False}[field["type"]]
