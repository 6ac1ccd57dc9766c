"""Reads a PDF with PDFium. A page only says where each letter is drawn, so the rest is worked out from that.

`drawings` finds what lies over or under the text, `words` the text, `forms` what was filled in, `lines` joins
words, `tables` finds rows and columns, and `prose` joins the lines that are left.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bot.sources.document import Block, Layout, Paragraph, Unreadable
from bot.sources.formats.marks import OBJECTS, PICTURES
from bot.sources.formats.pdf.drawings import Drawings
from bot.sources.formats.pdf.forms import Form, with_fields
from bot.sources.formats.pdf.lines import Line, lines_of
from bot.sources.formats.pdf.prose import running_text, without_breaks
from bot.sources.formats.pdf.tables import table_of, with_rows
from bot.sources.formats.pdf.words import NO_LETTER, PageText

FEW_LETTERS = 200
"""A page that is mostly a picture and has fewer is a scan, with a stamp or a page number at most."""
MOSTLY, NOTABLY = 0.6, 0.15
"""Shares of a page that pictures cover. A logo is below both."""
_PASTE = "Attach a copy with text, or paste what matters."


def read_pdf(data: bytes) -> Layout:
    """Refuse a file that needs a password, and one in which no page has text that can be read."""
    layout, scanned, garbled = Layout(), list[int](), list[int]()
    with closing(_open(data)) as pdf, closing(Form(pdf, data)) as form:
        layout.left_out.update([OBJECTS] * bool(pdf.count_attachments()))
        for number in range(1, len(pdf) + 1):
            with closing(pdf[number - 1]) as page:
                drawings = Drawings(page, layout.left_out)
                text = PageText(page, drawings, layout.left_out)
                lines = lines_of(with_fields(text.words(), form.fields(page, number - 1)))
            shown = "".join(line.text for line in lines)
            letters = sum(map(str.isalnum, shown))
            if text.is_garbled:
                garbled.append(number)
            elif (not shown and drawings.has_figures) or (
                letters < FEW_LETTERS and drawings.pictured > MOSTLY
            ):
                scanned += [number] * (not text.is_recognised)
            elif drawings.pictured > NOTABLY and not text.is_recognised:
                layout.left_out.add(PICTURES)
            if letters or NO_LETTER not in shown:
                place = f"page {number}" + ", as software read it from a scan" * text.is_recognised
                layout.blocks += _blocks(lines, place)
    if garbled and not layout.blocks:
        raise Unreadable(f"Its fonts do not say which letters they draw, so it has no text to read. {_PASTE}")
    if not layout.blocks:
        raise Unreadable(f"It has no text, and may be a scan. {_PASTE}")
    lacks = [f"Pictures of text are not read, and it may be a scan on {_pages(scanned)}."] * bool(scanned)
    lacks += [f"A font on {_pages(garbled)} does not say which letters it draws."] * bool(garbled)
    layout.lacks = " ".join([*lacks, "Paste what matters from there."]) if lacks else ""
    layout.blocks = without_breaks(layout.blocks)
    return layout


def _open(data: bytes) -> pdfium.PdfDocument:
    """One that only forbids copying or printing opens with no password."""
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("It has a password. Attach a copy without one.") from None
        raise
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        pdf.close()
        raise Unreadable("It is a form that only Adobe’s reader shows. Print it to a PDF, and attach that.")
    return pdf


def _blocks(lines: Sequence[Line], place: str) -> Iterator[Block]:
    for is_line, group in groupby(with_rows(lines), lambda one: isinstance(one, Line)):
        found = [*group]
        if is_line:
            texts = running_text([one for one in found if isinstance(one, Line)])
            yield from (
                Paragraph(text, place, keeps_lines=True) for text in texts if text.strip(f"{NO_LETTER} \n")
            )
        else:
            yield from (table_of(rows, place) for rows in found if not isinstance(rows, Line))


def _pages(numbers: Sequence[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda one: one[1] - one[0])]
    named = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    if len(named) > 8:
        return f"{len(numbers)} of its pages"
    return f"page{'s' * (len(numbers) > 1)} {', '.join(named)}"
