"""Finds what a PDF's page has on layers that are switched off.

PDFium does not say which those are, but it does not draw them. So each part of a layer is drawn alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from ctypes import c_ulong
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MOST_PARTS, DEEPEST, PIXELS = 200, 8, 400
"""Of a page: the parts that are tried, drawings within drawings, and the longer side of a trial."""
_LAYER = "OC\0".encode("utf-16-le")


def switched_off(page: pdfium.PdfPage, *, tries_forms: bool) -> list[Any]:
    """Return the texts and paths. A drawing within the page may be on a layer with no mark that says so."""
    top = [raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page.raw))]
    leaves, parts = [*_leaves(top, b"", tries_forms, DEEPEST)], defaultdict[bytes, list[Any]](list)
    for part, one in leaves:
        if part and raw.FPDFPageObj_GetType(one) in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH):
            parts[part].append(one)
    if not parts:
        return []
    _activate([one for _, one in leaves], False)
    hidden = [
        one
        for part in islice(parts.values(), MOST_PARTS)
        if not (_draws(page, part[:3]) or _draws(page, part[3:])) and any(_has_ink(page, one) for one in part)
        for one in part
    ]
    _activate([one for _, one in leaves], True)
    return hidden


def _leaves(
    objects: Sequence[Any], outer: bytes, tries_forms: bool, depth: int
) -> Iterator[tuple[bytes, Any]]:
    for one in objects:
        marks = (raw.FPDFPageObj_GetMark(one, at) for at in range(raw.FPDFPageObj_CountMarks(one)))
        part = outer + b"".join(bytes(mark) for mark in marks if _is_layer(mark))
        if raw.FPDFPageObj_GetType(one) == raw.FPDF_PAGEOBJ_FORM and depth:
            inner = [raw.FPDFFormObj_GetObject(one, at) for at in range(raw.FPDFFormObj_CountObjects(one))]
            yield from _leaves(inner, part + bytes(one) * tries_forms, tries_forms, depth - 1)
        else:
            yield part, one


def _is_layer(mark: Any) -> bool:
    raw.FPDFPageObjMark_GetName(mark, name := (raw.FPDF_WCHAR * 3)(), len(_LAYER), c_ulong())
    return bytes(name) == _LAYER


def _activate(objects: Sequence[Any], is_active: bool) -> None:
    for one in objects:
        raw.FPDFPageObj_SetIsActive(one, is_active)


def _draws(page: pdfium.PdfPage, objects: Sequence[Any]) -> bool:
    _activate(objects, True)
    scale = PIXELS / max(*page.get_size(), 1)
    with closing(
        page.render(scale, may_draw_forms=False, draw_annots=False, fill_color=(0, 0, 0, 0))
    ) as drawn:
        _activate(objects, False)
        return _is_inked(drawn)


def _has_ink(page: pdfium.PdfPage, drawn: Any) -> bool:
    """Without this test, a scan's unseen text and a font that is not installed would pass for hidden."""
    if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_PATH:
        return True
    alone = raw.FPDFTextObj_GetRenderedBitmap(page.pdf.raw, page.raw, drawn, 1)
    return bool(alone) and _is_inked(pdfium.PdfBitmap.from_raw(alone))


def _is_inked(bitmap: pdfium.PdfBitmap) -> bool:
    return (pixels := bytes(bitmap.buffer)) != bytes(len(pixels))
