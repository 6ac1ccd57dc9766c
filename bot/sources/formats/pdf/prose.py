"""Joins a PDF's lines into running text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bot.sources.document import Block, Paragraph, Table
from bot.sources.formats.pdf.lines import LEADER, Line
from bot.sources.formats.pdf.right_to_left import runs_right_to_left
from bot.sources.formats.pdf.words import BREAK

_BROKEN = re.compile(rf"(?<!\w)(\w*+){BREAK}(\w*)")
_WORD = re.compile(r"[\w-]+")


def running_text(lines: Sequence[Line]) -> Iterator[str]:
    """Yield the paragraphs. A line keeps its break only if it ends early, as in a list or a form."""
    pieces, edges = [lines[0].text], (lines[0].left, lines[0].right)
    for last, line in pairwise(lines):
        edges = min(edges[0], line.left), max(edges[1], line.right)
        drop, goes_on = (last.baseline - line.baseline) / (last.size or 1), line.text[0].islower()
        is_set_apart = drop > 1.7 and last.text.endswith((".", "!", "?", "。"))
        is_resized = abs(line.size - last.size) > 0.15 * last.size
        if (is_set_apart and not goes_on) or (is_resized and (drop > 1.3 or not goes_on)):
            yield "".join(pieces)
            pieces = []
        else:
            is_ended = LEADER in last.text or (not goes_on and _ends_early(last, line, edges))
            pieces.append("\n" if is_ended else gap(last.text, line.text))
        if not pieces or drop < 0:
            edges = line.left, line.right
        pieces.append(line.text)
    yield "".join(pieces)


def gap(before: str, after: str) -> str:
    """Return what stands between two lines that were wrapped. Chinese and Japanese have no spaces."""
    is_hyphen = before[-1] in f"{BREAK}-\u2010\u2011" and before[-2:-1].isalnum()
    is_dense = all(
        unicodedata.east_asian_width(char) in "WF" and not "가" <= char <= "힣"
        for char in (before[-1], after[0])
    )
    return "" if is_hyphen or is_dense else " "


def without_breaks(blocks: Sequence[Block]) -> list[Block]:
    """Drop a hyphen at a line's end only where the file has that word whole: "re-sign" is not "resign"."""
    paragraphs = [one.text for one in blocks if isinstance(one, Paragraph)]
    is_needed = any(BREAK in text for text in paragraphs)
    known = {word for text in paragraphs for word in _WORD.findall(text.lower())} if is_needed else set()

    def mended(found: re.Match[str]) -> str:
        whole, hyphenated = found[1] + found[2], f"{found[1]}-{found[2]}"
        is_one_word = found[2].isalpha() and whole.lower() in known and hyphenated.lower() not in known
        return whole if is_one_word else hyphenated

    def mend(text: str) -> str:
        return _BROKEN.sub(mended, text).replace(BREAK, "-") if BREAK in text else text

    for row in (row for one in blocks if isinstance(one, Table) for row in one.rows):
        for cell in row.cells.values():
            cell.text = mend(cell.text)
    return [one if isinstance(one, Table) else one._replace(text=mend(one.text)) for one in blocks]


def _ends_early(last: Line, line: Line, edges: tuple[float, float]) -> bool:
    """Tell whether the next line's first word would have fitted, with room to spare."""
    is_backwards = not last.text.isascii() and runs_right_to_left(last.text)
    room = last.left - edges[0] if is_backwards else edges[1] - last.right
    first = (line.right - line.left) * len(line.text.partition(" ")[0]) / len(line.text)
    return room > first + 3 * last.size and not last.text.endswith(BREAK)
