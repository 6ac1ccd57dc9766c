"""Reads every sheet of an Excel workbook."""

import io
from datetime import datetime, time
from typing import Any

import openpyxl

from bot.sources.document import Layout, Table, rows_of


def read_excel(data: bytes) -> Layout:
    """Read each cell's value. A formula that was saved without its result is shown as the formula."""
    values, formulas = (
        openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        for computed in (True, False)
    )
    document = Layout()
    for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True):
        for one in (sheet, twin):
            # Some programs state a wrong size.
            one.reset_dimensions()
        pairs = zip(sheet.iter_rows(), twin.iter_rows(), strict=True)
        rows = ([_shown(b if a.value is None else a) for a, b in zip(*pair, strict=True)] for pair in pairs)
        document.blocks.append(Table(rows_of(rows), f"sheet “{sheet.title}”", sheet.title))
    return document


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case datetime():
            return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
        case int() | float() if "%" in cell.number_format:
            return f"{value * 100:.12g}%"
        case int() | float():
            # `[$-409]` names a locale, and no currency.
            shape = cell.number_format.replace("[$", "[")
            return next((sign for sign in "€£¥₹$" if sign in shape), "") + f"{value:.15g}"
    return str(getattr(value, "text", value))
