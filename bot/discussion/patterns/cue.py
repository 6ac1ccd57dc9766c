"""What a pattern answers."""

from dataclasses import dataclass

from bot.discussion.persona import Persona


@dataclass(frozen=True)
class Cue:
    round: int
    speakers: list[Persona]
    """They speak at once, and so do not hear each other."""
