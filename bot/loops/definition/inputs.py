"""Converts a run's inputs from what was typed or sent to the declared types."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from bot.errors import Refusal
from bot.loops.definition.loop import InputSpec, InputType, Value
from bot.loops.definition.people import Personas, persona_id
from bot.text.masking import mask
from bot.text.typos import suggestion

MAX_TEXT = 100_000

BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# CEL's integers have 64 bits.
_INTEGER = re.compile(r"[+-]?+[0-9]{1,18}+")
_NUMBER = re.compile(r"[+-]?+(?:[0-9]++(?:\.[0-9]++)?+|\.[0-9]++)(?:[eE][+-]?+[0-9]++)?+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WANTED = {
    "string": "text",
    "agent": "a persona's name",
    "integer": "a whole number, such as `3`",
    "number": "a number, such as `2.5`",
    "boolean": "`true` or `false`",
}


def split_pairs(pairs: Iterable[str]) -> dict[str, str]:
    """Split `k=v` pairs. A JSON string loses its quotes; all else stays as typed until its type is known."""
    given: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        name = name.strip()
        if not (name and equals):
            raise Refusal(f"`{mask(pair)[:60]}` is not an input. Write it like `--input channel=launch`.")
        if name in given:
            raise Refusal(f"The input `{name[:60]}` is given twice. Keep one.")
        if value.lstrip().startswith('"'):
            with suppress(ValueError):
                value = json.loads(value)
        given[name] = value
    return given


def resolve_inputs(
    declared: Mapping[str, InputSpec], given: Mapping[str, object], personas: Personas
) -> dict[str, Value]:
    """Return typed values with the defaults filled in, or refuse with a line for each problem.

    A null or blank value counts as not given. An optional input without a default is then left out.
    """
    problems = [unknown_input(name, declared) for name in given if name not in declared]
    values: dict[str, Value] = {}
    for name, wanted in declared.items():
        value = given.get(name)
        if value is None or (isinstance(value, str) and not value.strip()):
            value = wanted.default
        if value is not None:
            try:
                values[name] = coerce(name, wanted.type, value, personas)
            except Refusal as refusal:
                problems.append(str(refusal))
        elif wanted.required:
            problems.append(f"The input `{name}` is missing. Give it {_WANTED[wanted.type]}: `{name}=…`.")
    if problems:
        raise Refusal("\n".join(problems))
    return values


def unknown_input(name: str, declared: Mapping[str, InputSpec]) -> str:
    fix = suggestion(name, declared) if declared else "The loop declares none under `inputs`."
    return f"There is no input `{name[:60]}`. {fix}"


def coerce(name: str, kind: InputType, value: object, personas: Personas) -> Value:
    """Convert one value to an input's type, or refuse."""
    if isinstance(value, str) and len(value) > MAX_TEXT:
        raise Refusal(f"The input `{name}` is over {MAX_TEXT:,} characters. Shorten it.")
    if isinstance(value, float) and kind == "string":
        # A message's ts has lost its trailing zeros by now.
        raise Refusal(f"The input `{name}` takes text, not a number. Put quotes around the value.")
    if isinstance(value, str | int | float):
        text = _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else json.dumps(value)
        word = text.strip().lower()
        match kind:
            case "string":
                return text
            case "agent":
                return persona_id(text, personas)
            case "boolean" if word in BOOLEANS:
                return BOOLEANS[word]
            case "integer" | "number" if _INTEGER.fullmatch(word):
                return int(word)
            case "integer" if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
                return int(value)
            case "number" if _NUMBER.fullmatch(word) and math.isfinite(float(word)):
                return float(word)
    shown = f"`{mask(str(value))[:60]}`" if isinstance(value, str | int | float) else "a list or an object"
    raise Refusal(f"The input `{name}` cannot be {shown}. Give it {_WANTED[kind]}.")
