"""Reads the words of a PDF's page in the order that they are drawn, each with its place and size."""

import math
import re
import unicodedata
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bot.sources.formats.marks import HIDDEN_TEXT, STRUCK, symbols
from bot.sources.formats.pdf.drawings import BLACK, WHITE, Box, Drawings, Mark, bounds, colour, turned
from bot.sources.formats.pdf.right_to_left import RIGHT_TO_LEFT

NO_LETTER = "\ufffd"
BREAK = "\x02"
"""PDFium's mark for a hyphen at the end of a line."""
MOSTLY = 0.6
"""The share of a scanned page that pictures cover, at the least."""
SMALLEST = 1
"""In points. Nobody is meant to read smaller text."""

_LINE = re.compile(r"[^\r\n]+")
_WORD = re.compile(r"[^ \t\xa0\x02]*\x02|[^ \t\xa0\x02]+")
_NOT_LETTERS = re.compile("[\x00\x01\x03-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]")
# A soft hyphen that is in a PDF is drawn. The last two are the bullets of Word's Symbol and Wingdings.
_SHOWN = str.maketrans("\ufffe\xad\uf0b7\uf0a7", f"{BREAK}-••")
_ALEF_LAM = re.compile("([آأإا])ل")
_SIGNS = re.compile("[\uf020-\uf0ff]")
_SIGN_FONT = re.compile("(Wingdings|Webdings|Symbol)[ -]?([23])?")
_GARBLED = re.compile(f"{NO_LETTER}{{2}}")


@dataclass(frozen=True, slots=True)
class Style:
    """How one piece of text is drawn. Its places are as they are seen at its `angle`."""

    size: float
    baseline: float
    angle: int = 0
    is_hidden: bool = False
    marks: tuple[Mark, ...] = ()
    """Those that lie across its line."""
    walls: tuple[float, ...] = ()
    """Where upright rules cross its line."""


@dataclass(slots=True)
class Word:
    """A word or a part of one. One that is not shown keeps its place, and has no text."""

    text: str
    left: float
    right: float
    style: Style
    follows_space: bool = True
    url: str = ""
    """On the last word of a link."""


class PageText:
    """The text of one page."""

    def __init__(self, page: pdfium.PdfPage, drawings: Drawings, left_out: set[str]) -> None:
        self._owner, self._drawings, self._left_out = page.get_textpage(), drawings, left_out
        self._page, self._rect = self._owner.raw, raw.FS_RECTF()
        self._styles: dict[bytes, Style] = {}
        self._across: dict[tuple[float, float, int], tuple[list[Mark], tuple[float, ...]]] = {}
        self._widths: dict[tuple[bytes, float], dict[str, float]] = {}
        self._under: dict[Mark, list[Word]] = {}
        self._text = self._characters()
        self.is_garbled = bool(_GARBLED.search(self._text))
        """A font does not say which letters it draws. A lone symbol does not count."""
        self.is_recognised = False
        """Its text lies unseen over a picture, as after a scan's text was recognised."""

    def words(self) -> list[Word]:
        """Return the words. A line with right-to-left text comes glyph by glyph, from the left."""
        words: list[Word] = []
        for line in _LINE.finditer(self._text):
            start, end = line.span()
            if RIGHT_TO_LEFT.search(line[0]):
                words += self._glyphs(start, end)
                continue
            is_whole = self._object(start) == self._object(end - 1)
            style = self._style(start) if is_whole else None
            if style and (plain := self._as_one_word(start, end, style)):
                words.append(plain)
                continue
            for word in _WORD.finditer(self._text, start, end):
                words += self._pieces(*word.span(), style)
        self._apply_marks(words)
        return words

    def _characters(self) -> str:
        """Return one character for each that PDFium counts."""
        count, page = self._owner.count_chars(), self._page
        text = self._owner.get_text_range(errors="replace") if count > 0 else ""
        if len(text) != count:
            text = "".join(chr(min(raw.FPDFText_GetUnicode(page, at), 0x10FFFF)) for at in range(count))
        text = _SIGNS.sub(self._sign, text.translate(_SHOWN))
        # Asking about every character is slow, so it is done only once some have no letter.
        sample = {*map(text.index, set(text)), *range(0, count, 16)}
        is_sound = not any(raw.FPDFText_HasUnicodeMapError(page, at) == 1 for at in sample)
        return text if is_sound and not _NOT_LETTERS.search(text) else self._without_garbage(text)

    def _sign(self, found: re.Match[str]) -> str:
        """Word writes a tick from Wingdings, or ≤ from Symbol, as a code that only that font explains."""
        raw.FPDFText_GetFontInfo(
            self._page, found.start(), name := create_string_buffer(128), len(name), None
        )
        font = _SIGN_FONT.search(name.value.decode("latin-1"))
        sign = symbols(found[0], " ".join(filter(None, font.groups()))) if font else ""
        return sign if len(sign) == 1 else found[0]

    def _without_garbage(self, text: str) -> str:
        """Where many of a font's codes are no letters, those that look like letters are none either."""
        characters, fonts = [*text], dict[bytes, list[int]]()
        for at, character in enumerate(text):
            if drawn := raw.FPDFText_GetTextObject(self._page, at):
                if _NOT_LETTERS.match(character) or raw.FPDFText_HasUnicodeMapError(self._page, at) == 1:
                    characters[at] = NO_LETTER
                if not raw.FPDFText_IsGenerated(self._page, at):
                    fonts.setdefault(bytes(raw.FPDFTextObj_GetFont(drawn)), []).append(at)
        for places in fonts.values():
            if 4 * sum(characters[at] == NO_LETTER for at in places) > len(places):
                for at in (at for at in places if characters[at] not in " •"):
                    characters[at] = NO_LETTER
        return "".join(characters)

    def _object(self, at: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(self._page, at))

    def _as_one_word(self, start: int, end: int, style: Style) -> Word | None:
        """Take a line whole if nothing lies on it and it has no gaps, which halves a plain page's time."""
        text = self._text[start:end]
        if style.marks or style.walls or "_" in text or BREAK in text or text != text.strip():
            return None
        font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(self._page, start))
        widths = self._widths.setdefault((bytes(font), style.size), {})
        for letter in set(text) - widths.keys():
            one = self._word(at := start + text.index(letter), at + 1, style)
            widths[letter] = one.right - one.left
        line = self._word(start, end, style)
        return (
            line
            if abs(line.right - line.left - sum(map(widths.__getitem__, text))) < style.size / 2
            else None
        )

    def _pieces(self, start: int, end: int, style: Style | None) -> list[Word]:
        """Part a word where its style changes, and into letters where a mark may cover only some."""
        if style is None and self._object(start) == self._object(end - 1):
            style = self._style(start)
        if style:
            word = self._word(start, end, style)
            if not (style.marks and any(_meet(mark.box, word) for mark in style.marks)):
                return [word]
        letters = [self._word(at, at + 1, style or self._style(at)) for at in range(start, end)]
        for letter in letters[1:]:
            letter.follows_space = False
        return letters

    def _word(self, start: int, end: int, style: Style) -> Word:
        rect = self._rect
        raw.FPDFText_GetLooseCharBox(self._page, start, rect)
        left = _box(rect).turned(style.angle).left if style.angle else rect.left
        raw.FPDFText_GetLooseCharBox(self._page, end - 1, rect)
        right = _box(rect).turned(style.angle).right if style.angle else rect.right
        # PDFium may take a raised mark for a new line, so there only the gap says if it is a new word.
        return Word(self._text[start:end], left, right, style, self._text[start - 1 : start] not in "\r\n")

    def _glyphs(self, start: int, end: int) -> Iterator[Word]:
        """PDFium turns such a line round in parts, and so mixes up its figures. Only places are trusted."""
        drawn = (at for at in range(start, end) if not raw.FPDFText_IsGenerated(self._page, at))
        glyphs = (self._word(at, at + 1, self._style(at)) for at in drawn)
        rows: list[list[Word]] = []
        for glyph in (one for one in glyphs if one.right - one.left > 0.1 or not one.text.isspace()):
            last = rows[-1][-1] if rows else None
            if last is None or abs(last.style.baseline - glyph.style.baseline) > 0.8 * last.style.size:
                rows.append([glyph])
            elif (last.left, last.right) == (glyph.left, glyph.right):
                # The letters of a ligature share its place. PDFium has turned them round, or only some.
                is_turned = RIGHT_TO_LEFT.match(glyph.text)
                last.text = (
                    _ALEF_LAM.sub(r"ل\1", glyph.text + last.text) if is_turned else last.text + glyph.text
                )
            else:
                rows[-1].append(glyph)
        for row in rows:
            follows_space = False
            for glyph in sorted(_with_accents(row), key=lambda one: one.left + one.right):
                glyph.follows_space, follows_space = follows_space, glyph.text.isspace()
                yield from [glyph] * (not follows_space)

    def _style(self, at: int) -> Style:
        drawn = raw.FPDFText_GetTextObject(self._page, at)
        if known := self._styles.get(bytes(drawn)):
            return known
        order, outer = self._drawings.texts.get(bytes(drawn), (math.inf, None))
        raw.FPDFPageObj_GetMatrix(drawn, own := raw.FS_MATRIX(1, 0, 0, 1, 0, 0))
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer) if outer else own
        raw.FPDFText_GetCharOrigin(self._page, at, x := c_double(), y := c_double())
        size = raw.FPDFText_GetFontSize(self._page, at)
        angle = round(math.degrees(math.atan2(matrix.b * size, matrix.a * size))) % 360
        size = abs(size) * math.hypot(matrix.c, matrix.d)
        baseline = turned(x.value, y.value, angle)[1] if angle else y.value
        marks, walls = self._marks_across(round(size, 1), round(baseline, 1), angle)
        over = tuple(mark for mark in marks if mark.kind != "cover" or mark.order > order)
        is_hidden = bool(drawn) and self._is_hidden(drawn, size, x.value, y.value)
        style = self._styles[bytes(drawn)] = Style(size, baseline, angle, is_hidden, over, walls)
        return style

    def _is_hidden(self, drawn: Any, size: float, x: float, y: float) -> bool:
        mode, page = raw.FPDFTextObj_GetTextRenderMode(drawn), self._drawings.page
        *tone, opacity = colour(drawn) if mode == raw.FPDF_TEXTRENDERMODE_FILL else BLACK
        is_off = bytes(drawn) in self._drawings.hidden
        # Some programs put a scan's text on such a layer, and then the page has no other.
        if is_off and not (
            self._drawings.pictured > MOSTLY and self._drawings.hidden >= self._drawings.texts.keys()
        ):
            return True
        if is_off or mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or not opacity:
            is_over_picture = any(box.holds(x, y) for box in self._drawings.pictures)
            self.is_recognised |= is_over_picture
            return not is_over_picture
        if min(tone) >= WHITE:
            return not any(box.holds(x + size / 4, y + size / 4) for box in self._drawings.backdrops)
        # A Type 3 font may have any size, and scale its glyphs itself.
        is_tiny = size < SMALLEST and bounds(drawn).top - bounds(drawn).bottom < SMALLEST
        return is_tiny or not (page.bottom - size <= y <= page.top + size and x <= page.right + size)

    def _marks_across(self, size: float, baseline: float, angle: int) -> tuple[list[Mark], tuple[float, ...]]:
        """Return the marks that lie across a line, and where it meets the edges of cells."""
        if (size, baseline, angle) not in self._across:
            marks, walls = list[Mark](), list[float]()
            for mark in self._drawings.marks:
                box = mark.box.turned(angle) if angle else mark.box
                if box.top < baseline or box.bottom > baseline + size:
                    continue
                left, bottom, right, top = box
                low, high = (bottom - baseline) / (size or 1), (top - baseline) / (size or 1)
                is_flat = mark.kind == "rule" and right - left > top - bottom
                if is_flat and 0.15 < (low + high) / 2 < 0.5 and high - low < 0.4:
                    marks.append(mark._replace(box=box))
                elif is_flat or low > 0.2 or high < 0.5:
                    continue
                elif mark.kind in ("rule", "frame"):
                    walls += (left, right)
                else:
                    marks.append(mark._replace(box=box))
            self._across[size, baseline, angle] = marks, tuple(walls)
        return self._across[size, baseline, angle]

    def _apply_marks(self, words: list[Word]) -> None:
        """Take away what is hidden or struck out, and give each link its address."""
        for word in words:
            if word.style.is_hidden:
                word.text = ""
                self._left_out.add(HIDDEN_TEXT)
            for mark in word.style.marks:
                if word.text and mark.box.left <= (word.left + word.right) / 2 <= mark.box.right:
                    self._under.setdefault(mark, []).append(word)
        for mark, under in self._under.items():
            # A chart's or a table's rule goes on past the text that it crosses.
            overhang = max(
                min(w.left for w in under) - mark.box.left, mark.box.right - max(w.right for w in under)
            )
            if mark.kind == "link":
                for word in under:
                    word.url = mark.url
            elif mark.kind != "rule" or overhang < under[0].style.size:
                self._left_out.add(HIDDEN_TEXT if mark.kind == "cover" else STRUCK)
                for word in under:
                    word.text = ""
        for url, group in groupby(words if self._under else (), lambda word: word.url):
            linked = [*group]
            label = "".join(word.text for word in linked)
            for word in linked[: None if label in url or NO_LETTER in label else -1]:
                word.url = ""


def _with_accents(glyphs: list[Word]) -> list[Word]:
    """Put each vowel sign after the letter that it stands over."""
    letters = [one for one in glyphs if not unicodedata.combining(one.text[0])]
    for sign in (one for one in glyphs if letters and unicodedata.combining(one.text[0])):
        own = [one for one in letters if one.style is sign.style]
        letter = min(own or letters, key=lambda one: abs(one.left + one.right - sign.left - sign.right))
        letter.text += sign.text
        if own:
            letter.left, letter.right = min(letter.left, sign.left), max(letter.right, sign.right)
    return letters


def _meet(box: Box, word: Word) -> bool:
    return box.left < word.right and word.left < box.right


def _box(rect: raw.FS_RECTF) -> Box:
    return Box(rect.left, rect.bottom, rect.right, rect.top)
