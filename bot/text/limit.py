"""Says, beside a field's type, how much a model may write in it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limit:
    """The most characters in a text, and the most items in a list."""

    width: int = 0
    items: int = 0


class Sentences(Limit):
    """A limit on prose. The model gets a character more, so that text which runs into it is cut back."""
