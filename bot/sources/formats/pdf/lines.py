"""Joins a PDF's words into lines. A wide gap or a cell's edge ends one, so a table's cells stay apart."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from bot.sources.formats.marks import linked, lowered, raised
from bot.sources.formats.pdf.right_to_left import RIGHT_TO_LEFT, in_reading_order, runs_right_to_left
from bot.sources.formats.pdf.words import NO_LETTER, Word

# In ems, as are the other distances here.
SPACE, WIDE, WIDEST_SPACE = 0.21, 0.9, 2.5
LONGEST_MARK = 8
LEADER = " … "
"""Stands for the dots that lead from an item to its price or page."""

# Ligatures, and the forms that Arabic letters take beside each other.
_SHAPES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_DOTS = re.compile(r"\.(?: ?\.){4,}+")
_UNREAD = re.compile(f"{NO_LETTER}(?: *{NO_LETTER})+")


@dataclass(slots=True)
class Line:
    """Words that stand side by side."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    words: Sequence[Word] = ()

    def overlaps(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right


def lines_of(words: Sequence[Word]) -> list[Line]:
    """Return the lines in the order that they are drawn."""
    lines = (line_of(part) for row in _rows(words) for part in _parted(row))
    return [line for line in lines if line.text]


def _rows(words: Sequence[Word]) -> Iterator[list[Word]]:
    row: list[Word] = []
    for word in words:
        if row and not _goes_on(row[-1], word):
            yield row
            row = []
        row.append(word)
    yield from [row] * bool(row)


def _goes_on(last: Word, word: Word) -> bool:
    one, other = last.style, word.style
    if one is other:
        return True
    size = max(one.size, other.size)
    is_level = one.angle == other.angle and abs(one.baseline - other.baseline) < 0.62 * size
    return is_level and word.left > last.left - size


def _parted(row: list[Word]) -> Iterator[list[Word]]:
    """Part a row at its wide gaps, unless they are only the even spaces of a justified line."""
    size, walls = max(row[0].style.size, row[-1].style.size, 1), row[0].style.walls
    gaps = [(word.left - last.right) / size for last, word in pairwise(row)]
    if not walls and max(gaps, default=0) < WIDE:
        yield row
        return
    spaces = [gap for gap in gaps if gap > SPACE]
    is_even = len(spaces) > 1 and max(spaces) - min(spaces) < 0.1 and max(spaces) < WIDEST_SPACE
    is_justified = is_even and 2 * sum(word.text.islower() for word in row) > len(row)
    start = 0
    for end, (gap, (last, word)) in enumerate(zip(gaps, pairwise(row), strict=True), 1):
        is_wide = gap > WIDE * (1.5 if last.text.endswith(".") else 1) and not is_justified
        is_sign = len(last.text) == 1 and unicodedata.category(last.text) == "Sc" and end - start == 1
        if (is_wide and not is_sign) or any(last.right - 0.5 < wall < word.left + 0.5 for wall in walls):
            yield row[start:end]
            start = end
    yield row[start:]


def line_of(words: Sequence[Word]) -> Line:
    """Join words, with raised and lowered ones written as such."""
    main = words[0].style
    if any(word.style is not main for word in words):
        main = max(words, key=lambda word: (round(word.style.size), -word.style.baseline)).style
    pieces: list[str] = []
    right = words[0].left
    for shift, group in groupby(
        words, lambda word: 0 if word.style is main else _shift(word, main.size, main.baseline)
    ):
        shifted: list[str] = []
        for word in group:
            shifted += " " * (word.follows_space or word.left - right > SPACE * main.size)
            shifted += [word.text] * bool(word.text)
            right = word.right
            if word.url and not shift:
                shifted[-1:] = [linked(piece, word.url) for piece in shifted[-1:]]
        text = "".join(shifted)
        is_mark = shift and 0 < len(text.strip()) <= LONGEST_MARK
        pieces += [(raised if shift > 0 else lowered)(text)] if is_mark else shifted
    text = "".join(pieces)
    if not text.isascii():
        if RIGHT_TO_LEFT.search(text):
            text = in_reading_order(pieces, is_right_to_left=runs_right_to_left(text))
        text = _SHAPES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        # PDFium may count the halves of a character apart.
        text = _UNREAD.sub(NO_LETTER, text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    text = " ".join(_DOTS.sub(LEADER, text).split())
    return Line(text, words[0].left, right, main.baseline, main.size, main.angle, words)


def _shift(word: Word, size: float, baseline: float) -> int:
    """Return 1 for raised text, and -1 for lowered."""
    rise, is_small = (word.style.baseline - baseline) / (size or 1), word.style.size < 0.9 * size
    return 1 if rise > (0.15 if is_small else 0.25) else -1 if is_small and rise < -0.07 else 0
