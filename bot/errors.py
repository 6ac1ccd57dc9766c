"""Errors that a person can act on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Refusal(Exception):
    """Bad input. The message names the cause and the fix, in plain text; `code` goes in backticks."""


class BadField(Refusal):
    """A refusal that a form can show beside the field that caused it."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Missing(Refusal):
    """A refusal because the thing named does not exist."""


class Unreachable(Refusal):
    """A refusal because a service did not answer. The input may be fine, and trying again may work."""


@contextmanager
def refusal_as(error: Callable[[str], Exception]) -> Iterator[None]:
    """Raise a refusal from the block as the error that `error` makes of its message."""
    try:
        yield
    except Refusal as refusal:
        raise error(str(refusal)) from None
