"""Parsers that are quadratic on purpose, each in its own way, to show that the checks can fail."""

import re

from tests.properties.parsers import MESSAGE, Parser


def _rescan(text: str) -> int:
    return sum(char == ")" for at, opener in enumerate(text) if opener == "(" for char in text[at:])


def _recopy(text: str) -> None:
    while text:
        text = text[1:]


RESCANS = Parser("rescans in Python", _rescan, MESSAGE, ("(", "a"))
RECOPIES = Parser("copies the rest at each step", _recopy, 10 * MESSAGE, ("(", "a"))
BACKTRACKS = Parser("backtracks in a pattern", re.compile(r"\s*,").split, MESSAGE, (" ", "a"))
