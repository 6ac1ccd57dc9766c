"""Reads a PDF with PDFium. A page only says where each letter is drawn, so the rest is worked out from that.

`drawings` finds what lies over or under the text, `words` the text, `forms` what was filled in, `lines` joins
words, `tables` finds rows and columns, and `prose` joins the lines that are left.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bot.sources.document import Block, Layout, Paragraph, Table, Unreadable
from bot.sources.formats.marks import OBJECTS, PICTURES
from bot.sources.formats.pdf.drawings import Drawings
from bot.sources.formats.pdf.forms import Form, with_fields
from bot.sources.formats.pdf.layers import switched_off
from bot.sources.formats.pdf.lines import Line, lines_of
from bot.sources.formats.pdf.prose import running_text, without_breaks
from bot.sources.formats.pdf.tables import Cells, table_of, with_rows
from bot.sources.formats.pdf.words import MOSTLY, NO_LETTER, PageText

FEW_LETTERS = 200
"""A page that is mostly a picture and has fewer is a scan, with a stamp or a page number at most."""
NOTABLY = 0.15
"""The share of a page that pictures cover. A logo is below it."""
FOOT = 0.2
"""The share of a page in which a table ends if it is cut off."""
_WORD = re.compile(r"[^\W\d]++")
_ON_A_LAYER = re.compile(rb"/OC\s*+(?:\d|<<)")
_PASTE = "Attach a copy with text, or paste what matters."


def read_pdf(data: bytes) -> Layout:
    """Refuse a file that needs a password, and one in which no page has text that can be read."""
    layout, scanned, garbled = Layout(), list[int](), list[int]()
    with closing(_open(data)) as pdf, closing(Form(pdf, data)) as form:
        layout.left_out.update([OBJECTS] * bool(pdf.count_attachments()))
        tries_forms = bool(_ON_A_LAYER.search(data))
        may_have_layers = b"/OCProperties" in data or b"/ObjStm" in data
        before: list[Line] = []
        """The lines of the page before, if a table ran to its foot."""
        for number in range(1, len(pdf) + 1):
            with closing(pdf[number - 1]) as page:
                drawings = Drawings(
                    page,
                    layout.left_out,
                    switched_off(page, tries_forms=tries_forms) if may_have_layers else (),
                )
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
                found = [*with_rows(lines)]
                layout.blocks += _blocks(found, place, goes_on=_goes_on(found, before))
                foot = drawings.page.bottom + FOOT * (drawings.page.top - drawings.page.bottom)
                tables = [one for one in found if not isinstance(one, Line)]
                before = lines if tables and tables[-1][-1][0][-1].baseline < foot else []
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


def _goes_on(page: Sequence[Line | list[Cells]], before: Sequence[Line]) -> bool:
    """Tell whether only the running head of the page before stands above a page's first table."""
    top = next((one[0][0][0] for one in page if not isinstance(one, Line)), None)
    if top is None or not before:
        return False
    known = {word for line in before for word in _WORD.findall(line.text)}
    above = (one for one in page if isinstance(one, Line) and one.baseline > top.baseline)
    return all(known.issuperset(_WORD.findall(one.text)) and one.size < 1.3 * top.size for one in above)


def _blocks(page: Sequence[Line | list[Cells]], place: str, *, goes_on: bool) -> Iterator[Block]:
    for is_line, group in groupby(page, lambda one: isinstance(one, Line)):
        found = [*group]
        if is_line:
            texts = running_text([one for one in found if isinstance(one, Line)])
            yield from (
                Paragraph(text, place, keeps_lines=True) for text in texts if text.strip(f"{NO_LETTER} \n")
            )
        else:
            for block in (table_of(rows, place) for rows in found if not isinstance(rows, Line)):
                yield block._replace(may_go_on=goes_on) if isinstance(block, Table) else block
                goes_on = False


def _pages(numbers: Sequence[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda one: one[1] - one[0])]
    named = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    if len(named) > 8:
        return f"{len(numbers)} of its pages"
    return f"page{'s' * (len(numbers) > 1)} {', '.join(named)}"
