"""Writes Markdown as a Word file."""

import io
import re
from typing import TYPE_CHECKING

from bot.text.markdown import Line, Table, parse, plain

if TYPE_CHECKING:
    from docx.text.paragraph import Paragraph

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def word_file(markdown: str) -> bytes:
    """Return the document with Word's own headings, lists and tables."""
    from docx import Document
    from docx.shared import Cm

    document, parts = Document(), parse(_NOT_IN_XML.sub("", markdown), links=True)
    document.core_properties.author, document.core_properties.comments = "Moot", ""
    document.sections[0].left_margin = document.sections[0].right_margin = Cm(2.2)
    for part in parts:
        if isinstance(part, Table):
            table = document.add_table(0, len(part.rows[0]), "Light Grid Accent 1")
            for row in part.rows:
                for cell, line in zip(table.add_row().cells, row, strict=True):
                    _fill(cell.paragraphs[0], line)
        elif part.kind == "heading":
            document.add_heading(plain(part.spans), part.level - 1)
        elif part.kind == "item":
            # Word would number on from one list to the next, and citations refer to these numbers.
            style, number = ("List Bullet", "") if part.number is None else ("List", f"{part.number}. ")
            _fill(document.add_paragraph(number, style + " 2" * (part.level > 1)), part.spans)
        else:
            _fill(document.add_paragraph(), part.spans)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _fill(paragraph: "Paragraph", line: Line) -> None:
    for span in line:
        run = paragraph.add_run(f"{span.text} ({span.url})" if span.url else span.text)
        run.bold, run.italic = span.bold or None, span.italic or None
        run.font.name = "Consolas" if span.code else None
