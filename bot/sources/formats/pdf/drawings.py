"""Finds what a PDF's page has over or under its text: rules, boxes, pictures, and its reviewers' marks."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_float, c_int, c_uint, create_string_buffer
from typing import Any, Literal, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bot.sources.formats.marks import COMMENTS

THIN, TALLEST_COVER = 2.5, 40
"""In points."""
DEEPEST = 8
"""Of drawings within drawings."""
MANY_PATHS = 20
"""On a page with no text, so many may be letters that were turned into outlines."""
BLACK, WHITE = (0, 0, 0, 255), 250
"""A colour whose parts are all as high as the second is white."""

_REMARKS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_CARET)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Box(NamedTuple):
    """A rectangle on the page, whose y grows upwards."""

    left: float
    bottom: float
    right: float
    top: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def turned(self, angle: int) -> "Box":
        """Return it as it is seen by someone who reads text that is set at this angle."""
        if not angle:
            return self
        corners = [turned(x, y, angle) for x in (self.left, self.right) for y in (self.bottom, self.top)]
        xs, ys = zip(*corners, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, y * cos - x * sin


class Mark(NamedTuple):
    """Something that may bear on the text where it lies. A `frame` is an outline, and a `cover` is opaque."""

    kind: Literal["rule", "frame", "cover", "strike", "link"]
    box: Box
    order: int = 0
    url: str = ""


class Drawings:
    """All of a page that is not its text."""

    def __init__(self, page: pdfium.PdfPage, left_out: set[str], hidden: Sequence[Any] = ()) -> None:
        self.hidden = {bytes(one) for one in hidden}
        """The addresses of what is on a layer that is switched off."""
        self.marks: list[Mark] = []
        self.pictures: list[Box] = []
        self.backdrops: list[Box] = []
        """What white text would be seen against."""
        self.texts: dict[bytes, tuple[int, pdfium.PdfMatrix | None]] = {}
        """When each piece of text is drawn, and how what it is part of is placed, by its address."""
        self.page, self._paths = Box(*page.get_bbox()), 0
        count = raw.FPDFPage_CountObjects(page.raw)
        self._add([raw.FPDFPage_GetObject(page.raw, at) for at in range(count)], None, DEEPEST)
        for annotation, kind in annotations(page):
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                self.marks += (Mark("strike", box) for box in _marked(annotation))
            elif kind == raw.FPDF_ANNOT_LINK and (url := _address(page, annotation)):
                self.marks += (Mark("link", box, url=url) for box in _marked(annotation))
            # With no text, its length is that of the closing NUL.
            has_words = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0) > 2
            if kind in _REMARKS or (has_words and raw.FPDF_ANNOT_LINE <= kind <= raw.FPDF_ANNOT_INK):
                left_out.add(COMMENTS)

    @property
    def pictured(self) -> float:
        """The share of the page that pictures cover."""
        return sum(map(_area, self.pictures)) / max(_area(self.page), 1)

    @property
    def has_figures(self) -> bool:
        return bool(self.pictures) or self._paths > MANY_PATHS

    def _add(self, objects: list[Any], matrix: pdfium.PdfMatrix | None, depth: int) -> None:
        for one in objects:
            kind = raw.FPDFPageObj_GetType(one)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts[bytes(one)] = len(self.texts), matrix
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth:
                raw.FPDFPageObj_GetMatrix(one, own := raw.FS_MATRIX())
                inner = [
                    raw.FPDFFormObj_GetObject(one, at) for at in range(raw.FPDFFormObj_CountObjects(one))
                ]
                self._add(
                    inner, pdfium.PdfMatrix.from_raw(own).multiply(matrix or pdfium.PdfMatrix()), depth - 1
                )
            elif bytes(one) not in self.hidden:
                box = Box(*matrix.on_rect(*bounds(one))) if matrix else bounds(one)
                if kind == raw.FPDF_PAGEOBJ_PATH:
                    self._add_path(one, box)
                else:
                    self.backdrops.append(box)
                    self.pictures += [box] * (kind == raw.FPDF_PAGEOBJ_IMAGE)

    def _add_path(self, path: Any, box: Box) -> None:
        raw.FPDFPath_GetDrawMode(path, fill := c_int(), stroke := c_int())
        shortest, segments = min(box.top - box.bottom, box.right - box.left), raw.FPDFPath_CountSegments(path)
        self._paths += 1 + segments // 10
        if shortest <= THIN or segments == 2:
            self.marks.append(Mark("rule", box))
            return
        if fill.value and min(colour(path)[:3]) < WHITE:
            self.backdrops.append(box)
        if segments > 5:
            return
        if stroke.value:
            self.marks.append(Mark("frame", box))
        if fill.value and shortest < TALLEST_COVER and not raw.FPDFPageObj_HasTransparency(path):
            self.marks.append(Mark("cover", box, len(self.texts)))


def colour(drawn: Any) -> tuple[int, ...]:
    """Return the red, green, blue and opacity that something is filled with."""
    red, green, blue, opacity = c_uint(), c_uint(), c_uint(), c_uint()
    is_known = raw.FPDFPageObj_GetFillColor(drawn, red, green, blue, opacity)
    return (red.value, green.value, blue.value, opacity.value) if is_known else BLACK


def bounds(drawn: Any) -> Box:
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
    return Box(left.value, bottom.value, right.value, top.value)


def annotations(page: pdfium.PdfPage) -> Iterator[tuple[Any, int]]:
    """Yield each annotation that is shown, with its subtype."""
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        with _annotation(page, index) as one:
            if one and not raw.FPDFAnnot_GetFlags(one) & _UNSEEN:
                yield one, raw.FPDFAnnot_GetSubtype(one)


def box_of(annotation: Any) -> Box:
    raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return Box(left, bottom, right, top)


@contextmanager
def _annotation(page: pdfium.PdfPage, index: int) -> Iterator[Any]:
    annotation = raw.FPDFPage_GetAnnot(page.raw, index)
    try:
        yield annotation
    finally:
        raw.FPDFPage_CloseAnnot(annotation)


def _marked(annotation: Any) -> list[Box]:
    """Return a box for each line that it marks."""
    boxes = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append(Box(min(xs), min(ys), max(xs), max(ys)))
    return boxes or [box_of(annotation)]


def _address(page: pdfium.PdfPage, annotation: Any) -> str:
    action, address = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation)), create_string_buffer(2048)
    raw.FPDFAction_GetURIPath(page.pdf.raw, action, address, len(address))
    return address.value.decode(errors="replace")


def _area(box: Box) -> float:
    return (box.right - box.left) * (box.top - box.bottom)
