"""Every method that the playground knows, with its scope, token and rate limit."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from handlers.playground.api import chat, conversations, directory, files, surfaces
from handlers.playground.api.request import ApiRequest
from handlers.playground.workspace import Json


@dataclass(frozen=True)
class Rate:
    """One of Slack's rate limits."""

    per_minute: int
    burst: int
    per_channel: bool = False


# Tier 1 would allow a single connection, but Slack tolerates an app that reconnects or restarts.
CONNECTING = Rate(1, 30)
TIER_2 = Rate(20, 4)
TIER_3 = Rate(50, 10)
TIER_4 = Rate(100, 20)
GENEROUS = Rate(600, 120)
POSTING = Rate(60, 4, per_channel=True)
STATUS = Rate(60, 12, per_channel=True)


class Buckets:
    """Token buckets that enforce the rate limits on the injected clock."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._levels: dict[tuple[str, str], tuple[float, float]] = {}

    def take(self, method: str, rate: Rate, channel: str) -> int:
        """Spend one call and return 0, or return the whole seconds to wait."""
        key, now = (method, channel if rate.per_channel else ""), self._now()
        tokens, then = self._levels.get(key, (rate.burst, now))
        tokens = min(rate.burst, tokens + max(0, now - then) * rate.per_minute / 60)
        # The slack absorbs rounding, so that a client that waits exactly as long as it must is let in.
        if tokens < 1 - 1e-4:
            return math.ceil((1 - 1e-4 - tokens) * 60 / rate.per_minute)
        self._levels[key] = (tokens - 1, now)
        return 0


@dataclass(frozen=True)
class Method:
    """A Web API method, and what a caller needs for it."""

    run: Callable[[ApiRequest], Json | Awaitable[Json]]
    rate: Rate
    scope: str | None = None
    """None also where the scope depends on the kind of conversation, and the method checks it."""
    token: Literal["bot", "app"] | None = "bot"


async def _open_connection(request: ApiRequest) -> Json:
    ticket = await request.slack.delivery.sockets.ticket()
    return {"url": f"{request.slack.url.replace('http', 'ws', 1)}/socket?ticket={ticket}"}


METHODS = {
    "apps.connections.open": Method(_open_connection, CONNECTING, token="app"),
    "assistant.threads.setStatus": Method(chat.set_status, STATUS, "chat:write"),
    "auth.test": Method(directory.auth_test, GENEROUS),
    "blocks.validate": Method(surfaces.validate, GENEROUS, token=None),
    "canvases.getContent": Method(directory.canvas_content, TIER_3, "canvases:read"),
    "chat.delete": Method(chat.delete, TIER_3, "chat:write"),
    "chat.getPermalink": Method(chat.get_permalink, GENEROUS),
    "chat.postEphemeral": Method(chat.post_ephemeral, TIER_4, "chat:write"),
    "chat.postMessage": Method(chat.post_message, POSTING, "chat:write"),
    "chat.update": Method(chat.update, TIER_3, "chat:write"),
    "conversations.history": Method(conversations.history, TIER_3),
    "conversations.info": Method(conversations.info, TIER_3),
    "conversations.join": Method(conversations.join, TIER_3, "channels:join"),
    "conversations.list": Method(conversations.list_, TIER_2),
    "conversations.members": Method(conversations.members, TIER_4),
    "conversations.open": Method(conversations.open_, TIER_3),
    "conversations.replies": Method(conversations.replies, TIER_3),
    "files.completeUploadExternal": Method(files.complete, TIER_4, "files:write"),
    "files.delete": Method(files.delete, TIER_3, "files:write"),
    "files.getUploadURLExternal": Method(files.upload_url, TIER_4, "files:write"),
    "files.info": Method(directory.file_info, TIER_4, "files:read"),
    "reactions.add": Method(chat.add_reaction, TIER_3, "reactions:write"),
    "usergroups.list": Method(directory.group_list, TIER_2, "usergroups:read"),
    "usergroups.users.list": Method(directory.group_members, TIER_2, "usergroups:read"),
    "users.conversations": Method(conversations.of_user, TIER_2),
    "users.info": Method(directory.user_info, TIER_4, "users:read"),
    "users.list": Method(directory.user_list, TIER_2, "users:read"),
    "views.open": Method(surfaces.open_, TIER_4),
    "views.publish": Method(surfaces.publish, TIER_4),
    "views.push": Method(surfaces.push, TIER_4),
    "views.update": Method(surfaces.update, TIER_4),
}
