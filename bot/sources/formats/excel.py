"""Reads the visible sheets of an Excel workbook, each cell as it is shown."""

import re
from collections.abc import Iterable
from functools import cache
from xml.etree.ElementTree import Element

from bot.sources.document import Block, Cell, Layout
from bot.sources.formats.drawings import Drawings
from bot.sources.formats.excel_white import Whites
from bot.sources.formats.marks import COMMENTS, HEIGHTS, HIDDEN_TEXT, Font, linked
from bot.sources.formats.number_formats import BUILT_IN, number_cell, text_cell
from bot.sources.formats.package import (
    Package,
    attribute_name,
    first_target,
    is_on,
    is_true,
    target_of,
    targets,
    value_at,
    whole,
)
from bot.sources.formats.sheets import HIDDEN_SHEETS, Area, Sheet

_ADDRESS = re.compile(r"([A-Z]{1,3})\$?(\d{1,7})")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]++)"[,)]')
_COLOURED = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color)", re.IGNORECASE)
_LAST_COLUMN = 16_384
_UNCALCULATED = "Some formulas were saved with no result. Open it in a spreadsheet, save it, and attach that."


def read_excel(package: Package, name: str) -> Layout:
    """Read each cell's result. A formula that was saved without one is shown as the formula."""
    return _Workbook(package, name).read()


class _Workbook:
    def __init__(self, package: Package, name: str) -> None:
        self._package, self._layout = package, Layout()
        self._root, self._relations = package.xml(name), package.relations(name)
        self._from_1904 = is_true(value_at(self._root, "workbookPr", "date1904"))
        self._has_stand_ins = is_true(value_at(self._root, "calcPr", "fullCalcOnLoad"))
        """Programs that cannot calculate store 0 as each result, and ask Excel to do it on opening."""
        self._strings = list(package.xml(first_target(self._relations, "sharedStrings")).iter("si"))
        styles = package.xml(first_target(self._relations, "styles"))
        own = {whole(one.get("numFmtId")): one.get("formatCode", "") for one in styles.findall("numFmts/*")}
        fonts = dict(enumerate(map(_font, _each(styles, "fonts", "font"))))
        codes = BUILT_IN | own
        self._styles = {
            str(index): (
                codes.get(whole(one.get("numFmtId")), ""),
                fonts.get(whole(one.get("fontId")), Font()),
            )
            for index, one in enumerate(_each(styles, "cellXfs", "xf"))
        }
        self._whites = Whites(styles, package.xml(first_target(self._relations, "theme")))
        fills = dict(enumerate(_each(styles, "fills", "fill")))
        inks = dict(enumerate(one.find("color") for one in _each(styles, "fonts", "font")))
        self._bare = {
            str(index): self._whites.has(inks.get(whole(one.get("fontId"))))
            for index, one in enumerate(_each(styles, "cellXfs", "xf"))
            if self._whites.is_bare(fills.get(whole(one.get("fillId"))))
            and not _COLOURED.search(self._styles[str(index)][0])
        }
        """Whether the font is white, for each style that gives a cell no other colour."""
        self._white: dict[Cell, str] = {}
        """What is left of a sheet's cells without their white text."""

    def read(self) -> Layout:
        for entry in self._root.findall("sheets/sheet"):
            part = target_of(self._relations, entry)
            if entry.get("state", "visible") != "visible":
                self._layout.left_out.add(HIDDEN_SHEETS)
            elif part:
                self._layout.blocks += self._sheet(part, Sheet(entry.get("name", "")))
        return self._layout

    def _sheet(self, part: str, sheet: Sheet) -> list[Block]:
        relations, left_out, number = self._package.relations(part), self._layout.left_out, 0
        painted: list[Area] = []
        for element in self._package.stream(
            part, "row", "col", "mergeCell", "hyperlink", "conditionalFormatting", "sqref"
        ):
            is_hidden = is_true(element.get("hidden")) or "0" in (element.get("ht"), element.get("width"))
            if element.tag == "row":
                number = whole(element.get("r"), number + 1)
                sheet.hidden_rows.update([number] * is_hidden)
                sheet.cells[number].update(self._cells(element))
            elif element.tag == "col" and is_hidden:
                last = min(whole(element.get("max")), _LAST_COLUMN)
                sheet.hidden_columns.update(range(max(whole(element.get("min")), 1), last + 1))
            elif element.tag == "mergeCell":
                sheet.merged.append(_area(element))
            elif element.tag in ("conditionalFormatting", "sqref"):
                painted += (
                    _area(Element("", ref=one)) for one in element.get("sqref", element.text or "").split()
                )
            elif element.tag == "hyperlink":
                element.attrib = {attribute_name(name): value for name, value in element.items()}
                for cell in sheet.within(_area(element)):
                    _link(cell, target_of(relations, element))
        for named in map(self._package.xml, targets(relations, "table")):
            sheet.declared.append(_area(named))
            if named.get("headerRowCount") != "0":
                for cell in sheet.within(_area(named)._replace(bottom=_area(named).top)):
                    cell.is_header = True
        if self._white and not (first_target(relations, "image") or first_target(relations, "pivotTable")):
            self._drop_white(sheet, painted + sheet.declared)
        self._white.clear()
        left_out.update([COMMENTS] * bool(first_target(relations, "comments")))
        left_out.update(["form controls"] * bool(first_target(relations, "ctrlProp")))
        table = sheet.table(left_out)
        return [
            table,
            *(block._replace(place=table.place) for block in self._drawn(first_target(relations, "drawing"))),
        ]

    def _drop_white(self, sheet: Sheet, painted: list[Area]) -> None:
        """A table's style or a conditional format may paint a cell, so those keep their white text."""
        if not all(area.top for area in painted):
            return
        kept = {cell for area in set(painted) for cell in sheet.within(area)}
        for cell in self._white.keys() - kept:
            cell.text, cell.value = self._white[cell], None
            self._layout.left_out.add(HIDDEN_TEXT)

    def _drawn(self, part: str) -> list[Block]:
        """The text boxes on a sheet, and the titles of its charts, whose figures are its cells again."""
        drawings = Drawings(self._package, part, self._layout.left_out, reads_figures=False)
        return list(drawings.shapes(self._package.xml(part)))

    def _cells(self, row: Element) -> dict[int, Cell]:
        cells, column = {}, 0
        for element in row:
            column = _column(element.get("r", "").rstrip("0123456789")) or column + 1
            if len(element) and (cell := self._cell(element)).text:
                cells[column] = cell
        return cells

    def _cell(self, element: Element) -> Cell:
        code, font = self._styles.get(element.get("s", "0"), ("", Font()))
        kind, stored, formula = element.get("t"), element.findtext("v"), element.findtext("f")
        left_out = self._layout.left_out
        if formula is not None and (
            stored == "0" if self._has_stand_ins and stored else not stored and kind != "str"
        ):
            self._layout.lacks = _UNCALCULATED
            return Cell(font.show(f"={formula or '…'}", left_out))
        is_white = self._bare.get(element.get("s", "0"))
        seen = "" if is_white else None
        if kind == "inlineStr" or (kind == "s" and stored):
            string = self._strings[int(stored)] if stored and kind == "s" else element.find("is")
            cell = text_cell(text := self._text(string, font), code)
            if is_white is not None and string is not None and string.find("r") is not None:
                seen = text_cell(self._text(self._not_white(string, is_white), font), code).text
        elif not stored:
            return Cell("")
        else:
            text = ("TRUE" if is_true(stored) else "FALSE") if kind == "b" else stored
            if kind == "d":
                cell = Cell(
                    text.removesuffix("Z").removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")
                )
            else:
                cell = (
                    number_cell(text, code, from_1904=self._from_1904) if kind in (None, "n") else Cell(text)
                )
            if font.is_struck or cell.value is None:
                cell.text = font.show(cell.text, left_out)
        if not cell.text and text and not (font.is_struck or cell.value == 0):
            left_out.add(HIDDEN_TEXT)
        if formula and (link := _LINK_FORMULA.match(formula)):
            _link(cell, link[1])
        if seen is not None and seen != cell.text:
            self._white[cell] = seen
        cell.is_bold = font.is_bold
        return cell

    def _not_white(self, string: Element, is_white: bool) -> list[Element]:
        """A run with no settings of its own has the cell's colour."""
        return [
            one
            for one in string
            if not (is_white if one.find("rPr") is None else self._whites.has(one.find("rPr/color")))
        ]

    def _text(self, string: Iterable[Element] | None, font: Font) -> str:
        pieces = []
        for one in () if string is None else string:
            if one.tag in ("t", "r"):
                own, text = one.find("rPr"), one.text if one.tag == "t" else one.findtext("t")
                pieces.append((font if own is None else _font(own)).show(text or "", self._layout.left_out))
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), "".join(pieces))


def _each(styles: Element, group: str, tag: str) -> list[Element]:
    """List a group's entries. One may be stored in two forms, which count as one."""
    return [next(one.iter(tag), one) for one in styles.findall(f"{group}/*")]


def _font(element: Element) -> Font:
    name = value_at(element, "name") or value_at(element, "rFont")
    height = HEIGHTS.get(value_at(element, "vertAlign"), 0)
    return Font(name, height, is_on(element.find("b")), is_on(element.find("strike")))


def _link(cell: Cell, address: str) -> None:
    if cell.value is None:
        cell.text = linked(cell.text, address)


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters[:3])))


def _area(element: Element) -> Area:
    corners = [(int(row), _column(column)) for column, row in _ADDRESS.findall(element.get("ref", ""))]
    return Area(*corners[0], *corners[-1]) if corners else Area(0, 0, 0, 0)
