"""Reads OpenDocument texts, spreadsheets and presentations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from bot.sources.document import Block, Cell, Heading, Layout, Paragraph, Unreadable
from bot.sources.formats.boxes import text_of
from bot.sources.formats.opendocument_text import Text, is_bold, rows_in
from bot.sources.formats.package import Package, whole
from bot.sources.formats.passages import join_short_lines, margins
from bot.sources.formats.sheets import HIDDEN_SHEETS, Area, Sheet
from bot.sources.formats.slides import HIDDEN_SLIDES, slide_blocks
from bot.text.masking import mask

_MOST_CELLS = 1_000_000
"""A file of a few bytes can say that a cell is repeated a million times."""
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
            layout.blocks += _slides(body, text)
    return layout


def _slides(body: Element, text: Text) -> Iterator[Block]:
    for number, page in enumerate(body.findall("page"), 1):
        if text.settings("drawing-page", page.get("style-name", "")).get("visibility") == "hidden":
            text.left_out.add(HIDDEN_SLIDES)
        else:
            notes = page.findall("notes/frame[@class='notes']")
            yield from slide_blocks(number, _shapes(page, text), _shapes(notes, text))


def _shapes(shapes: Iterable[Element], text: Text) -> Iterator[Block]:
    """The lines of one shape are quoted together."""
    for shape in shapes:
        blocks = text.blocks([shape])
        is_text = all(isinstance(one, Paragraph) for one in blocks)
        yield from [Paragraph(text_of(blocks), keeps_lines=True)] if is_text else blocks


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
    return cell
