"""A persona: a panelist or a judge."""

from collections.abc import Iterable
from typing import Annotated, Literal

from bot.discussion.stored import Holds, Kept, Stored

Hook = Literal[
    "update_agent_state",
    "process_last_received_message",
    "process_all_messages_before_reply",
    "process_message_before_send",
]
HumanInput = Literal["never", "terminate", "always"]
UNPLACED = ""
"""The channel of a briefing whose author is yet to say where it may be used."""


class Persona(Stored):
    """A name and a lens, and optionally a model, a briefing and tools of its own."""

    id: Kept
    """Lower case; what `--panelists` takes and a run's JSON shows."""
    name: Kept
    lens: Kept
    """What it looks at in a question. Never a fixed side."""
    icon: Kept = ":speech_balloon:"
    """An emoji name in colons, or an https URL."""
    model: Kept | None = None
    provider: Kept | None = None
    briefing: Annotated[str, Holds.BRIEFING] = ""
    """What only this persona is told."""
    briefing_channel: Kept | None = None
    """The one channel in which it is told that, by id, or UNPLACED. With None it is told anywhere."""
    tools: tuple[Kept, ...] = ()
    """Names of functions, MCP servers and built-in tools."""
    code: bool = False
    """It may run Python in the sandbox."""
    hooks: tuple[tuple[Hook, Kept], ...] = ()
    """Each with a function's name."""
    replies: tuple[Kept, ...] = ()
    """Names of functions that may answer in the model's place."""
    human_input: HumanInput = "never"

    def seated_in(self, channel: str | None) -> "Persona":
        """Return it without its briefing, if that is for another channel."""
        return self if self.briefing_channel in (None, channel) else self.model_copy(update={"briefing": ""})


def models_of(personas: Iterable[Persona]) -> list[tuple[str | None, str | None]]:
    """Return each provider and model that the personas use, once."""
    return list(dict.fromkeys((persona.provider, persona.model) for persona in personas))
