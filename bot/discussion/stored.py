"""The base of everything that is stored as JSON, and the types by which a field says what words it holds.

No field of an event is a bare `str`. Erasure goes by these types, through whatever nests them.
"""

from enum import Enum, auto
from typing import Annotated

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    """Immutable. A field added later needs a default, so that what was stored before still loads."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Holds(Enum):
    """What a field's texts are, and so when they are erased."""

    KEPT = auto()
    """An id, a name, a date, a setting or a decision. It stays when a message is deleted."""
    ORIGINAL = auto()
    """A source in its own right, such as a message or a topic. It changes only when that source does."""
    BRIEFING = auto()
    """What a run was told at its start. Only retention erases it."""
    PROSE = auto()
    """Words that may quote a message. What they copied goes with it."""
    REASON = auto()
    """Prose that may be a piece of a message, too short to be told for a copy otherwise."""
    DATA = auto()
    """JSON whose fields a loop or a swarm names. Its phrases are prose, and retention erases it."""


Kept = Annotated[str, Holds.KEPT]
Original = Annotated[str, Holds.ORIGINAL]
Prose = Annotated[str, Holds.PROSE]
Reason = Annotated[str, Holds.REASON]
