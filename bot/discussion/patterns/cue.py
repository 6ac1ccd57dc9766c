"""The answers that a pattern can give."""

from dataclasses import dataclass

from bot.discussion.persona import Persona


@dataclass(frozen=True)
class Cue:
    """These personas speak next, in this round."""

    round: int
    speakers: list[Persona]
    """They speak at once, and so do not hear each other."""


@dataclass(frozen=True)
class Pick:
    """The manager, or a function, is to say who speaks."""


@dataclass(frozen=True)
class PersonPicks:
    """A person is to say who speaks."""

    eligible: list[Persona]


@dataclass(frozen=True)
class PersonSpeaks:
    """A person is to answer a panelist."""

    asker: Persona


Next = Cue | Pick | PersonPicks | PersonSpeaks | None
"""None ends the talk."""
