"""Reads a Word document, with its tables, as it is with any tracked changes accepted."""

import io
from typing import Any

import docx

from bot.sources.document import Heading, Layout, Paragraph, Table, rows_of

_OUTERMOST = ".//*[self::w:p or self::w:tbl][not(ancestor::w:tbl or ancestor::w:p)]"
# A text box is stored twice, the second time for older programs.
_WORDS = (
    ".//*[self::w:t or self::w:br or self::w:p or self::w:tab[parent::w:r]]"
    "[not(ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback'])]"
)


def read_word(data: bytes) -> Layout:
    """Cite each passage by the heading that it is under."""
    file, document = docx.Document(io.BytesIO(data)), Layout()
    styles = {style.style_id: (style.name or "").lower() for style in file.styles}
    for element in file.element.body.xpath(_OUTERMOST):
        if element.tag.endswith("}tbl"):
            rows = ([_text(cell) for cell in row.tc_lst] for row in element.tr_lst)
            document.blocks.append(Table(rows_of(rows)))
        elif styles.get(element.style, "").startswith(("heading", "title")):
            document.blocks.append(Heading(_text(element)))
        else:
            document.blocks.append(Paragraph(_text(element)))
    return document


def _text(element: Any) -> str:
    return "".join((one.text or "") if one.tag.endswith("}t") else " " for one in element.xpath(_WORDS))
