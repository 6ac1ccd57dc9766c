"""Block Kit's rules. A fault names its place with a JSON pointer, as Slack's messages do."""

import json
import re
import secrets
from collections.abc import Collection
from typing import Any, Literal, NoReturn

from handlers.playground.errors import ApiError
from handlers.playground.text import nodes
from handlers.playground.workspace import Json

Surface = Literal["message", "modal", "home"]

_MENUS = {
    f"{multi}{source}_select" for multi in ("", "multi_") for source in ("users", "conversations", "channels")
}
_OPTION_COUNTS = {
    "static_select": 100,
    "multi_static_select": 100,
    "checkboxes": 10,
    "radio_buttons": 10,
    "overflow": 5,
}
_FIELDS = {"plain_text_input", "number_input", "email_text_input", "url_text_input"}
_CHOOSERS = {*_MENUS, *_OPTION_COUNTS, "datepicker", "timepicker"}
INTERACTIVE = {*_CHOOSERS, *_FIELDS, "button"}
_IN_ACTIONS = {"button", *(kind for kind in _CHOOSERS if not kind.startswith("multi_"))}
_BLOCK_KEYS = {
    "section": {"text", "fields", "accessory", "expand"},
    "header": {"text", "level"},
    "divider": set(),
    "context": {"elements"},
    "actions": {"elements"},
    "markdown": {"text"},
    "rich_text": {"elements"},
    "data_visualization": {"title", "chart"},
    "table": {"rows", "column_settings"},
    "image": {"image_url", "alt_text", "title"},
    "input": {"label", "element", "hint", "optional", "dispatch_action"},
}
_IN_MESSAGES = {"markdown", "data_visualization", "table"}
_FORMATS = {"initial_date": r"\d{4}-\d\d-\d\d", "initial_time": r"([01]\d|2[0-3]):[0-5]\d"}
_OWN_BLOCK = re.compile(r"^(?:#{1,6} .*|-{3,}|(?:\|.*\n?)+)$", re.MULTILINE)


def checked_blocks(blocks: Any, surface: Surface) -> list[Json]:
    """Validate blocks, and return them with the ids that Slack makes up. Raises `invalid_blocks`."""
    most = 50 if surface == "message" else 100
    for index, block in enumerate(_items(blocks, "/blocks", 0, most)):
        _block(block, f"/blocks/{index}", surface)
    _unique([block.get("block_id") for block in blocks], "block_id", "/blocks")
    if sum(block["type"] == "table" for block in blocks) > 1:
        _fault("only_one_table_allowed", "/blocks")
    markdown = [block["text"] for block in blocks if block["type"] == "markdown"]
    if sum(map(len, markdown)) > 12_000:
        _fault("markdown blocks must total at most 12000 characters", "/blocks")
    if len(blocks) - len(markdown) + sum(map(_expansion, markdown)) > most:
        _fault(f"no more than {most} items allowed once markdown is expanded", "/blocks")
    for block in blocks:
        if block["type"] == "markdown" or "block_id" not in block:
            block["block_id"] = secrets.token_hex(3)
        for node in nodes(block):
            if node.get("type") in INTERACTIVE:
                node.setdefault("action_id", secrets.token_hex(3))
    return list(blocks)


def checked_view(view: Any, surface: Surface) -> Json:
    """Validate a modal or a Home tab in the same way. Raises `invalid_arguments`."""
    try:
        _typed(view, "/view", {surface})
        blocks = checked_blocks(view.get("blocks"), surface)
        for key, most in (("private_metadata", 3000), ("callback_id", 255), ("external_id", 255)):
            _string(view.get(key, ""), f"/view/{key}", most, least=0)
        if surface == "modal":
            _text(view.get("title"), "/view/title", 24, plain=True)
            _labels(view, "/view", submit=24, close=24)
            if not view.get("submit") and any(block["type"] == "input" for block in blocks):
                _fault("must define `submit` when there are input blocks", "/view")
    except ApiError as error:
        raise ApiError("invalid_arguments", *error.messages) from None
    if len(json.dumps(view, ensure_ascii=False).encode()) > 250_000:
        raise ApiError("view_too_large")
    return {**view, "blocks": blocks}


def _expansion(markdown: str) -> int:
    """Slack makes a block of each heading, rule and table, and of each stretch of prose between them."""
    prose = _OWN_BLOCK.split(re.sub(r"```.*?```", "code", markdown, flags=re.DOTALL))
    return len(prose) - 1 + sum(1 for stretch in prose if stretch.strip())


def _block(block: Any, at: str, surface: Surface) -> None:
    kind = _typed(block, at, _BLOCK_KEYS.keys() - (set() if surface == "message" else _IN_MESSAGES))
    _only(block, at, {"block_id", *_BLOCK_KEYS[kind]})
    _string(block.get("block_id", "-"), f"{at}/block_id", 255)
    match kind:
        case "section":
            if "text" in block or "fields" not in block:
                _text(block.get("text"), f"{at}/text", 3000)
            if "fields" in block:
                for index, field in enumerate(_items(block["fields"], f"{at}/fields", 1, 10)):
                    _text(field, f"{at}/fields/{index}", 2000)
            if "accessory" in block:
                _element(block["accessory"], f"{at}/accessory", {*_CHOOSERS, "button", "image"})
        case "header":
            _text(block.get("text"), f"{at}/text", 150, plain=True)
        case "context":
            for index, element in enumerate(_items(block.get("elements"), f"{at}/elements", 1, 10)):
                _element(element, f"{at}/elements/{index}", {"image", "mrkdwn", "plain_text"})
        case "actions":
            for index, element in enumerate(_items(block.get("elements"), f"{at}/elements", 1, 25)):
                _element(element, f"{at}/elements/{index}", _IN_ACTIONS)
            _unique([element.get("action_id") for element in block["elements"]], "action_id", at)
        case "markdown":
            _string(block.get("text"), f"{at}/text", 12_000)
        case "rich_text":
            _rich_text(block, at)
        case "table":
            _table(block, at)
        case "image":
            _element(block, at, {"image"})
        case "data_visualization":
            _string(block.get("title"), f"{at}/title", 50)
            _bar_chart(block.get("chart"), f"{at}/chart")
        case "input":
            _text(block.get("label"), f"{at}/label", 2000, plain=True)
            _labels(block, at, hint=2000)
            _element(block.get("element"), f"{at}/element", (_CHOOSERS | _FIELDS) - {"overflow"})


def _table(block: Json, at: str) -> None:
    for index, row in enumerate(_items(block.get("rows"), f"{at}/rows", 1, 100)):
        for cell in _items(row, here := f"{at}/rows/{index}", 1, 20):
            if _typed(cell, here, {"raw_text", "rich_text"}) == "raw_text":
                _string(cell.get("text"), f"{here}/text", 10_000)
    for setting in _items(block.get("column_settings", []), f"{at}/column_settings", 0, 20):
        _only(_object(setting, at), f"{at}/column_settings", {"align", "is_wrapped"})
    if sum(len(node.get("text", "")) for node in nodes(block)) > 10_000:
        _fault("a table must hold at most 10000 characters", at)


def _bar_chart(chart: Any, at: str) -> None:
    _typed(chart, at, {"bar"})
    axis = _object(chart.get("axis_config"), f"{at}/axis_config")
    labels = _items(axis.get("categories"), f"{at}/axis_config/categories", 1, 20)
    series = [_object(one, f"{at}/series") for one in _items(chart.get("series"), f"{at}/series", 1, 12)]
    for names in (labels, [one.get("name") for one in series]):
        _unique(names, "name", at)
        for name in names:
            _string(name, at, 20)
    for index, one in enumerate(series):
        points = _items(one.get("data"), here := f"{at}/series/{index}/data", len(labels), len(labels))
        if {_object(point, here).get("label") for point in points} != set(labels):
            _fault("must have one point for each category", here)


def _rich_text(block: Json, at: str) -> None:
    kinds = {f"rich_text_{kind}" for kind in ("section", "list", "quote", "preformatted")}
    for index, part in enumerate(_items(block.get("elements"), f"{at}/elements", 1, 1000)):
        _typed(part, f"{at}/elements/{index}", kinds)
        _items(part.get("elements"), f"{at}/elements/{index}/elements", 0, 1000)
    for node in nodes(block):
        if node.get("type") == "text":
            _string(node.get("text"), f"{at}/elements", 40_000)


def _element(element: Any, at: str, allowed: Collection[str]) -> None:
    kind = _typed(element, at, allowed)
    if kind in ("mrkdwn", "plain_text"):
        _text(element, at, 3000)
        return
    _string(element.get("action_id", "-"), f"{at}/action_id", 255)
    _labels(element, at, placeholder=150)
    if kind == "image":
        _string(element.get("image_url"), f"{at}/image_url", 3000)
        _string(element.get("alt_text"), f"{at}/alt_text", 2000)
    elif kind == "button":
        _only(element, at, {"text", "action_id", "value", "url", "style", "confirm", "accessibility_label"})
        _text(element.get("text"), f"{at}/text", 75, plain=True)
        _string(element.get("value", "-"), f"{at}/value", 2000)
        _string(element.get("url", "-"), f"{at}/url", 3000)
        if element.get("style", "primary") not in ("primary", "danger"):
            _fault("must be a valid enum value", f"{at}/style")
    elif kind in _OPTION_COUNTS:
        _options(element, at)
    elif kind in _FIELDS:
        _string(element.get("initial_value", ""), f"{at}/initial_value", 3000, least=0)
        if element.get("max_length", 1) not in range(1, 3001):
            _fault("must be from 1 to 3000", f"{at}/max_length")
        if kind == "number_input" and "is_decimal_allowed" not in element:
            _fault("missing required field: is_decimal_allowed", at)
    for key, shape in _FORMATS.items():
        if key in element and not re.fullmatch(shape, str(element[key])):
            _fault("input must match regex pattern", f"{at}/{key}")
    if "confirm" in element:
        dialog = _object(element["confirm"], f"{at}/confirm")
        _text(dialog.get("text"), f"{at}/confirm/text", 300)
        _labels(dialog, f"{at}/confirm", title=100, confirm=30, deny=30)


def options_of(element: Json) -> list[Json]:
    groups = element.get("option_groups") or [element]
    return [option for group in groups for option in group.get("options", [])]


def _options(element: Json, at: str) -> None:
    kind = element["type"]
    for group in _items(element.get("option_groups", [element]), f"{at}/option_groups", 1, 100):
        listed = _items(_object(group, at).get("options"), f"{at}/options", 1, _OPTION_COUNTS[kind])
        for index, option in enumerate(listed):
            here = f"{at}/options/{index}"
            plain = kind not in ("checkboxes", "radio_buttons")
            _text(_object(option, here).get("text"), f"{here}/text", 75, plain=plain)
            _string(option.get("value"), f"{here}/value", 75)
            if "description" in option:
                _text(option["description"], f"{here}/description", 75, plain=plain)
    options = options_of(element)
    _unique([option["value"] for option in options], "value", f"{at}/options")
    initial = [element["initial_option"]] if "initial_option" in element else []
    if "initial_options" in element:
        initial = _items(element["initial_options"], f"{at}/initial_options", 1, 100)
    if any(option not in options for option in initial):
        _fault("an initial option must exactly match one of the options", at)


def _labels(owner: Json, at: str, **limits: int) -> None:
    for key, most in limits.items():
        if key in owner:
            _text(owner[key], f"{at}/{key}", most, plain=True)


def _text(text: Any, at: str, most: int, *, plain: bool = False) -> None:
    kind = _typed(text, at, {"plain_text"} if plain else {"plain_text", "mrkdwn"})
    _only(text, at, {"text", "verbatim" if kind == "mrkdwn" else "emoji"})
    _string(text.get("text"), f"{at}/text", most)


def _object(value: Any, at: str) -> Json:
    if not isinstance(value, dict):
        _fault("must provide an object", at)
    return value


def _typed(value: Any, at: str, allowed: Collection[str]) -> str:
    kind = str(_object(value, at).get("type"))
    if kind not in allowed:
        _fault(f"unsupported type: {kind}", f"{at}/type")
    return kind


def _only(value: Json, at: str, keys: set[str]) -> None:
    if extra := value.keys() - keys - {"type"}:
        _fault(f"invalid additional property: {min(extra)}", at)


def _string(value: Any, at: str, most: int, least: int = 1) -> None:
    if not isinstance(value, str):
        _fault("must provide a string", at)
    if len(value) < least:
        _fault("must be more than 0 characters", at)
    if len(value) > most:
        _fault(f"must be less than {most + 1} characters", at)


def _items(value: Any, at: str, least: int, most: int) -> list[Any]:
    if not isinstance(value, list):
        _fault("must provide an array", at)
    if len(value) < least:
        _fault(f"must provide at least {least} items", at)
    if len(value) > most:
        _fault(f"no more than {most} items allowed", at)
    return value


def _unique(values: list[str | None], name: str, at: str) -> None:
    for value in values:
        if value is not None and values.count(value) > 1:
            _fault(f'`{name}` "{value}" already exists', at)


def _fault(problem: str, at: str) -> NoReturn:
    raise ApiError("invalid_blocks", f"[ERROR] {problem} [json-pointer:{at}]")
