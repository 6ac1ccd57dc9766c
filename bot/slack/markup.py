"""Reads Slack's markup, and writes text that pings nobody and breaks no block."""

import re
from collections.abc import Mapping
from typing import Any

from bot.discussion.verdicts.results import MARKER

_TOKEN = re.compile(r"<([^<>]++)>")
_USER = re.compile(r"<@([A-Z0-9_]++)(?:\|[^<>]*+)?+>")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+:(?://)?+")
_UNSENDABLE = re.compile(r"[\x00\ud800-\udfff]")
_BROADCAST = re.compile(r"@(?=(?:here|channel|everyone)(?![a-z0-9]))", re.IGNORECASE)

_FENCE = re.compile(r"(```(?:[^`]|`(?!``))*+```)")
_LANGUAGE = re.compile(r"\A```[a-z][a-z0-9+#-]{0,11}+\n(?!```)")
_HEADING = re.compile(r"^ {0,3}+#{1,6}+ ++([^\n]++)", re.MULTILINE)
_BULLET = re.compile(r"^([ \t]*+)[-*+] ++", re.MULTILINE)
# Each inline pattern matches code first, in order to leave it alone.
_LINK = re.compile(r"`[^`\n]++`|!?+\[([^\[\]\n]*+)\]\(((?:https?://|mailto:|www\.)[^\s()]*+)")
_TOUCHING = re.compile(r"[^\W_]|[\u3001-\u303f\uff00-\uffef]")
_EMPHASIS = re.compile(r"`[^`\n]++`|(\*{2,3}+|~~)(?!\s)((?:[^*~\n]|~(?!~))++)(?<!\s)\1")


def mentioned(text: str) -> list[str]:
    """List the ids of the users that still-encoded text mentions, each once."""
    return list(dict.fromkeys(_USER.findall(text)))


def decode(text: str, names: Mapping[str, str], *, keep_mentions: bool = False) -> str:
    """Return the text that the author saw. `names` maps ids of users, channels and groups to names."""
    pieces = _TOKEN.split(text)
    return _sendable(
        "".join(
            _token(piece, names, keep_mentions) if index % 2 else _unescaped(piece)
            for index, piece in enumerate(pieces)
        )
    )


def message_text(message: Mapping[str, Any]) -> str:
    """Return all that a message says, still encoded. Previews and tables are sources, and left out."""
    text = _string(message, "text")
    blocks = _children(message, "blocks")
    attachments = _children(message, "attachments")
    from_bot = bool(message.get("bot_id")) or message.get("subtype") == "bot_message"
    if not text.strip():
        text = _blocks(blocks)
    elif from_bot and any(block.get("type") != "rich_text" for block in blocks):
        text = _fuller(text, _blocks(blocks))
    parts = [text]
    for attachment in attachments:
        if attachment.get("is_share"):
            parts.append(_forwarded(attachment))
        elif from_bot and not any(
            attachment.get(key) for key in ("from_url", "original_url", "is_app_unfurl")
        ):
            parts.append(_attachment(attachment))
    return _sendable("\n\n".join(part for part in parts if part.strip()))


def given_links(text: str) -> list[str]:
    """List the web addresses in still-encoded text, but for those in a block of code."""
    found = []
    for token in _TOKEN.findall(_FENCE.sub(" ", text)):
        target, _, label = _unescaped(token).partition("|")
        # Slack makes a link of any word like `setup.py`.
        is_word = "/" not in label and target.removesuffix("/").endswith(f"://{label}")
        if target.lower().startswith(("http://", "https://")) and not is_word:
            found.append(_sendable(target))
    return list(dict.fromkeys(found))


def pasted_tables(message: Mapping[str, Any]) -> list[list[list[str]]]:
    """Return the tables in a message, as rows of still-encoded cells."""
    own = [one for one in _children(message, "attachments") if one.get("is_share") or not one.get("from_url")]
    holders = [message, *own, *(original for one in own for original in _originals(one))]
    blocks = [block for holder in holders for block in (holder, *_children(holder, "blocks"))]
    tables = (block.get("rows") for block in blocks if block.get("type") in ("table", "data_table"))
    return [
        [[_cell(cell) for cell in row] for row in rows if isinstance(row, list)] for rows in tables if rows
    ]


def preview_text(message: Mapping[str, Any], url: str) -> str:
    """Return the preview that a message has for one of its links, still encoded."""
    for one in _children(message, "attachments"):
        # Slack may show the preview of a message only to those who can read it.
        addresses = (_unescaped(_string(one, key)) for key in ("original_url", "from_url", "app_unfurl_url"))
        if url in addresses and not one.get("is_msg_unfurl"):
            return _attachment(one)
    return ""


def escape(text: str) -> str:
    """Escape text so that mrkdwn shows it as it is."""
    # Slack turns a bare @here into a ping unless something invisible breaks it.
    return _BROADCAST.sub("@\u200b", _entities(_sendable(text)))


def mrkdwn(text: str, limit: int = 3000) -> str:
    """Convert a model's Markdown to at most `limit` characters of mrkdwn. No link hides its target."""
    pieces = _FENCE.split(_sendable(text).replace("\r\n", "\n"))
    converted = (_LANGUAGE.sub("```\n", p) if index % 2 else _converted(p) for index, p in enumerate(pieces))
    return _fitted(escape("".join(converted).strip()), limit)


def clip(text: str, limit: int) -> str:
    """Cut plain text to at most `limit` characters, at a word."""
    text = _sendable(text)
    if len(text) <= limit:
        return text
    return _head(text, limit - 1) + "…" if limit > 0 else ""


def fallback(text: str) -> str:
    """Return a message's `text`, for notifications. Slack's limit on it may count bytes."""
    escaped = escape(text)
    data = escaped.encode()
    if len(data) <= 3000:
        return escaped
    room = len(data[: 3000 - len("…".encode())].decode(errors="ignore"))
    return _fitted(escaped, min(room + 1, len(escaped) - 1))


def line(text: str, limit: int) -> str:
    """Escape text as one line of at most `limit` characters."""
    return _fitted(escape(" ".join(_sendable(text).split())), limit)


def _sendable(text: str) -> str:
    return _UNSENDABLE.sub(lambda found: "" if found[0] == "\0" else "\ufffd", text)


def _entities(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _token(token: str, names: Mapping[str, str], keep_mentions: bool) -> str:
    target, _, label = _unescaped(token).partition("|")
    if target.startswith(("@", "!subteam^")):
        key = target.removeprefix("@").removeprefix("!subteam^")
        return f"<{target}>" if keep_mentions else "@" + (names.get(key) or label or key).removeprefix("@")
    if target.startswith("#"):
        return "#" + (names.get(target[1:]) or label or target[1:]).removeprefix("#")
    if target in ("!here", "!channel", "!everyone"):
        return "@" + target[1:]
    if target.startswith("!"):
        return label or target.removeprefix("!").removeprefix("date^").partition("^")[0]
    scheme = _SCHEME.match(target)
    if scheme is None:
        return f"<{_unescaped(token)}>"
    address = target[scheme.end() :]
    if not label:
        return address if scheme[0] == "mailto:" else target
    if label in (target, address, address.removesuffix("/")) or scheme[0] == "tel:":
        return label
    return f"{label} ({target})"


def _string(item: Mapping[str, Any], key: str) -> str:
    value = item.get(key)
    return value if isinstance(value, str) else ""


def _children(item: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    value = item.get(key)
    return [child for child in (value if isinstance(value, list) else [value]) if isinstance(child, Mapping)]


def _fuller(text: str, shown: str) -> str:
    """A bot's `text` is usually a summary of its blocks, but some put what machines should read there."""
    for_machines = MARKER.match(text) or text.lstrip("` \n").startswith("{")
    if for_machines and not MARKER.match(shown):
        return text
    return shown if shown and shown not in text else text


def _blocks(blocks: list[Mapping[str, Any]]) -> str:
    return "\n".join(text for block in blocks for text in _block(block) if text.strip())


def _block(block: Mapping[str, Any]) -> list[str]:
    match block.get("type"):
        case "rich_text":
            return [_rich(element).rstrip("\n") for element in _children(block, "elements")]
        case "markdown":
            return [_string(block, "text")]
        case "section" | "header" | "context":
            return [
                _string(item, "text") if item.get("type") == "mrkdwn" else _entities(_string(item, "text"))
                for key in ("text", "fields", "elements")
                for item in _children(block, key)
            ]
    return []


def _cell(cell: object) -> str:
    if not isinstance(cell, Mapping):
        return ""
    if cell.get("type") == "rich_text":
        return " ".join(_block(cell))
    return _entities(str(cell.get("text") or cell.get("value", "")))


def _rich(element: Mapping[str, Any]) -> str:
    inner = [_rich(child) for child in _children(element, "elements")]
    text = _entities(_string(element, "text"))
    match element.get("type"):
        case "rich_text_list":
            ordered = element.get("style") == "ordered"
            return "\n".join(f"{n}. {item}" if ordered else f"• {item}" for n, item in enumerate(inner, 1))
        case "rich_text_quote":
            return _quoted("".join(inner))
        case "rich_text_preformatted":
            return f"```{''.join(inner)}```"
        case "link":
            return f"<{_entities(_string(element, 'url'))}{'|' if text else ''}{text}>"
        case "user":
            return f"<@{_string(element, 'user_id')}>"
        case "usergroup":
            return f"<!subteam^{_string(element, 'usergroup_id')}>"
        case "channel":
            return f"<#{_string(element, 'channel_id')}>"
        case "broadcast":
            return f"<!{_string(element, 'range')}>"
        case "emoji":
            return f":{_string(element, 'name')}:"
        case "date":
            return _entities(_string(element, "fallback"))
    # A result that was struck out must not read as one that stands.
    struck = any(style.get("strike") for style in _children(element, "style"))
    return f"~{text}~" if struck else text + "".join(inner)


def _quoted(text: str) -> str:
    return "\n".join(f"&gt; {row}" for row in text.splitlines())


def _attachment(attachment: Mapping[str, Any]) -> str:
    rows = [_string(attachment, key) for key in ("pretext", "title", "text")]
    rows += [f"{_string(f, 'title')}: {_string(f, 'value')}" for f in _children(attachment, "fields")]
    rows.append(_blocks(_children(attachment, "blocks")))
    return "\n".join(filter(None, rows))


def _originals(attachment: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [m for entry in _children(attachment, "message_blocks") for m in _children(entry, "message")]


def _forwarded(attachment: Mapping[str, Any]) -> str:
    originals = _originals(attachment)
    text = _attachment(attachment) or _blocks([b for m in originals for b in _children(m, "blocks")])
    author = _entities(_string(attachment, "author_name") or _string(attachment, "author_subname"))
    label = f"Forwarded message from {author}:" if author else "Forwarded message:"
    return f"{label}\n{_quoted(text)}" if text else ""


def _converted(text: str) -> str:
    text = _BULLET.sub(r"\1• ", text)
    text = _HEADING.sub(lambda found: f"*{found[1].replace('**', '').strip()}*", text)
    text = _LINK.sub(lambda found: found[0] if found[2] is None else f"{found[1]} ({found[2]}", text)
    return _EMPHASIS.sub(_emphasis, text)


def _emphasis(found: re.Match[str]) -> str:
    if found[1] is None:
        return found[0]
    # Slack shows the marks themselves where they touch a letter, as they do in a script with no spaces.
    if _TOUCHING.search(
        found.string[max(found.start() - 1, 0) : found.start()] + found.string[found.end() : found.end() + 1]
    ):
        return found[2]
    mark = {"**": "*", "***": "*_", "~~": "~"}[found[1]]
    return f"{mark}{found[2]}{mark[::-1]}"


def _head(text: str, room: int) -> str:
    """Up to `room` characters, ending at a word unless that loses half: not every script has spaces."""
    space = max(text.rfind(" ", 0, room + 1), text.rfind("\n", 0, room + 1))
    return text[: space if space > room // 2 else room].rstrip()


def _fitted(escaped: str, limit: int) -> str:
    if len(escaped) <= limit:
        return escaped
    if limit <= 0:
        return ""
    head = _head(escaped, limit - 1)
    if head.rfind("&") > head.rfind(";"):
        head = head[: head.rfind("&")]
    # "@hereford" must not be cut down to "@here".
    if _BROADCAST.search(head):
        head = head[:-1]
    return head + "…"
