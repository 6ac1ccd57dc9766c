"""The workspace as one person may see it, in the shape that the page draws."""

import functools
import json
import re

from handlers.playground.slack import Slack
from handlers.playground.timeline import without
from handlers.playground.workspace import BOT_ID, BOT_USER_ID, Channel, Json


def snapshot(slack: Slack, user: str) -> Json:
    workspace, manifest = slack.workspace, slack.manifest
    dm = workspace.dm(user)
    channels = [_channel(slack, user, room) for room in workspace.channels.values() if room.visible_to(user)]
    shown = {"channels": channels, "modal": slack.views.modal(user), "home": slack.views.homes.get(user)}
    names = set(re.findall(r"(?=:([a-z0-9_+-]{1,60}):)", json.dumps(shown)))
    names |= {one["name"] for room in channels for m in room["messages"] for one in m.get("reactions", [])}
    return shown | {
        "me": user,
        "bot": {"user": BOT_USER_ID, "id": BOT_ID, "name": manifest.name, "dm": dm.id},
        "connected": bool(slack.delivery.request_url) or slack.delivery.sockets.connected.is_set(),
        "users": {one.id: {"name": one.name, "admin": one.admin} for one in workspace.users.values()},
        "groups": {group.id: group.handle for group in workspace.groups.values()},
        "commands": {name: manifest.hints.get(name, "") for name in manifest.commands}
        | {"/invite": f"@{manifest.name} adds the app to this channel"},
        "shortcuts": manifest.shortcuts,
        "emoji": {name: glyph for name in sorted(names) if (glyph := _glyph(name))},
    }


def _channel(slack: Slack, user: str, room: Channel) -> Json:
    whispers = [one for one in slack.timeline.ephemerals.get(user, {}).values() if one["channel"] == room.id]
    messages = sorted([*room.messages.values(), *whispers], key=lambda message: float(message["ts"]))
    others = [slack.workspace.users[one].name for one in room.members if one != user] if room.direct else []
    return {
        "id": room.id,
        "name": room.name or ", ".join(others) or "You",
        "direct": room.direct,
        "private": room.kind == "group",
        "archived": room.archived,
        "members": room.members,
        "messages": [without(message, "metadata", "root") for message in messages],
        "statuses": {ts: line for ts in room.messages if (line := slack.timeline.status(room.id, ts))},
    }


@functools.lru_cache(maxsize=4096)
def _glyph(name: str) -> str | None:
    # Its table is slow to load, and only the page needs it.
    import emoji

    for spelling in (name, name.replace("-", "_"), name.removesuffix("_face")):
        if (glyph := emoji.emojize(f":{spelling}:", language="alias")) != f":{spelling}:":
            return glyph
    return None
