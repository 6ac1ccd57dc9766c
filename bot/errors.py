"""Errors that a person can act on."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

_FLAG = re.compile(r"`--([a-z][a-z-]*+)(?:[ =]([^`]++))?+`")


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


def with_field_names(message: str, labels: Mapping[str, str] | None = None) -> str:
    """Reword a message for someone who typed no `--flag`, but filled in a field. A form gives its labels."""

    def reworded(flag: re.Match[str]) -> str:
        name = flag[1].replace("-", "_")
        if labels and (label := labels.get(name) or labels.get(flag[1])):
            return f"`{flag[2]}`" if flag[2] and flag.string[: flag.start()].endswith(": ") else f"“{label}”"
        return f"`{name}: {flag[2]}`" if flag[2] else f"`{name}`"

    return _FLAG.sub(reworded, message)


@contextmanager
def refusal_as(error: Callable[[str], Exception]) -> Iterator[None]:
    """Raise a refusal from the block as the error that `error` makes of its message."""
    try:
        yield
    except Refusal as refusal:
        raise error(str(refusal)) from None
