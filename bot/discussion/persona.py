"""Who takes part, other than people."""

from collections.abc import Iterable

from bot.discussion.record import Record


class Persona(Record):
    id: str
    """Lower case; what `--panelists` takes and a run's JSON shows."""
    name: str
    lens: str
    """What it looks at in a question. Never a fixed side."""
    icon: str = ":speech_balloon:"
    """An emoji name in colons, or an https URL."""
    model: str | None = None
    provider: str | None = None
    briefing: str = ""
    """What only this persona is told."""


def models_of(personas: Iterable[Persona]) -> list[tuple[str | None, str | None]]:
    """Each provider and model that they use, once."""
    return list(dict.fromkeys((persona.provider, persona.model) for persona in personas))
