"""Encode typed text as Slack's client does."""

import html
import re
from collections.abc import Iterator

from handlers.playground.text import unescape
from handlers.playground.workspace import FakeWorkspace, Json

_URL = r"https?://[^\s<>|`]*[^\s<>|`.,;:!?)\]'\"*_~”’}]"
_EMAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_INLINE = re.compile(r"<([^<>]+)>|`([^`\n]+)`|(?<!\w)([*_~])(?=\S)")
_STYLES = {"*": "bold", "_": "italic", "~": "strike"}
_CLOSERS = {mark: re.compile(rf"(?<=\S)(\{mark})(?!\w)|\n|\Z") for mark in _STYLES}
_DEEPEST = 6


def encode(typed: str, workspace: FakeWorkspace, *, labels: bool = False) -> str:
    """Escape text and link its names. With `labels`, as in commands, `<@U0ALEX>` is `<@U0ALEX|alex>`."""
    tokens = {f"@{word}": f"<!{word}>" for word in ("here", "channel", "everyone")}
    for group in workspace.groups.values():
        tokens[f"@{group.handle}"] = f"<!subteam^{group.id}|@{group.handle}>"
    for user in workspace.users.values():
        tokens[f"@{user.name.lower()}"] = f"<@{user.id}|{user.handle}>" if labels else f"<@{user.id}>"
    for channel in workspace.channels.values():
        if not channel.direct:
            label = channel.name if channel.kind == "channel" else ""
            tokens[f"#{channel.name}"] = f"<#{channel.id}|{label}>" if labels else f"<#{channel.id}>"
    names = "|".join(re.escape(name) for name in sorted(tokens, key=len, reverse=True))

    def token(match: re.Match[str]) -> str:
        found = html.escape(match[0], quote=False)
        if match["url"]:
            return f"<{found}>"
        if match["email"]:
            return f"<mailto:{found}|{found}>"
        return tokens.get(match[0].lower(), found)

    pattern = rf"(?P<url>{_URL})|(?P<email>{_EMAIL})|(?<!\w)(?:{names})(?![\w-])|[&<>]"
    return re.sub(pattern, token, typed, flags=re.IGNORECASE)


def rich_text(text: str, block_id: str) -> Json:
    """Build the block that accompanies a person's encoded `text`."""
    parts: list[Json] = []
    for index, chunk in enumerate(re.split(r"```(.+?)```", text, flags=re.DOTALL)):
        if index % 2:
            code = re.sub(r"<(?:[^<>|]*\|)?([^<>]*)>", r"\1", chunk.strip("\n"))
            parts.append({"type": "rich_text_preformatted", "elements": [_run(code)]})
            continue
        for run in re.split(r"((?:^&gt;.*\n?)+|(?:^• .*\n?)+)", chunk, flags=re.MULTILINE):
            if run := run.strip("\n"):
                parts.append(_paragraph(run))
    return {"type": "rich_text", "block_id": block_id, "elements": parts}


def _paragraph(text: str) -> Json:
    if text.startswith("&gt;"):
        return {"type": "rich_text_quote", "elements": _inline(re.sub(r"(?m)^&gt; ?", "", text))}
    if text.startswith("• "):
        items = [{"type": "rich_text_section", "elements": _inline(line[2:])} for line in text.split("\n")]
        return {"type": "rich_text_list", "style": "bullet", "elements": items}
    return {"type": "rich_text_section", "elements": _inline(text)}


def _inline(text: str, *styles: str) -> list[Json]:
    elements: list[Json] = []
    position = 0
    for match, end in _spans(text, may_nest=len(styles) < _DEEPEST):
        if match.start() > position:
            elements.append(_run(text[position : match.start()], *styles))
        if match[1]:
            elements.append(_token(match[1]))
        elif match[2]:
            elements.append(_run(match[2], *styles, "code"))
        else:
            elements += _inline(text[match.end() : end - 1], *styles, _STYLES[match[3]])
        position = end
    return [*elements, _run(text[position:], *styles)] if text[position:] else elements


def _spans(text: str, *, may_nest: bool) -> Iterator[tuple[re.Match[str], int]]:
    """Each token, piece of code and opening mark that is closed, with where it ends."""
    # A mark that finds no closer on its line spares the later ones the same search.
    unclosed_until = dict.fromkeys(_STYLES, 0)
    position = 0
    while match := _INLINE.search(text, position):
        position, mark = match.end(), match[3]
        if not mark:
            yield match, position
        elif may_nest and position >= unclosed_until[mark]:
            closer = _CLOSERS[mark].search(text, position + 1)
            assert closer
            if closer[1]:
                position = closer.end()
                yield match, position
            else:
                unclosed_until[mark] = closer.start()


def _run(text: str, *styles: str) -> Json:
    run: Json = {"type": "text", "text": unescape(text)}
    return run | {"style": dict.fromkeys(styles, True)} if styles else run


def _token(body: str) -> Json:
    target, _, label = body.partition("|")
    if target.startswith("@"):
        return {"type": "user", "user_id": target[1:]}
    if target.startswith("#"):
        return {"type": "channel", "channel_id": target[1:]}
    if target.startswith("!subteam^"):
        return {"type": "usergroup", "usergroup_id": target.partition("^")[2]}
    if target.startswith("!"):
        return {"type": "broadcast", "range": target[1:]}
    return {"type": "link", "url": unescape(target)} | ({"text": unescape(label)} if label else {})
