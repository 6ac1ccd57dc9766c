"""Checks a result against the rule and JSON Schema that a loop sets for it."""

import json
from typing import Annotated, Any

from bot.discussion.stored import Holds, Kept, Stored
from bot.errors import Refusal
from bot.text.masking import mask

_RULES = "`any`, `json`, `non_empty`, `contains:TEXT` or `json_path:a.b`"


class ResultSchema(Stored):
    """The shape that a loop demands of a result."""

    rule: Kept = "any"
    """As `check_rule` returns it."""
    produces: Annotated[dict[str, Any], Holds.KEPT] | None = None
    """A JSON Schema, draft 2020-12."""

    @property
    def options(self) -> tuple[str, ...]:
        """The decisions that `produces` lists under `properties.decision.enum`, if it does."""
        decision = (self.produces or {}).get("properties", {}).get("decision")
        listed = decision.get("enum", ()) if isinstance(decision, dict) else ()
        return tuple(option for option in listed if isinstance(option, str))


def check_rule(text: str) -> str:
    name, colon, argument = text.partition(":")
    name, argument = name.strip().lower().replace("-", "_"), argument.strip()
    match name:
        case "any" | "json" | "non_empty" if not colon:
            return name
        case "contains" if not argument:
            raise Refusal("`contains:` names no text. Write it like `contains:approved`.")
        case "json_path" if not all(key and key == key.strip() for key in argument.split(".")):
            raise Refusal("`json_path:` needs keys with dots between them. Write it like `json_path:a.b`.")
        case "contains" | "json_path":
            return f"{name}:{argument}"
    raise Refusal(f"`{text[:60]}` is not a content rule. Use {_RULES}.")


def unmet(demand: ResultSchema, payload: object, text: str) -> str | None:
    """Why this is no result, in words for its author, or None if it is one.

    `text` is what follows the `RESULT:` marker. `payload` is None if the message carries none.
    """
    return _broken_rule(demand.rule, payload, text) or _broken_shape(demand.produces, payload)


def _broken_rule(rule: str, payload: object, text: str) -> str | None:
    name, _, argument = rule.partition(":")
    match name:
        case "json" if not isinstance(payload, dict):
            return 'The result must be a JSON object. Write it like `RESULT: {"decision": "…"}`.'
        case "non_empty" if not text.strip() and _is_blank(payload):
            return "The result is empty. Write your answer after `RESULT:`."
        case "contains" if argument not in text and (payload is None or argument not in _json(payload)):
            return f"The result must contain `{argument}`, in just those letters. Add it, and send it again."
        case "json_path" if not _has_path(payload, argument.split(".")):
            example: object = "…"
            for key in reversed(argument.split(".")):
                example = {key: example}
            return f"The result must have `{argument}`. Write it like `RESULT: {_json(example)}`."
    return None


def _is_blank(payload: object) -> bool:
    # A bare `RESULT:` arrives as a payload of blank text.
    if isinstance(payload, dict) and list(payload) == ["text"] and isinstance(payload["text"], str):
        return not payload["text"].strip()
    return payload is None


def _has_path(value: object, keys: list[str]) -> bool:
    for key in keys:
        if not isinstance(value, dict) or key not in value:
            return False
        value = value[key]
    return True


def _broken_shape(schema: dict[str, Any] | None, payload: object) -> str | None:
    if schema is None:
        return None
    # Slow to load, and only loops need it.
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # With an empty registry, a `$ref` to a URL or a file is never fetched.
    validator = Draft202012Validator(schema, registry=Registry())
    try:
        error = best_match(validator.iter_errors(payload))
    except (Unresolvable, RecursionError):
        return "The result cannot be checked, because a `$ref` in `produces` is broken. Tell the operator."
    except OverflowError:
        return "The result holds a number that is too large to check. Correct it, and send it again."
    if error is None:
        return None
    path = ".".join(map(str, error.absolute_path))
    subject = _shown(path) if path else "The result"
    rule: Any = error.validator_value
    found: Any = error.instance
    match error.validator:
        case "required":
            cause = f"lacks {', '.join(_shown(name) for name in rule if name not in found)}"
        case "enum":
            cause = f"must be one of {', '.join(map(_shown, rule[:20]))}, not {_shown(found)}"
        case "type":
            kinds = rule if isinstance(rule, list) else [rule]
            cause = f"must be of type {' or '.join(kinds)}, not {_shown(_json(found))}"
        case _:
            cause = f"does not fit: {_shown(error.message, 200)}"
    return f"{subject} {cause}. Correct it, and send it again."


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _shown(value: object, most: int = 60) -> str:
    text = " ".join(mask(value if isinstance(value, str) else _json(value)).replace("`", "").split())
    return f"`{text[:most]}…`" if len(text) > most else f"`{text}`"
