"""Work out whom a message would notify in real Slack."""

import re
from typing import NamedTuple

from handlers.playground.text import nodes
from handlers.playground.workspace import FakeWorkspace, Json

_TOKEN = re.compile(r"<(?:@([UW]\w+)|!(here|channel|everyone)|!subteam\^(\w+))(?:\|[^<>]*)?>")
_BARE = re.compile(r"(?<![\w/])@([\w-]+)")
_RICH_TARGETS = {"user": "user_id", "usergroup": "usergroup_id", "broadcast": "range"}


class Ping(NamedTuple):
    """A notification that a message would cause."""

    channel: str
    ts: str
    target: str
    """A user's or a group's id, or `here`, `channel` or `everyone`."""


def targets(message: Json, workspace: FakeWorkspace, *, link_names: bool = False) -> list[str]:
    """List the users, groups and broadcasts that a message mentions."""
    names = {word: word for word in ("here", "channel", "everyone")}
    names |= {group.handle: group.id for group in workspace.groups.values()}
    found: list[str] = []

    def scan(text: str, *, bare: bool) -> None:
        found.extend("".join(groups) for groups in _TOKEN.findall(text))
        if bare:
            words = _BARE.findall(_TOKEN.sub("", text).lower())
            found.extend(names[name] for word in words if (name := word.strip("_-")) in names)

    scan(message.get("text", ""), bare=link_names)
    for attachment in message.get("attachments", []):
        scan(f"{attachment.get('pretext', '')} {attachment.get('text', '')}", bare=link_names)
    for node in nodes([message.get("blocks"), message.get("attachments")]):
        kind = node.get("type")
        if kind in ("mrkdwn", "markdown"):
            scan(node["text"], bare=kind == "markdown" or not node.get("verbatim"))
        elif kind in _RICH_TARGETS:
            found.append(node.get(_RICH_TARGETS[kind], ""))
    return list(dict.fromkeys(found))
