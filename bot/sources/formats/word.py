"""Reads a Word document as it is shown, with any tracked changes accepted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from xml.etree.ElementTree import Element

from bot.sources.document import Block, Heading, Layout, Paragraph
from bot.sources.formats.boxes import Box, lay_out, text_of
from bot.sources.formats.drawings import Drawings
from bot.sources.formats.equations import office_math
from bot.sources.formats.marks import (
    COMMENTS,
    HEIGHTS,
    HIDDEN_TEXT,
    OBJECTS,
    PICTURES,
    STRUCK,
    Font,
    field_address,
    linked,
    symbols,
    ticked,
)
from bot.sources.formats.numbering import numeral
from bot.sources.formats.package import (
    Package,
    first_target,
    is_on,
    is_true,
    target_of,
    targets,
    value_at,
    whole,
)
from bot.sources.formats.passages import join_short_lines, margins
from bot.sources.formats.word_styles import Numbers, Styles
from bot.sources.formats.word_white import white_runs

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo", "smartTag")


def read_word(package: Package, name: str) -> Layout:
    """Read the body, then its notes, and last what stands at the top and foot of its pages."""
    relations, layout = package.relations(name), Layout()
    styles = Styles(package.xml(first_target(relations, "styles")))
    numbers = Numbers(package.xml(first_target(relations, "numbering")), styles)
    body = _Story(package, name, styles, numbers, layout.left_out)
    xml = cache(package.xml)
    edges = [xml(part) for kind in ("header", "footer") for part in targets(relations, kind)]
    body.white = white_runs(xml(name), edges, styles)
    layout.blocks += [*join_short_lines(body.blocks(xml(name).findall("body/*"))), Heading("", 0)]
    for kind, marks in body.notes.items():
        part = first_target(relations, f"{kind}s")
        story = _Story(package, part, styles, numbers, layout.left_out)
        for note in package.xml(part):
            if mark := marks.get(note.get("id", "")):
                layout.blocks.append(Paragraph(text_of(story.blocks(note)), f"{kind} {mark}"))
    for kind in ("header", "footer"):
        # A logo up there is not worth a remark.
        stories = ((_Story(package, part, styles, numbers, set()), part) for part in targets(relations, kind))
        layout.blocks += margins(kind, (story.blocks(xml(part)) for story, part in stories))
    return layout


@dataclass
class _Field:
    """A field that is open: first comes its code, which is not shown, and then its result."""

    code: str = ""
    is_shown: bool = False
    is_choice: bool = False


@dataclass
class _Line:
    """A paragraph that is being read."""

    style: str
    floating: list[Block] = field(default_factory=list)
    """The text boxes and charts that hang on it."""


class _Story:
    """One flow of text, such as the body or the footnotes."""

    def __init__(
        self, package: Package, name: str, styles: Styles, numbers: Numbers, left_out: set[str]
    ) -> None:
        self._drawings = Drawings(package, name, left_out)
        self._styles, self._numbers, self._left_out = styles, numbers, left_out
        self._fields: list[_Field] = []
        self.white: set[Element] = set()
        """The runs that are white on white."""
        self._plain_runs = 0
        """Runs so far that are not bold. A cell that adds none is bold."""
        self.notes: dict[str, dict[str, str]] = {"footnote": {}, "endnote": {}}
        """The mark of each note that is referred to, by its id."""

    def blocks(self, elements: Iterable[Element]) -> list[Block]:
        found: list[Block] = []
        for element in _unwrapped(elements):
            match element.tag:
                case "p":
                    found += self._paragraph(element)
                case "tbl":
                    found += self._table(element)
                case "oMath" | "oMathPara":
                    found.append(Paragraph(office_math(element)))
                case "altChunk":
                    self._left_out.add(OBJECTS)
        return found

    def _paragraph(self, element: Element) -> list[Block]:
        own = element.find("pPr")
        line = _Line(value_at(own, "pStyle"))
        text = self._inline(element, line)
        # A field that never ends must not take the rest of the document for its code.
        self._fields = [one for one in self._fields if one.is_shown]
        mark = self._styles.of_run(element.find("pPr/rPr"), line.style)
        is_gone = "del" in mark or "moveFrom" in mark or is_on(mark.get("vanish"))
        label = "" if is_gone and not text.strip() else self._numbers.label(own, line.style)
        if not text.strip():
            return line.floating
        text, level = f"{label} {text}".strip(), self._styles.heading_level(own, line.style)
        return [Paragraph(text) if level is None else Heading(text, level), *line.floating]

    def _inline(self, parent: Element, line: _Line) -> str:
        pieces, last = [], ""
        for element in _unwrapped(parent):
            match element.tag:
                case "r":
                    pieces.append(self._run(element, line))
                case "del":
                    self._left_out.add(STRUCK)
                case "oMath" | "oMathPara":
                    pieces.append("; " * last.startswith("oMath") + office_math(element))
                case "hyperlink":
                    address, anchor = target_of(self._drawings.relations, element), element.get("anchor")
                    pieces.append(linked(self._inline(element, line), address + f"#{anchor}" * bool(anchor)))
                case "fldSimple":
                    pieces.append(self._inline(element, line) + _address_in(element.get("instr", "")))
                case "dir" | "bdo" | "subDoc":
                    pieces.append(self._inline(element, line))
            last = element.tag
        return "".join(pieces)

    def _run(self, run: Element, line: _Line) -> str:
        look = self._styles.of_run(run.find("rPr"), line.style)
        is_struck, is_hidden = (
            is_on(look.get("strike")) or is_on(look.get("dstrike")),
            is_on(look.get("vanish")) or run in self.white,
        )
        name = look["rFonts"].get("ascii", "") if "rFonts" in look else ""
        own = _Line("") if is_struck or is_hidden else line
        text = "".join(self._piece(one, own, name) for one in _unwrapped(run))
        if not text.strip():
            return text
        height = HEIGHTS.get(look["vertAlign"].get("val", ""), 0) if "vertAlign" in look else 0
        if run.find("footnoteReference") is not None or run.find("endnoteReference") is not None:
            text, height = text if text.isdigit() else f"[{text}]", 1
        elif "position" in look and whole(look["position"].get("val")) >= 4 and len(text.strip()) <= 2:
            height = 1
        text = Font("", height, False, is_struck, is_hidden).show(text, self._left_out)
        self._plain_runs += bool(text) and not is_on(look.get("b"))
        return text

    def _piece(self, element: Element, line: _Line, font: str) -> str:
        match element.tag:
            case "fldChar":
                return self._field(element)
            case "instrText" if self._fields:
                self._fields[-1].code += element.text or ""
            case _ if self._fields and not all(one.is_shown for one in self._fields):
                pass
            case "t":
                return symbols(element.text or "", font)
            case "sym":
                return symbols(chr(int(element.get("char", "20"), 16)), element.get("font", ""))
            case "ruby":
                return "".join(self._inline(base, line) for base in element.findall("rubyBase"))
            case "footnoteReference" | "endnoteReference":
                marks = self.notes[element.tag.removesuffix("Reference")]
                mark = numeral(len(marks) + 1, "i" if element.tag == "endnoteReference" else "1")
                return marks.setdefault(element.get("id", ""), mark)
            case "commentReference":
                self._left_out.add(COMMENTS)
            case "object":
                self._left_out.add(OBJECTS)
            case "drawing" | "pict":
                line.floating += self._drawing(element)
        return _SIGNS.get(element.tag, "")

    def _field(self, element: Element) -> str:
        match element.get("fldCharType"):
            case "begin":
                choice = _chosen(element)
                # Some programs store a form's choice again as the field's result.
                self._fields.append(_Field(is_choice=bool(choice)))
                return choice
            case "separate" if self._fields:
                self._fields[-1].is_shown = not self._fields[-1].is_choice
            case "end" if self._fields:
                return _address_in(self._fields.pop().code)
        return ""

    def _drawing(self, parent: Element) -> Iterator[Block]:
        for element in _unwrapped(parent):
            if element.tag == "docPr" and is_true(element.get("hidden")):
                self._left_out.add(HIDDEN_TEXT)
                return
            if element.tag == "txbxContent":
                yield from self.blocks(element)
            elif element.tag in ("blip", "imagedata"):
                self._left_out.update([PICTURES] * any(name.startswith("r:") for name in element.attrib))
            elif element.tag in ("chart", "relIds", "txBody"):
                yield from self._drawings.content(element)
            else:
                yield from self._drawing(element)

    def _table(self, table: Element) -> list[Block]:
        rows: list[list[Box]] = []
        above: dict[int, Box] = {}
        for row in (one for one in _unwrapped(table) if one.tag == "tr"):
            if row.find("trPr/del") is not None:
                self._left_out.add(STRUCK)
                continue
            column = whole(value_at(row, "trPr/gridBefore"))
            boxes, starts = [Box([], columns=column)] * bool(column), {}
            for cell in (one for one in _unwrapped(row) if one.tag == "tc"):
                width = whole(value_at(cell, "tcPr/gridSpan"), 1)
                if _continues(cell, "vMerge") and column in above:
                    starts[column] = above[column]
                    above[column].rows += 1
                elif _continues(cell, "hMerge") and boxes:
                    boxes[-1].columns += width
                else:
                    before, blocks = self._plain_runs, self.blocks(cell)
                    is_header = is_on(row.find("trPr/tblHeader"))
                    starts[column] = Box(blocks, 1, width, is_header, before == self._plain_runs)
                    boxes.append(starts[column])
                column += width
            rows.append(boxes)
            above = starts
        return lay_out(rows)


def _unwrapped(elements: Iterable[Element]) -> Iterator[Element]:
    """Look through controls and insertions. Of content that is stored twice, take it once."""
    for element in elements:
        if element.tag in _WRAPPERS:
            yield from _unwrapped(element)
        elif element.tag == "AlternateContent":
            # An emoji's first form is a code, and its second is the character.
            yield from _unwrapped(
                one
                for form in (element[:1] if element.find("*/symEx") is None else element[-1:])
                for one in form
            )
        else:
            yield element


def _continues(cell: Element, tag: str) -> bool:
    found = cell.find(f"tcPr/{tag}")
    return found is not None and found.get("val") != "restart"


def _address_in(code: str) -> str:
    return linked("-", field_address(code))[1:]


def _chosen(start: Element) -> str:
    """What an old form's box or drop-down shows, which is stored with the field and not as its result."""
    if (box := start.find("ffData/checkBox")) is not None:
        return ticked(is_on(box.find("default" if box.find("checked") is None else "checked")))
    entries = start.findall("ffData/ddList/listEntry")
    index = whole(value_at(start, "ffData/ddList/result") or value_at(start, "ffData/ddList/default"))
    return entries[index].get("val", "") if index < len(entries) else ""
