"""Interactive elements: finding one, and the state that Slack reports for what a person put in it."""

import re
from collections.abc import Iterator
from typing import Any

from handlers.playground.blocks import INTERACTIVE, options_of
from handlers.playground.errors import Impossible
from handlers.playground.text import nodes, unescape
from handlers.playground.workspace import Json

# For each type, the word after `initial_` and `selected_`. A plural holds a list.
_NOUNS = {
    "static_select": "option",
    "radio_buttons": "option",
    "overflow": "option",
    "multi_static_select": "options",
    "checkboxes": "options",
    "users_select": "user",
    "multi_users_select": "users",
    "conversations_select": "conversation",
    "multi_conversations_select": "conversations",
    "channels_select": "channel",
    "multi_channels_select": "channels",
    "datepicker": "date",
    "timepicker": "time",
}


def elements(blocks: list[Json]) -> Iterator[tuple[Json, Json]]:
    for block in blocks:
        for node in nodes(block):
            if node.get("type") in INTERACTIVE:
                yield block, node


def action(blocks: list[Json], name: str, value: Any, block_id: str | None) -> Json:
    """Build the entry of `actions` for using the element that has this label or action_id."""
    offered = [
        (block, element) for block, element in elements(blocks) if block_id in (None, block["block_id"])
    ]
    for block, element in offered:
        if name not in (element["action_id"], _label(element)):
            continue
        ids = {"action_id": element["action_id"], "block_id": block["block_id"]}
        if element["type"] != "button":
            return (
                ids | _state(element, value) | {key: element[key] for key in element.keys() & {"placeholder"}}
            )
        if value is None or value == element.get("value"):
            return ids | {key: element[key] for key in ("type", "text", "value", "style") if key in element}
    names = ", ".join(f"{_label(element)!r} ({element['action_id']})" for _, element in offered)
    raise Impossible(f"There is no {name!r} to press. There is: {names or 'nothing'}.")


def state(blocks: list[Json], given: Json) -> Json:
    """Build a view's `state` from the values given by block_id, and the initial values of the rest."""
    stateful = [pair for pair in elements(blocks) if pair[1]["type"] not in ("button", "overflow")]
    known = [block["block_id"] for block, _ in stateful]
    if unknown := given.keys() - known:
        raise Impossible(f"The form has no {min(unknown)!r}. It has: {', '.join(known)}.")
    values: Json = {}
    for block, element in stateful:
        value = given.get(block["block_id"], element.get(f"initial_{_NOUNS.get(element['type'], 'value')}"))
        values.setdefault(block["block_id"], {})[element["action_id"]] = _state(element, value)
    return {"values": values}


def client_errors(blocks: list[Json], values: Json) -> dict[str, str]:
    """Return the errors that Slack's client shows by itself, before the app gets the submission."""
    found = {}
    for block in blocks:
        if block["type"] == "input":
            element = block["element"]
            entry = values[block["block_id"]][element["action_id"]]
            if value := entry[_key(element)]:
                if problem := _out_of_bounds(element, value):
                    found[block["block_id"]] = problem
            elif not block.get("optional"):
                found[block["block_id"]] = "Please complete this required field."
    return found


def _out_of_bounds(element: Json, value: Any) -> str | None:
    if element["type"] == "number_input":
        decimal = element["is_decimal_allowed"]
        if not re.fullmatch(r"-?\d+(\.\d+)?" if decimal else r"-?\d+", value):
            return "Enter a number." if decimal else "Enter a whole number."
        if float(value) < float(element.get("min_value", "-inf")):
            return f"Enter {element['min_value']} or more."
        if float(value) > float(element.get("max_value", "inf")):
            return f"Enter {element['max_value']} or less."
    elif element["type"] == "plain_text_input":
        least, most = element.get("min_length", 1), element.get("max_length", 3000)
        if not least <= len(value) <= most:
            return f"Enter {least} to {most} characters."
    elif isinstance(value, list) and len(value) > element.get("max_selected_items", len(value)):
        return f"Choose at most {element['max_selected_items']}."
    return None


def _key(element: Json) -> str:
    noun = _NOUNS.get(element["type"])
    return f"selected_{noun}" if noun else "value"


def _state(element: Json, value: Any) -> Json:
    noun = _NOUNS.get(element["type"], "value")
    given = [] if value in (None, "") else value if isinstance(value, list | tuple) else [value]
    chosen = [_option(element, one) if noun.startswith("option") else str(one) for one in given]
    held = chosen if noun.endswith("s") else next(iter(chosen), None)
    return {"type": element["type"], _key(element): held}


def _option(element: Json, wanted: Any) -> Json:
    options = options_of(element)
    by_name = {_label(option): option for option in options} | {option["value"]: option for option in options}
    name = wanted["value"] if isinstance(wanted, dict) else str(wanted)
    if name not in by_name:
        raise Impossible(f"{name!r} is not among the options: {', '.join(by_name)}.")
    return by_name[name]


def _label(element: Json) -> str:
    return unescape((element.get("text") or element.get("placeholder") or {}).get("text", ""))
