"""Errors, split by whose fault they are."""

from typing import Any


class ApiError(Exception):
    """The app asked for something that Slack refuses: the answer is `ok: false` with this code."""

    def __init__(self, code: str, *messages: str, **fields: Any) -> None:
        super().__init__(": ".join((code, *messages)))
        self.code = code
        self.messages = messages
        self.fields = fields


class Impossible(Exception):
    """A test or the page asked for something that no person could do in Slack."""
