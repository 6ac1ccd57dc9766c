"""Errors that a person can act on."""


class Refusal(Exception):
    """Bad input. The message names the cause and the fix, in plain text; `code` goes in backticks."""
