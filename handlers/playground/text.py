"""Extract the text that a person would read in a message or a view."""

from collections.abc import Iterator
from typing import Any

from handlers.playground.workspace import Json

_SHOWN = (
    *("title", "label", "pretext", "text", "fields", "elements", "element", "accessory"),
    *("placeholder", "initial_value", "initial_option", "initial_options", "hint", "blocks", "attachments"),
    *("submit", "close"),
)


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def visible(message_or_view: Json) -> str:
    """Return a line for each piece of text. Markup and tokens such as `<@U0ALEX>` stay as they were sent."""
    blocks = message_or_view.get("blocks") or []
    typed = all(block["type"] == "rich_text" for block in blocks) and message_or_view.get("text")
    # Beside blocks, `text` is only the notification.
    hidden = "blocks" if typed else "text"
    return "\n".join(_lines({key: value for key, value in message_or_view.items() if key != hidden}))


def nodes(tree: Any) -> Iterator[Json]:
    """Yield every object in a piece of JSON, outermost first."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from nodes(child)


def _lines(node: Any) -> Iterator[str]:
    if isinstance(node, str) and node:
        yield unescape(node)
    elif isinstance(node, list):
        for child in node:
            yield from _lines(child)
    elif isinstance(node, dict):
        if node.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
            yield "".join(_inline(element) for element in node["elements"])
        elif node.get("type") == "table":
            yield from (" | ".join(_lines(row)) for row in node["rows"])
        elif node.get("type") in ("checkboxes", "radio_buttons"):
            yield from _lines(node["options"])
        else:
            yield from _lines([node.get(key) for key in _SHOWN])


def _inline(element: Json) -> str:
    if "user_id" in element:
        return f"<@{element['user_id']}>"
    if "channel_id" in element:
        return f"<#{element['channel_id']}>"
    return str(element.get("text") or element.get("url") or "")
