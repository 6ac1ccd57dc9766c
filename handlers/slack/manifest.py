"""The scopes, events and commands that Moot asks of Slack. A test holds manifest.yml to the same."""

OPTIONAL_SCOPES = {"canvases:read": "canvases are not read"}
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
    *CHANNEL_EVENTS,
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


def scope_problem(granted: frozenset[str] | None) -> str | None:
    """Name the missing scopes, if any. Without its scope, Slack ignores a persona's name in silence."""
    if granted is None or not (missing := sorted(set(SCOPES) - granted - OPTIONAL_SCOPES.keys())):
        return None
    return (
        f"The app lacks these scopes: {', '.join(missing)}. "
        "Paste Moot's manifest.yml into the app's App Manifest page, and reinstall it."
    )


def optional_scope_notice(granted: frozenset[str] | None) -> str | None:
    """Say what Moot does without, if the app lacks a scope that it can work without."""
    lacking = [
        f"without {scope}, {cost}"
        for scope, cost in OPTIONAL_SCOPES.items()
        if granted and scope not in granted
    ]
    fix = "To add that, paste Moot's manifest.yml into the app's App Manifest page, and reinstall it."
    return f"Moot works, but {'; '.join(lacking)}. {fix}" if lacking else None
