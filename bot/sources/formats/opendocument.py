"""Reads OpenDocument texts, spreadsheets and presentations."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from bot.sources.document import Block, Cell, Heading, Layout, Paragraph, Unreadable
from bot.sources.formats.boxes import text_of
from bot.sources.formats.number_formats import signed
from bot.sources.formats.opendocument_text import Text, is_bold, rows_in
from bot.sources.formats.package import Package, value_at, whole
from bot.sources.formats.passages import join_short_lines, margins
from bot.sources.formats.sheets import HIDDEN_SHEETS, Area, Sheet
from bot.sources.formats.slides import HIDDEN_SLIDES, Shape, arranged, slide_blocks
from bot.text.masking import mask

_MOST_CELLS = 1_000_000
"""A file of a few bytes can say that a cell is repeated a million times."""
_NUMBER_STYLES = ("number-style", "currency-style", "percentage-style")
_LENGTH = re.compile(r"(-?[\d.]++)(cm|mm|in|pt)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}
_DATE_IN_FIGURES = re.compile(r"\d++[./-] ?\d++[./-] ?\d++\.?( \d++:\d\d.*+)?")


def read_opendocument(package: Package) -> Layout:
    """Read a text with its notes and margins, a workbook's visible sheets, or a deck's visible slides."""
    if package.xml("META-INF/manifest.xml").find("*/encryption-data") is not None:
        raise Unreadable("It has a password. Attach a copy without one.")
    styles, content = package.xml("styles.xml"), package.xml("content.xml")
    layout = Layout()
    text = Text(package, (styles, content), layout.left_out)
    for body in content.findall("body/*"):
        if body.tag == "spreadsheet":
            layout.blocks += (block for table in body.findall("table") for block in _sheet(table, text))
        elif body.tag == "text":
            layout.blocks += [*join_short_lines(text.blocks(body)), Heading("", 0), *text.notes]
            edges = Text(package, [styles], set())
            for kind in ("header", "footer"):
                layout.blocks += margins(kind, map(edges.blocks, styles.findall(f"master-styles/*/{kind}")))
        else:
            layout.blocks += _slides(body, text, styles)
    return layout


def _slides(body: Element, text: Text, styles: Element) -> Iterator[Block]:
    paper = value_at(styles, "master-styles/master-page", "page-layout-name")
    size = _lengths(text.settings("page-layout", paper), "page-width", "page-height")
    for number, page in enumerate(body.findall("page"), 1):
        if text.settings("drawing-page", page.get("style-name", "")).get("visibility") == "hidden":
            text.left_out.add(HIDDEN_SLIDES)
        else:
            notes = page.findall("notes/frame[@class='notes']")
            shapes = arranged([_shape(one, text) for one in page], size, text.left_out)
            yield from slide_blocks(
                number, shapes, (one for note in notes for one in _shape(note, text).blocks)
            )


def _shape(element: Element, text: Text) -> Shape:
    """The lines of one shape are quoted together."""
    blocks = text.blocks([element])
    if blocks and all(isinstance(one, Paragraph) for one in blocks):
        blocks = [Paragraph(text_of(blocks), keeps_lines=True)]
    return Shape(blocks, _lengths(element.attrib, "x", "y", "width", "height"))


def _lengths(settings: dict[str, str], *names: str) -> list[float]:
    found = (_LENGTH.fullmatch(settings.get(name, "")) for name in names)
    return [float(one[1]) * _POINTS[one[2]] for one in found if one]


def _sheet(table: Element, text: Text) -> list[Block]:
    if text.settings("table", table.get("style-name", "")).get("display") == "false":
        text.left_out.add(HIDDEN_SHEETS)
        return []
    sheet, styles, room = Sheet(table.get("name", "")), dict[int, str](), _MOST_CELLS
    for columns, element in _repeated(rows_in(table, "table-column"), "columns"):
        styles |= dict.fromkeys(columns[:1024], element.get("default-cell-style-name", ""))
        sheet.hidden_columns.update(columns[:1024] if _is_hidden(element) else ())
    for numbers, row in _repeated(rows_in(table), "rows"):
        sheet.hidden_rows.update(numbers[:_MOST_CELLS] if _is_hidden(row) else ())
        for columns, element in _repeated(iter(row), "columns"):
            if element.tag != "table-cell" or not (len(element) or element.get("value-type")):
                continue
            style = (
                element.get("style-name")
                or row.get("default-cell-style-name")
                or styles.get(columns.start, "")
            )
            if not (cell := _cell(element, text, style)).text:
                continue
            if (room := room - len(numbers) * len(columns)) < 0:
                raise Unreadable(
                    "A sheet has over a million cells, which is the limit. Give the part that matters."
                )
            for number in numbers:
                for column in columns:
                    sheet.cells[number][column] = replace(cell) if len(numbers) + len(columns) > 2 else cell
            down, across = (whole(element.get(f"number-{way}-spanned"), 1) - 1 for way in ("rows", "columns"))
            if down or across:
                sheet.merged.append(
                    Area(numbers.start, columns.start, numbers.start + down, columns.start + across)
                )
    found = sheet.table(text.left_out)
    shapes = [*table.findall("shapes/*"), *table.findall(".//table-cell/*[@z-index]")]
    return [found, *(block._replace(place=found.place) for block in text.blocks(shapes))]


def _repeated(elements: Iterator[Element], way: str) -> Iterator[tuple[range, Element]]:
    start, name = 1, f"number-{way}-repeated"
    for element in elements:
        times = max(whole(element.get(name, "1"), 1), 1)
        yield range(start, start + times), element
        start += times


def _is_hidden(element: Element) -> bool:
    return element.get("visibility", "visible") != "visible"


def _cell(element: Element, text: Text, style: str) -> Cell:
    """The file stores both a cell's value and its text as it is shown."""
    look, lines = text.settings("table-cell", style), [one for one in element if one.get("z-index") is None]
    number, day = element.get("value"), element.get("date-value")
    shown = text_of(text.blocks(lines, look)) if lines else number or day or ""
    cell = Cell(shown, is_bold=is_bold(look))
    if day:
        found = _DATE_IN_FIGURES.fullmatch(shown)
        cell.value = day[:19].replace("T", " ").removesuffix(":00") if ":" in shown else day[:10]
        cell.text = cell.value if found else mask(shown)
    elif number and element.get("value-type") in ("float", "currency", "percentage"):
        has_sign_only = "%" in shown and element.get("value-type") != "percentage"
        cell.value = float(f"{float(number) / 100:.15g}") if has_sign_only else float(number)
        cell.text = " ".join(mask(shown).split())
        name = look.get("data-style-name", "")
        if shown and any("color" in text.settings(kind, name) for kind in _NUMBER_STYLES):
            cell.text = signed(cell.text, cell.value)
    return cell
