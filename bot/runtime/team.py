"""A team's own panel: moot.yml, and over it what was set from Slack."""

from collections.abc import Mapping
from contextlib import suppress

from bot.config.config import Channel, Config
from bot.discussion.errors import Refusal
from bot.discussion.persona import Persona
from bot.discussion.replies import addressee
from bot.discussion.request import check_flags
from bot.discussion.spec import Spec
from bot.runtime.view import View
from storage import preferences


def personas(view: View, config: Config) -> dict[str, Persona]:
    """Slack cannot replace a persona that is built in or in moot.yml."""
    added = {
        name: Persona.model_validate(data) for name, data in preferences.every(view.db, "persona").items()
    }
    return {**added, **config.personas}


def addressed(view: View, config: Config, spec: Spec, text: str) -> Persona | None:
    """The persona that a reply calls on, which may be any but the judge."""
    others = [persona for persona in personas(view, config).values() if persona.id != spec.judge.id]
    return addressee(text, spec.panelists, others)


def defaults(view: View, config: Config, channel: str | None, name: str = "") -> dict[str, str]:
    """Flag values, the more specific winning."""
    if channel is None:
        return dict(config.defaults)
    channel, name = identify(view, channel, name)
    stored = preferences.get(view.db, "defaults", channel)
    # A persona may have left moot.yml since, and that must not stop every debate in the channel.
    stored = usable(stored, personas(view, config)) if stored else {}
    return {**config.defaults, **configured(config, channel, name).defaults, **stored}


def usable(flags: Mapping[str, str], known: Mapping[str, Persona]) -> dict[str, str]:
    """Those flags that still pass their check."""
    kept = {}
    for flag, value in flags.items():
        with suppress(Refusal):
            check_flags({flag: value}, known)
            kept[flag] = value
    return kept


def background(view: View, config: Config, channel: str, name: str) -> str:
    parts = (configured(config, channel, name).context, preferences.get(view.db, "context", channel))
    return "\n\n".join(part for part in parts if part)


def configured(config: Config, channel: str, name: str) -> Channel:
    return config.channels.get(channel) or config.channels.get(name) or Channel()


def identify(view: View, channel: str, name: str = "") -> tuple[str, str]:
    """The command line gives an id or a name and cannot ask Slack for the other, so it uses what is known."""
    if name:
        return channel, name
    names, bare = preferences.every(view.db, "channel"), channel.strip().lstrip("#").lower()
    if channel in names:
        return channel, names[channel]
    return next((known for known in names if names[known] == bare), channel), bare
