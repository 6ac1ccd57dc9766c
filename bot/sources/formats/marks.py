"""Writes in plain text what a document shows by its type: raised and lowered text, signs and links."""

import re
from typing import NamedTuple

STRUCK, HIDDEN_TEXT, PICTURES = "struck-out text", "hidden text", "pictures"
COMMENTS, OBJECTS = "comments", "embedded files"
"""What readers leave out."""

HEIGHTS = {"superscript": 1, "subscript": -1}

_LINK_FIELD = re.compile(r'\s*+HYPERLINK\s++"?([^"\s]++)')
_PLAIN = "0123456789+-−–=()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_FIGURES = re.compile(r"[\d+\-−–=(), ]++", re.ASCII)
# The "th" of 4th, a dagger or "[1]" cannot be taken for part of a figure.
_APART = re.compile(r"[^\W\d_]{2,}+|\W*+|\[.*\]", re.DOTALL)
_UNSEEN = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# The last two are the bullets of Symbol and Wingdings.
_USUAL = str.maketrans("\u2010\u2011\uf0b7\uf0a7", "--••")
_SYMBOL = (
    "abcdefghijklmnopqrstuvwxyzDFGLPQSWXY-£³±´¸¹»¥®¬Ö·Þå",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΞΨ−≤≥±×÷≠≈∞→←√•⇒∑",
)
_SIGN_FONTS = {
    "symbol": {sign: sign for sign in "0123456789 !#%&()+,./:;<=>?[]_{|}°"}
    | dict(zip(*_SYMBOL, strict=True)),
    "wingdings": dict(zip(" üûþýx¨oqJKLàßáâèlnt§«", " ✓✗☑☒☒☐☐☐☺😐☹→←↑↓→●■◆▪★", strict=True)),
    "wingdings 2": dict(zip(" POQRST£", " ✓✗☒☑☒☒☐", strict=True)),
    "webdings": dict(zip(" ar", " ✓✗", strict=True)),
}
"""Fonts that draw signs in the places of letters."""


class Font(NamedTuple):
    """How a stretch of text is set."""

    name: str = ""
    height: int = 0
    """Above 0 it is raised, and below 0 lowered."""
    is_bold: bool = False
    is_struck: bool = False
    is_hidden: bool = False

    def show(self, text: str, left_out: set[str]) -> str:
        if (self.is_struck or self.is_hidden) and text.strip():
            left_out.add(HIDDEN_TEXT if self.is_hidden else STRUCK)
            return ""
        return shifted(symbols(text, self.name), self.height)


def shifted(text: str, height: int) -> str:
    return raised(text) if height > 0 else lowered(text) if height < 0 else text


def raised(text: str) -> str:
    """Write 2 as ², so that it does not join the figure before it."""
    if _FIGURES.fullmatch(text):
        return text.translate(_RAISED)
    return text if _APART.fullmatch(text.strip()) else _marked("^", text)


def lowered(text: str) -> str:
    """Write 2 as ₂."""
    return text.translate(_LOWERED) if _FIGURES.fullmatch(text) else _marked("_", text)


def _marked(sign: str, text: str) -> str:
    bare = text.strip()
    return text.replace(bare, sign + (bare if len(bare) == 1 else f"({bare})")) if bare else text


def symbols(text: str, font: str) -> str:
    """Write what a font such as Wingdings draws, in which "ü" is a tick."""
    if (signs := _SIGN_FONTS.get(font.lower())) is None:
        return text
    codes = (ord(sign) - 0xF000 if "\uf000" <= sign <= "\uf0ff" else ord(sign) for sign in text)
    return "".join(chr(code) if code > 0xFF else signs.get(chr(code), "[symbol]") for code in codes)


def ticked(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def linked(label: str, address: str) -> str:
    """Write a link as `label (address)`. Only a web address is kept."""
    bare, address = label.strip(), address.strip().replace(" ", "%20")
    if not bare or not address.lower().startswith(("http://", "https://")):
        return label
    if bare.rstrip("/") == address.rstrip("/"):
        return label
    return f"{label.rstrip()} ({address}){label[len(label.rstrip()) :]}"


def field_address(code: str) -> str:
    """Return the address in the code of a Word field that is a link."""
    return found[1] if (found := _LINK_FIELD.match(code)) else ""


def visible(text: str) -> str:
    """Drop soft hyphens and other characters that are not drawn, and write a hyphen as the usual one."""
    return text if text.isascii() else _UNSEEN.sub("", text).translate(_USUAL)
