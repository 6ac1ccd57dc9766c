"""The contents of `moot.yml`, as typed values."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.persona import Persona, models_of
from bot.models.provider import DEFAULT, Provider
from bot.tools.functions import Function
from bot.tools.servers import McpServer


@dataclass(frozen=True)
class Limits:
    """Caps on spending and on runs."""

    run_tokens: int = 200_000
    run_usd: float = 2.0
    day_tokens: int = 5_000_000
    day_usd: float = 25.0
    runs_per_person: int = 10
    """At once."""
    follow_ups: int = 3


@dataclass(frozen=True)
class Links:
    """Which addresses may be opened, and with what."""

    open: bool = True
    allow: tuple[str, ...] = ()
    """Prefixes that may be opened although they are private."""
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    """A token for each host."""


@dataclass(frozen=True)
class Notify:
    """Where to send a webhook when a decision is made or replaced."""

    url: str
    secret: str = field(repr=False)
    channels: tuple[str, ...] = ()
    """With none named, the public ones."""


@dataclass(frozen=True)
class ScopedToken:
    """An API token that can only start debates in some channels, and follow those."""

    name: str
    secret: str = field(repr=False)
    channels: tuple[str, ...]
    tools: tuple[str, ...] = ()
    """Those that its debates' personas may have, as they name them."""


@dataclass(frozen=True)
class ChannelConfig:
    """One channel's section of `moot.yml`."""

    defaults: Mapping[str, str] = field(default_factory=dict)
    context: str = ""
    """Background that every debate there reads."""


@dataclass(frozen=True)
class Config:
    """Everything that `moot.yml` sets. `Config()` is what holds without the file."""

    personas: Mapping[str, Persona] = field(default_factory=lambda: dict(BUILT_IN))
    providers: Mapping[str, Provider] = field(default_factory=lambda: {DEFAULT: Provider()})
    functions: Mapping[str, Function] = field(default_factory=dict)
    """What personas name as tools, hooks and replies."""
    mcp_servers: Mapping[str, McpServer] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Flag values, as `split_flags` gives them."""
    channels: Mapping[str, ChannelConfig] = field(default_factory=dict)
    """By channel id, or by lower-case name without `#`."""
    allowed_channels: tuple[str, ...] = ()
    """Spelled like the keys of `channels`. Empty allows all."""
    admins: tuple[str, ...] = ()
    """Slack user ids that count as admins beside the workspace's own."""
    approvers: tuple[str, ...] = ()
    retention_days: int | None = None
    """None keeps transcripts for good."""
    watch: bool = True
    """News is checked against the premises of decisions."""
    limits: Limits = field(default_factory=Limits)
    links: Links = field(default_factory=Links)
    notify: Notify | None = None
    tokens: tuple[ScopedToken, ...] = ()

    @property
    def models(self) -> list[tuple[str | None, str | None]]:
        return models_of(self.personas.values())
