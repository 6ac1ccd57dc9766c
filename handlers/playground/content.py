"""The body of a message that the app sends: text, blocks, attachments and metadata."""

import json
import re
from typing import Any

from handlers.playground.blocks import checked_blocks
from handlers.playground.errors import ApiError
from handlers.playground.text import nodes
from handlers.playground.workspace import Json

# Slack has the error but publishes no number.
_METADATA_BYTES = 8000
# Slack publishes none for these either. They are the sizes at which people report being refused.
_BLOCKS_CHARACTERS, _TEXT_CHARACTERS = 13_200, 11_341


def structured(args: Json, key: str, error: str) -> Any:
    """Read an argument that is JSON in a JSON body and a string of JSON in a form."""
    value = args.get(key)
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise ApiError(error) from None


def content(args: Json, too_long: str = "msg_blocks_too_long") -> Json:
    """Validate and return the body of a message. Methods differ in their error for one that is `too_long`."""
    blocks = structured(args, "blocks", "invalid_blocks_format")
    attachments = structured(args, "attachments", "invalid_attachments")
    body: Json = {"text": str(args.get("text") or "")[:40_000]}
    if markdown := args.get("markdown_text"):
        if body["text"] or blocks:
            raise ApiError("markdown_text_conflict")
        if len(markdown) > 12_000:
            raise ApiError("msg_too_long")
        blocks = [{"type": "markdown", "text": markdown}]
    if blocks:
        body["blocks"] = checked_blocks(blocks, "message")
        if _is_too_long(body["blocks"]):
            raise ApiError(too_long)
    if attachments:
        if not isinstance(attachments, list) or not all(isinstance(one, dict) for one in attachments):
            raise ApiError("invalid_attachments")
        for attachment in attachments:
            checked_blocks(attachment.get("blocks", []), "message")
        body["attachments"] = attachments
    if not (body["text"].strip() or blocks or attachments):
        raise ApiError("no_text")
    return body


def metadata(args: Json) -> tuple[Json, Json]:
    """Return what to add to the message, and to the answer: a bad event type is only a warning."""
    given = structured(args, "metadata", "invalid_metadata_format")
    if not given:
        return {}, {}
    if not isinstance(given, dict) or not isinstance(given.get("event_payload"), dict):
        raise ApiError("invalid_metadata_format")
    if len(json.dumps(given, ensure_ascii=False).encode()) > _METADATA_BYTES:
        raise ApiError("metadata_too_large")
    for key, value in given["event_payload"].items():
        if not (_scalar(value) or all(map(_flat, value if isinstance(value, list) else [value]))):
            why = f"{key} must be a scalar, a flat object or a list of those objects"
            raise ApiError("invalid_metadata_schema", why)
    if not re.fullmatch(r"[A-Za-z0-9_-]+", str(given.get("event_type", ""))):
        warning = "invalid_metadata_format"
        return {}, {"warning": warning, "response_metadata": {"warnings": [warning]}}
    return {"metadata": given}, {}


def _is_too_long(blocks: list[Json]) -> bool:
    """Markdown blocks have a documented total of their own."""
    others = [block for block in blocks if block["type"] != "markdown"]
    text = sum(len(node["text"]) for node in nodes(others) if isinstance(node.get("text"), str))
    whole = len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")))
    return text >= _TEXT_CHARACTERS or whole >= _BLOCKS_CHARACTERS


def _scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def _flat(value: Any) -> bool:
    return isinstance(value, dict) and all(map(_scalar, value.values()))
