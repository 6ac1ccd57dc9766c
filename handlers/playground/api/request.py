"""One Web API call's arguments, and the checks that many methods share."""

import base64
from dataclasses import dataclass
from typing import Any

from handlers.playground.errors import ApiError
from handlers.playground.slack import Slack
from handlers.playground.workspace import BOT_USER_ID, Conversation, Json, User


@dataclass(frozen=True)
class ApiRequest:
    """The arguments of a Web API call. Its readers raise Slack's errors."""

    slack: Slack
    args: Json

    def text(self, key: str) -> str:
        if self.args.get(key) in (None, ""):
            raise ApiError("invalid_arguments", f"[ERROR] missing required field: {key}")
        return str(self.args[key])

    def flag(self, key: str) -> bool:
        return str(self.args.get(key)).lower() in ("1", "true")

    def number(self, key: str, default: float, error: str = "invalid_arguments") -> float:
        try:
            return float(self.args.get(key) or 0) or default
        except (TypeError, ValueError):
            raise ApiError(error, f"[ERROR] must provide a number: {key}") from None

    def need(self, scope: str) -> None:
        if scope not in self.slack.manifest.scopes:
            raise ApiError("missing_scope", needed=scope, provided=",".join(self.slack.manifest.scopes))

    def user(self, user_id: str) -> User:
        if user_id not in self.slack.workspace.users:
            raise ApiError("user_not_found")
        return self.slack.workspace.users[user_id]

    def channel(self, key: str = "channel") -> Conversation:
        """Look up a conversation. A private one that the bot is not in looks like one that does not exist."""
        channel = self.slack.workspace.channels.get(self.text(key))
        if channel is None or not channel.visible_to(BOT_USER_ID):
            raise ApiError("channel_not_found")
        return channel

    def writable(self, key: str = "channel", archived: str = "is_archived") -> Conversation:
        channel = self.channel(key)
        if channel.archived:
            raise ApiError(archived)
        if not channel.has_bot:
            raise ApiError("not_in_channel")
        return channel

    def message(self, channel: Conversation, key: str = "ts") -> Json:
        message = channel.messages.get(self.text(key))
        if message is None:
            raise ApiError("message_not_found")
        return message

    def page(self, key: str, items: list[Any], default: int = 100) -> Json:
        cursor = str(self.args.get("cursor") or "")
        try:
            start = int(base64.b64decode(cursor).removeprefix(b"offset:")) if cursor else 0
        except ValueError:
            raise ApiError("invalid_cursor") from None
        end = start + max(1, min(int(self.number("limit", default)), self.slack.page_size))
        following = base64.b64encode(f"offset:{end}".encode()).decode() if end < len(items) else ""
        return {key: items[start:end], "response_metadata": {"next_cursor": following}}
