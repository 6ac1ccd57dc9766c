"""The app's manifest. The playground grants that and nothing more."""

from dataclasses import dataclass, field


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
