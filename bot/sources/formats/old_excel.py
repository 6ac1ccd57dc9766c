"""Reads a workbook in the format of Excel 97 to 2003."""

import io
from itertools import pairwise
from typing import Any

import xlrd

from bot.sources.document import Cell, Layout, Unreadable
from bot.sources.formats.marks import COMMENTS, Font, linked
from bot.sources.formats.number_formats import BUILT_IN, number_cell, text_cell
from bot.sources.formats.sheets import HIDDEN_SHEETS, Area, Sheet

_HEIGHTS = {1: 1, 2: -1}


def read_old_excel(data: bytes) -> Layout:
    """Refuse the other files that start in the same way: old Word and PowerPoint, and any with a password."""
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError):
        raise Unreadable(
            "It has a password, or an old Office format. Save it as .docx, .xlsx or .pptx, without one."
        ) from None
    layout = Layout()
    fonts = [
        Font(one.name, _HEIGHTS.get(one.escapement, 0), one.weight >= 700, bool(one.struck_out))
        for one in book.font_list
    ]
    for page in book.sheets():
        if page.visibility:
            layout.left_out.add(HIDDEN_SHEETS)
        else:
            layout.blocks.append(_sheet(page, fonts, layout.left_out).table(layout.left_out))
    return layout


def _sheet(page: Any, fonts: list[Font], left_out: set[str]) -> Sheet:
    sheet = Sheet(page.name)
    sheet.merged = [Area(top + 1, left + 1, bottom, right) for top, bottom, left, right in page.merged_cells]
    sheet.hidden_rows = {at + 1 for at, row in page.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {at + 1 for at, column in page.colinfo_map.items() if column.hidden}
    left_out.update([COMMENTS] * bool(page.cell_note_map))
    for row in range(page.nrows):
        for column, stored in enumerate(page.row_values(row)):
            if stored != "" and (cell := _cell(page, row, column, fonts, left_out)).text:
                sheet.cells[row + 1][column + 1] = cell
    return sheet


def _cell(page: Any, row: int, column: int, fonts: list[Font], left_out: set[str]) -> Cell:
    book, stored = page.book, page.cell(row, column)
    style = book.xf_list[stored.xf_index]
    own, font = book.format_map.get(style.format_key), fonts[style.font_index]
    code = (own and own.format_str) or BUILT_IN.get(style.format_key, "")
    if stored.ctype == xlrd.XL_CELL_TEXT:
        runs = [(0, style.font_index), *page.rich_text_runlist_map.get((row, column), ()), (None, 0)]
        pieces = (
            fonts[at].show(stored.value[start:end], left_out) for (start, at), (end, _) in pairwise(runs)
        )
        link = page.hyperlink_map.get((row, column))
        cell = text_cell(
            linked("".join(pieces), link.url_or_path if link and link.type == "url" else ""), code
        )
    elif stored.ctype == xlrd.XL_CELL_BOOLEAN:
        cell = Cell("TRUE" if stored.value else "FALSE")
    elif stored.ctype == xlrd.XL_CELL_ERROR:
        cell = Cell(xlrd.error_text_from_code.get(stored.value, "#N/A"))
    else:
        cell = number_cell(stored.value, code, from_1904=bool(book.datemode))
        cell.text = font.show(cell.text, left_out) if font.is_struck else cell.text
    cell.is_bold = font.is_bold
    return cell
