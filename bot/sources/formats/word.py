"""Reads a Word document, with its tables, as it is with any tracked changes accepted."""

import io
from typing import Any

import docx

from bot.sources.document import Document
from bot.sources.formats.table import table
from bot.sources.formats.text import prose
from bot.text.masking import mask

_OUTERMOST = ".//*[self::w:p or self::w:tbl][not(ancestor::w:tbl or ancestor::w:p)]"
# A text box is stored twice, the second time for older programs.
_WORDS = (
    ".//*[self::w:t or self::w:br or self::w:p or self::w:tab[parent::w:r]]"
    "[not(ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback'])]"
)


def read_word(data: bytes) -> Document:
    """Cite each passage by the heading that it is under."""
    file, document, place = docx.Document(io.BytesIO(data)), Document(), ""
    styles = {style.style_id: (style.name or "").lower() for style in file.styles}
    for element in file.element.body.xpath(_OUTERMOST):
        if element.tag.endswith("}tbl"):
            rows = ([_text(cell) for cell in row.tc_lst] for row in element.tr_lst)
            document.parts += table(rows, f"{place}, table".lstrip(", "))
        elif styles.get(element.style, "").startswith(("heading", "title")):
            document.parts += prose(heading := _text(element))
            place = f"under “{' '.join(mask(heading).split())[:60]}”"
        else:
            document.parts += prose(_text(element), place)
    return document


def _text(element: Any) -> str:
    return "".join((one.text or "") if one.tag.endswith("}t") else " " for one in element.xpath(_WORDS))
