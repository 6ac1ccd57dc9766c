"""A team's own panel: moot.yml, and over it what was set from Slack."""

from bot.config.config import Channel, Config
from bot.discussion.persona import Persona
from bot.runtime.view import View
from storage import preferences


def personas(view: View, config: Config) -> dict[str, Persona]:
    """Slack cannot replace a persona that is built in or in moot.yml."""
    added = {
        name: Persona.model_validate(data) for name, data in preferences.every(view.db, "persona").items()
    }
    return {**added, **config.personas}


def defaults(view: View, config: Config, channel: str | None, name: str = "") -> dict[str, str]:
    """Flag values, the more specific winning."""
    if channel is None:
        return dict(config.defaults)
    channel, name = _identify(view, channel, name)
    stored = preferences.get(view.db, "defaults", channel) or {}
    return {**config.defaults, **_configured(config, channel, name).defaults, **stored}


def background(view: View, config: Config, channel: str, name: str) -> str:
    parts = (_configured(config, channel, name).context, preferences.get(view.db, "context", channel))
    return "\n\n".join(part for part in parts if part)


def _configured(config: Config, channel: str, name: str) -> Channel:
    return config.channels.get(channel) or config.channels.get(name) or Channel()


def _identify(view: View, channel: str, name: str) -> tuple[str, str]:
    """The command line gives an id or a name and cannot ask Slack for the other, so it uses what is known."""
    if name:
        return channel, name
    names, bare = preferences.every(view.db, "channel"), channel.strip().lstrip("#").lower()
    if channel in names:
        return channel, names[channel]
    return next((known for known in names if names[known] == bare), channel), bare
