"""The app's manifest. The playground grants that and nothing more."""

from dataclasses import dataclass, field

_EVENT_SCOPES = {
    "app_mention": "app_mentions:read",
    "channel_archive": "channels:read",
    "channel_left": "channels:read",
    "group_archive": "groups:read",
    "group_left": "groups:read",
    "message.channels": "channels:history",
    "message.groups": "groups:history",
    "message.im": "im:history",
    "message.mpim": "mpim:history",
    "reaction_added": "reactions:read",
    "team_join": "users:read",
    "user_change": "users:read",
}


@dataclass(frozen=True)
class Manifest:
    """The scopes, events, commands and shortcuts that an app asks for."""

    scopes: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    shortcuts: dict[str, str] = field(default_factory=dict)
    """Message shortcuts: callback_id to name."""
    hints: dict[str, str] = field(default_factory=dict)
    """What the composer shows beside each command."""
    name: str = "Moot"

    def receives(self, event: str) -> bool:
        """Say whether the app has subscribed to an event, and has the scope that it needs."""
        return event in self.events and _EVENT_SCOPES.get(event) in (None, *self.scopes)
