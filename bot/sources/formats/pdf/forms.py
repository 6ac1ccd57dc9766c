"""Reads what was filled in or typed on a PDF's page, and puts it among the words where it is shown."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from dataclasses import replace
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bot.sources.formats.marks import ticked
from bot.sources.formats.pdf.drawings import Box, annotations, box_of
from bot.sources.formats.pdf.words import Style, Word

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_BLANK = re.compile(r"_{2,}")


class Field(NamedTuple):
    """What a field shows, and the name that its form gives it for people."""

    text: str
    box: Box
    label: str = ""


class Form:
    """A file's fields. It is made before any page is loaded."""

    def __init__(self, pdf: pdfium.PdfDocument, data: bytes) -> None:
        pdf.init_forms()
        self._form, self._data = pdf.formenv.raw if pdf.formenv else None, data
        self._flat: pdfium.PdfDocument | None = None

    def close(self) -> None:
        if self._flat is not None:
            self._flat.close()

    def fields(self, page: pdfium.PdfPage, index: int) -> list[Field]:
        """Return a page's fields that show something, and the text that was typed on it."""
        fields = []
        for one, kind in annotations(page):
            if kind == raw.FPDF_ANNOT_FREETEXT:
                fields.append(Field(_text(raw.FPDFAnnot_GetStringValue, one, b"Contents"), box_of(one)))
            elif kind == raw.FPDF_ANNOT_WIDGET:
                label = _text(raw.FPDFAnnot_GetFormFieldAlternateName, self._form, one)
                fields.append(Field(self._value(one, index), box_of(one), label))
        return [field for field in fields if field.text]

    def _value(self, widget: Any, index: int) -> str:
        """A file that was put together from others may have fields, and no form."""
        form, state = self._form, _text(raw.FPDFAnnot_GetStringValue, widget, b"AS")
        kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
        if kind in _TICKED or (kind < 0 and state):
            return ticked(state != "Off" if state else bool(raw.FPDFAnnot_IsChecked(form, widget)))
        if kind < 0:
            return _text(raw.FPDFAnnot_GetStringValue, widget, b"V")
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget)) if kind in _CHOSEN else ()
        if chosen := [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, widget, at)]:
            return ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, widget, at) for at in chosen)
        if raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
            return ""
        value = _text(raw.FPDFAnnot_GetFormFieldValue, form, widget)
        script = (
            raw.FPDFAnnot_GetFormAdditionalActionJavaScript,
            form,
            widget,
            raw.FPDF_ANNOT_AACTION_FORMAT,
        )
        return (value and _text(*script) and self._as_drawn(index, box_of(widget))) or value

    def _as_drawn(self, index: int, box: Box) -> str:
        """Return what a field was last drawn as: a script shows 0.15 as 15%, and none is run here."""
        if self._flat is None:
            self._flat = pdfium.PdfDocument(self._data)
        with closing(self._flat[index]) as page:
            raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
        with closing(self._flat[index]) as page:
            return " ".join(_BLANK.sub("", page.get_textpage().get_text_bounded(*box)).split())


def with_fields(words: list[Word], fields: Sequence[Field]) -> list[Word]:
    """Put each field among the words on its line or, with none there, after the line above it."""
    for word in words if fields else ():
        word.text = _BLANK.sub("", word.text) * (word.text != "_")
    angle = words[0].style.angle if words else 0
    turned = (field._replace(box=field.box.turned(angle)) for field in fields)
    for text, box, label in sorted(turned, key=lambda field: (-round(field.box.top / 4), field.box.left)):
        level = [at for at, word in enumerate(words) if box.bottom - 2 <= word.style.baseline <= box.top - 4]
        if before := [at for at in level if words[at].left < box.left]:
            at = max(before, key=lambda at: (round(words[at].style.baseline / 4), words[at].left))
            style, at = words[at].style, at + 1
        elif level:
            at = min(level, key=lambda at: words[at].left)
            style = words[at].style
        else:
            above = [at for at, word in enumerate(words) if word.style.baseline > box.bottom]
            at = max(above, key=lambda at: (-round(words[at].style.baseline / 4), at), default=-1) + 1
            style = Style(words[at - 1].style.size if words else 10, max(box.bottom + 2, box.top - 14), angle)
            text = f"{label.rstrip(': ')}: {text}" if label else text
        words.insert(at, Word(f"{text} ", box.left, box.right, replace(style, is_hidden=False)))
    return words


def _text(function: Callable[..., int], *given: Any) -> str:
    """Call one of PDFium's functions that write UTF-16 to a buffer."""
    buffer = create_string_buffer(size := function(*given, None, 0))
    function(*given, cast(buffer, POINTER(c_ushort)), size)
    return " ".join(buffer.raw.decode("utf-16-le", "replace").rstrip("\0").split())
