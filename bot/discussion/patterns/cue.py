"""What a pattern answers."""

from dataclasses import dataclass

from bot.discussion.persona import Persona


@dataclass(frozen=True)
class Cue:
    round: int
    speakers: list[Persona]
    """They speak at once, and so do not hear each other."""


@dataclass(frozen=True)
class Pick:
    """The manager, or a function, is to say who speaks."""


@dataclass(frozen=True)
class PersonPicks:
    eligible: list[Persona]


@dataclass(frozen=True)
class PersonSpeaks:
    asker: Persona


Next = Cue | Pick | PersonPicks | PersonSpeaks | None
"""None ends the talk."""
