"""Builds the parts of a form. An input's block id names its field."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from bot.slack.render.blocks import MAX_LABEL, MAX_TEXT, Block, plain

MAX_CHOICES = 100


def modal(callback: str, title: str, submit: str, blocks: list[Block], **about: Any) -> Block:
    """Build a form. `about` comes back with the submission."""
    return {
        "type": "modal",
        "callback_id": callback,
        "title": plain(title, 24),
        "submit": plain(submit, 24),
        "close": plain("Cancel"),
        "private_metadata": json.dumps(about),
        "blocks": blocks,
    }


def field(name: str, label: str, element: Block, *, hint: str = "", optional: bool = True) -> Block:
    if len(element.get("initial_value", "")) >= MAX_TEXT:
        hint = f"This field is full: any text past {MAX_TEXT:,} characters was left out. {hint}".strip()
    block = {"type": "input", "block_id": name, "label": plain(label, 300), "optional": optional}
    return block | {"element": element | {"action_id": name}} | ({"hint": plain(hint, 300)} if hint else {})


def other_flags(flags: Mapping[str, str]) -> list[Block]:
    """Build the field `flags`, if any were typed that have no field of their own."""
    typed = " ".join(f"--{name} {value}" for name, value in flags.items())
    return [field("flags", "Other flags", text(typed))] if flags else []


def text(initial: str = "", example: str = "", *, lines: bool = False) -> Block:
    placeholder = example and plain(example, 150)
    return _element(
        "plain_text_input", multiline=lines, initial_value=initial[:MAX_TEXT], placeholder=placeholder
    )


def choice(labels: Mapping[str, str], initial: str | None = None) -> Block:
    """Build a menu from labels by value."""
    options = _options(labels, [initial] if initial else [])
    return _element("static_select", options=[*options.values()], initial_option=options.get(initial or ""))


def choices(labels: Mapping[str, str], initial: Sequence[str]) -> Block:
    options = _options(labels, initial)
    chosen = [options[value] for value in initial if value in options]
    return _element("multi_static_select", options=[*options.values()], initial_options=chosen)


def person(initial: str | None = None) -> Block:
    return _element("users_select", initial_user=initial, placeholder=plain("Pick a person"))


def people(initial: Sequence[str] = ()) -> Block:
    return _element("multi_users_select", initial_users=list(initial), placeholder=plain("Pick people"))


def channel() -> Block:
    return _element(
        "conversations_select", filter={"include": ["public", "private"]}, placeholder=plain("Pick a channel")
    )


def day(initial: str | None = None) -> Block:
    return _element("datepicker", initial_date=initial)


def _element(kind: str, **fields: Any) -> Block:
    """Slack refuses an empty initial value."""
    return {"type": kind} | {name: value for name, value in fields.items() if value}


def _options(labels: Mapping[str, str], needed: Sequence[str]) -> dict[str, Block]:
    kept = set(sorted(labels, key=lambda value: value not in needed)[:MAX_CHOICES])
    return {
        value: {"text": plain(labels[value], MAX_LABEL), "value": value} for value in labels if value in kept
    }
