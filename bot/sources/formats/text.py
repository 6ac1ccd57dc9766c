"""Reads plain text, such as a log or Markdown, and parts prose into passages."""

import re
from collections.abc import Iterator

from bot.sources.document import WIDTH, Document, Part
from bot.text.masking import mask
from bot.text.passages import pack

_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,40}+[A-Za-z]")


def read_text(text: str) -> Document:
    """Join neighbouring lines into passages. A blank line ends one."""
    parts: list[Part] = []
    held: list[str] = []
    first = size = 0
    for number, line in enumerate([*mask(_COLOURS.sub("", text)).split("\n"), ""], 1):
        if held and (not line.strip() or size + len(line) > WIDTH):
            place = f"line {first}" if len(held) == 1 else f"lines {first}–{number - 1}"
            parts += (Part(piece, place) for piece in pack("\n".join(held), WIDTH))
            held = []
        if line.strip():
            first, size = (first, size + len(line) + 1) if held else (number, len(line) + 1)
            held.append(line.rstrip())
    return Document(parts)


def prose(text: str, place: str = "", url: str | None = None) -> Iterator[Part]:
    """Part running text between its sentences."""
    return (Part(piece, place, url) for piece in pack(" ".join(mask(text).split()), WIDTH))
