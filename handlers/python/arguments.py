"""Python's values as flags, so that one parser checks every way in."""

import json
from collections.abc import Mapping
from typing import Any

from bot.discussion.patterns import FUNCTION
from bot.discussion.spec import Spec
from bot.errors import Refusal
from bot.text.flags import join_list
from bot.tools.functions import Function
from handlers.python.session import Session


def as_flags(pattern: str | Function | None, values: Mapping[str, Any]) -> dict[str, str]:
    """Turn keyword arguments into flags. A pattern function is checked as `manual`, which has its rules."""
    given = {**values, "pattern": "manual" if callable(pattern) else pattern, "context_variables": None}
    return {name.replace("_", "-"): _text(value) for name, value in given.items() if value is not None}


def add_python_rules(
    spec: Spec, session: Session, pattern: str | Function | None, values: Mapping[str, Any], **rules: Any
) -> Spec:
    """Add to a spec what no flag can say: context variables and a pattern function."""
    try:
        rules["variables"] = json.loads(
            json.dumps(dict(values.get("context_variables") or {}), allow_nan=False)
        )
    except (TypeError, ValueError) as error:
        raise Refusal(f"`context_variables` are stored, so they must be JSON values ({error}).") from None
    if callable(pattern):
        spec, rules["function"] = spec.model_copy(update={"pattern": FUNCTION}), session.name_of(pattern)
    return spec.model_copy(update={"rules": spec.rules.model_copy(update=rules)})


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        if not all(value.values()):
            raise Refusal("In `transitions`, each speaker needs at least one who may follow.")
        value = [f"{_text(speaker)}:{_text(target)}" for speaker in value for target in value[speaker]]
    if isinstance(value, list | tuple):
        return join_list(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(getattr(value, "name", value))
