"""The Slack app's manifest: the scopes, events and commands that Moot asks for."""

import io
from typing import Any
from urllib.parse import quote

from ruamel.yaml import YAML

from bot.config.settings import is_web_address
from bot.errors import Refusal
from bot.slack.errors import UPDATE_THE_APP

OPTIONAL_SCOPES = {
    "app_mentions:read": "a mention that invites Moot into a channel is missed",
    "canvases:read": "canvases are not read",
    "files:write": "a brief is shown, but cannot be had as a file",
}
"""Those that an app from an earlier manifest lacks, each with what it costs."""
SCOPES = (
    *OPTIONAL_SCOPES,
    "channels:history",
    "channels:join",
    "channels:read",
    "chat:write",
    "chat:write.customize",
    "commands",
    "files:read",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "im:write",
    "usergroups:read",
    "users:read",
)
PEOPLE_EVENTS = ("team_join", "user_change")
CHANNEL_EVENTS = ("channel_archive", "channel_left", "group_archive", "group_left")
"""Like PEOPLE_EVENTS, these only keep a directory fresh. An app that was made without them works too."""
EVENTS = (
    "app_home_opened",
    "app_mention",
    *CHANNEL_EVENTS,
    "file_deleted",
    "message.channels",
    "message.groups",
    "message.im",
    *PEOPLE_EVENTS,
)
COMMANDS = {
    "/debate": "Should we ship on Friday? [--options ship,hold] [--wait 10m]",
    "/moot": "ask QUESTION | record DECISION | standup | away | list | help",
}
SHORTCUTS = {"debate_this": "Debate this", "record_decision": "Record decision"}
_ABOUT = {
    "/debate": "Have a panel debate a question",
    "/moot": "Ask or record decisions, and set up standups",
    "debate_this": "Have the panel debate this message in its thread",
    "record_decision": "Draft a record of what this thread decided",
}


def manifest(url: str | None = None) -> dict[str, Any]:
    """Return the manifest: for Socket Mode, or for HTTP mode if `url` is the server's public address."""
    if url is not None:
        if not (is_web_address(url) and url.startswith("https://")):
            raise Refusal("`--url` takes the server's public address, such as `https://moot.example.com`.")
        url = url.rstrip("/").removesuffix("/slack/events") + "/slack/events"
    to_server = {"request_url": url} if url else {}
    return {
        "display_information": {
            "name": "Moot",
            "description": "A panel debates your question, people join in, and the decision is kept.",
            "background_color": "#2b3a67",
        },
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "Moot", "always_online": True},
            "shortcuts": [
                {"name": name, "type": "message", "callback_id": key, "description": _ABOUT[key]}
                for key, name in SHORTCUTS.items()
            ],
            "slash_commands": [
                {"command": name, "description": _ABOUT[name], "usage_hint": hint, "should_escape": True}
                | ({"url": url} if url else {})
                for name, hint in COMMANDS.items()
            ],
        },
        "oauth_config": {"scopes": {"bot": [*SCOPES]}},
        "settings": {
            "event_subscriptions": {**to_server, "bot_events": [*EVENTS]},
            "interactivity": {"is_enabled": True, **to_server},
            "org_deploy_enabled": False,
            "socket_mode_enabled": not url,
            "token_rotation_enabled": False,
        },
    }


def manifest_yaml(url: str | None = None) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 200
    yaml.dump(manifest(url), text)
    return text.getvalue()


def creation_link(url: str | None = None) -> str:
    """Return the link that opens Slack's app creation with the manifest filled in."""
    return f"https://api.slack.com/apps?new_app=1&manifest_yaml={quote(manifest_yaml(url), safe='')}"


def scope_problem(granted: frozenset[str] | None) -> str | None:
    """Name the missing scopes, if any. Without its scope, Slack ignores a persona's name in silence."""
    if granted is None or not (missing := sorted(set(SCOPES) - granted - OPTIONAL_SCOPES.keys())):
        return None
    return f"The app lacks these scopes: {', '.join(missing)}. {UPDATE_THE_APP}"


def optional_scope_notice(granted: frozenset[str] | None) -> str | None:
    """Say what Moot does without, if the app lacks a scope that it can work without."""
    lacking = [
        f"without {scope}, {cost}"
        for scope, cost in OPTIONAL_SCOPES.items()
        if granted and scope not in granted
    ]
    return f"Moot works, but {'; '.join(lacking)}. {UPDATE_THE_APP}" if lacking else None
