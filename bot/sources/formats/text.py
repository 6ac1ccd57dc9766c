"""Reads plain text, such as a log or Markdown, and parts prose into passages."""

import re
from collections.abc import Iterator
from contextlib import suppress

from bot.sources.document import WIDTH, Block, Layout, Paragraph, Part
from bot.sources.formats.marks import visible
from bot.text.files import decode_text
from bot.text.masking import mask
from bot.text.passages import pack

_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,40}+[A-Za-z]")
_TABLE_RULE = re.compile(r"^[ |:]*+-[- :]*+\|[-|: ]*+$", re.MULTILINE)
_WIDER = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}
"""Pages and mail programs name these encodings, and use more letters than they have."""


def decoded(data: bytes, named: str) -> str:
    """Decode by the encoding that is named, or else by a guess. Raises Refusal."""
    # What is valid UTF-8 and not ASCII is never anything else, whatever its name.
    for encoding in ("utf-8-sig", _WIDER.get(named, named))[data.isascii() :]:
        with suppress(LookupError, UnicodeDecodeError):
            return data.decode(encoding).replace("\r\n", "\n").replace("\0", "")
    return decode_text(data)


def read_text(text: str, *, is_markdown: bool = False) -> Layout:
    """Join neighbouring lines into paragraphs. A Markdown table is a table in any text."""
    text, layout = mask(_COLOURS.sub("", text)), Layout()
    lines, done = text.split("\n"), 0
    if is_markdown or _TABLE_RULE.search(text):
        from bot.sources.formats.markdown import shown_blocks

        for start, end, block in shown_blocks(text, layout.left_out, only_tables=not is_markdown):
            placed = block._replace(place=_place(start + 1, end)) if isinstance(block, Paragraph) else block
            layout.blocks += [*_paragraphs(lines[done:start], done + 1), placed]
            done = end
    layout.blocks += _paragraphs(lines[done:], done + 1)
    return layout


def _paragraphs(lines: list[str], start: int) -> Iterator[Block]:
    """A blank line ends a paragraph, and so does the width of a passage."""
    held: list[str] = []
    first = size = 0
    for number, line in enumerate([*lines, ""], start):
        if held and (not line.strip() or size + len(line) > WIDTH):
            yield Paragraph("\n".join(held), _place(first, number - 1), keeps_lines=True)
            held = []
        if line.strip():
            first, size = (first, size + len(line) + 1) if held else (number, len(line) + 1)
            held.append(line.rstrip())


def _place(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}–{last}"


def prose(text: str, place: str = "", url: str | None = None) -> Iterator[Part]:
    """Part running text between its sentences."""
    return (Part(piece, place, url) for piece in pack(" ".join(mask(visible(text)).split()), WIDTH))
