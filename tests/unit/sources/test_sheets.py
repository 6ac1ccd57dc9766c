"""A spreadsheet's cells are quoted as they are shown, and keep their values."""

from datetime import date, datetime

import pytest
import xlwt

from bot.sources.document import Unreadable
from tests.support.office_files import (
    ADDRESS,
    open_row,
    open_style,
    opendocument,
    xls,
    xlsx,
)
from tests.support.quoted import lines, placed, read


@pytest.mark.parametrize(
    ("stored", "code", "shown", "value"),
    [
        (15, '0"%"', "15%", 0.15),
        (15, r"0\%", "15%", 0.15),
        (0.155, "0.0%", "15.5%", 0.155),
        (4800, "[$R$-416] #,##0.00", "R$ 4,800.00", 4800),
        (700, "CHF 0", "CHF 700", 700),
        (-12, '_($* #,##0_);_($* (#,##0);_($* "-"_)', "$(12)", -12),
        (-5, "0;[Red]0", "-5", -5),
        (1234567, '0.0,,"M"', "1.2M", 1234567),
        (12, '0 "days"', "12 days", 12),
        (123456789012, "General", "123456789012", 123456789012),
        (0.1 + 0.2, "General", "0.3", pytest.approx(0.3)),
        (1.5, "[h]:mm", "36:00", "36:00"),
        (date(2027, 5, 1), "dd/mm/yy", "2027-05-01", "2027-05-01"),
        (date(2027, 5, 1), "mmm yyyy", "May 2027", "2027-05-01"),
        (datetime.fromisoformat("2027-05-01 09:30"), "m/d/yy h:mm", "2027-05-01 09:30", "2027-05-01 09:30"),
        (True, "General", "TRUE", "TRUE"),
    ],
)
def test_a_cell_is_shown_by_its_format_and_keeps_its_value(stored, code, shown, value):
    def new(book, sheet):
        sheet.write_column(0, 0, ["Name", "Row"])
        sheet.write(0, 1, "Value")
        sheet.write(1, 1, stored, book.add_format({"num_format": code}))

    def old(_, sheet):
        for row, column, text in ((0, 0, "Name"), (0, 1, "Value"), (1, 0, "Row")):
            sheet.write(row, column, text)
        sheet.write(1, 1, stored, xlwt.easyxf(num_format_str=code))

    for data in (xlsx(new), xls(old)):
        [part] = read(data).parts
        assert (part.text, part.rows.values) == (f"Name | Value\nRow | {shown}", (("Row", value),))


ROWS = [["Vendor", "Margin", "Cost"], ["Northdb", 30, 480], ["Secretdb", 40, 1], ["Southdb", 50, 915]]


def hiding_xlsx(book, sheet):
    for number, row in enumerate(ROWS):
        sheet.write_row(number, 0, row)
    sheet.set_row(2, options={"hidden": True})
    sheet.set_column(1, 1, options={"hidden": True})
    other = book.add_worksheet()
    other.write(0, 0, "Secret")
    other.hide()


def hiding_xls(book, sheet):
    for number, row in enumerate(ROWS):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    sheet.row(2).hidden = sheet.col(1).hidden = True
    other = book.add_sheet("Other")
    other.write(0, 0, "Secret")
    other.visibility = 1


def hiding_ods():
    hidden = 'table:visibility="collapse"'
    rows = "".join(open_row(row, hidden * (number == 2)) for number, row in enumerate(ROWS))
    rest = '<table:table-row table:number-rows-repeated="1048570"><table:table-cell/></table:table-row>'
    return opendocument(
        "spreadsheet",
        f'<table:table table:name="S"><table:table-column/><table:table-column {hidden}/>'
        f"{rows}{rest}</table:table>"
        f'<table:table table:style-name="off">{open_row(["Secret"])}</table:table>',
        '<style:style style:name="off" style:family="table">'
        '<style:table-properties table:display="false"/></style:style>',
    )


@pytest.mark.parametrize("make", [lambda: xlsx(hiding_xlsx), lambda: xls(hiding_xls), hiding_ods])
def test_hidden_sheets_rows_and_columns_are_left_out(make):
    assert placed(data := make()) == [
        ("sheet “S”, row 2", "Vendor | Cost\nNorthdb | 480"),
        ("sheet “S”, row 4", "Vendor | Cost\nSouthdb | 915"),
    ]
    assert read(data).lacks == "Moot left out its hidden columns, hidden rows and hidden sheets."


def test_an_open_sheet_keeps_values_beside_what_it_shows():
    cells = (
        '<table:table-cell office:value-type="percentage" office:value="0.155"'
        ' table:number-columns-repeated="2">'
        "<text:p>16 %</text:p></table:table-cell>"
        '<table:table-cell office:value-type="date" office:date-value="2027-05-01">'
        "<text:p>05/01/27</text:p></table:table-cell>"
    )
    table = f"<table:table>{open_row('ABC')}<table:table-row>{cells}</table:table-row></table:table>"
    [part] = read(opendocument("spreadsheet", table)).parts
    assert part.text.endswith("16 % | 16 % | 2027-05-01") and part.rows.values == (
        (0.155, 0.155, "2027-05-01"),
    )


def test_an_open_sheet_writes_the_minus_that_is_only_a_colour():
    styles = (
        '<style:number-style style:name="N"><style:text-properties fo:color="#ff0000"/></style:number-style>'
    )
    styles += open_style("red", "table-cell", "", 'style:data-style-name="N"')
    cell = 'table:style-name="red" office:value-type="float" office:value="-5"'
    row = f"<table:table-row><table:table-cell {cell}><text:p>5</text:p></table:table-cell></table:table-row>"
    assert lines(opendocument("spreadsheet", f"<table:table>{row}</table:table>", styles)) == ["-5"]


def test_a_sheets_links_text_boxes_comments_and_formulas_that_were_never_calculated():
    def fill(book, sheet):
        sheet.write_row(0, 0, ["Terms", "Sum", "Known", "Kept"])
        sheet.write_url(1, 0, ADDRESS, string="Read")
        sheet.write_formula(1, 1, "=2*3")
        sheet.write_formula(1, 2, "=2*4", value=8)
        sheet.write(1, 3, 5, book.add_format({"num_format": ";;;"}))
        sheet.write_comment(0, 0, "Old")
        sheet.insert_textbox(5, 0, "Prices are net.")

    document = read(xlsx(fill))
    assert [part.text for part in document.parts] == [
        f"Terms | Sum | Known | Kept\nRead ({ADDRESS}) | =2*3 | 8",
        "Prices are net.",
    ]
    assert "saved with no result" in document.lacks and "comments and hidden text" in document.lacks


def test_a_merge_across_a_whole_sheet_costs_nothing():
    def fill(_, sheet):
        sheet.write(0, 0, "Notes")
        sheet.merge.append([0, 0, 1_048_575, 16_383])

    assert lines(xlsx(fill)) == ["Notes"]


@pytest.mark.parametrize(
    "data", [b"<table><tr><td>Plan<td>Cost<tr><td>Team<td>9</table>", b"Plan\tCost\nTeam\t9"]
)
def test_what_sites_export_as_xls_is_read(data):
    assert [part.text for part in read(data, "export.xls").parts] == ["Plan | Cost\nTeam | 9"]


def test_a_cell_that_is_repeated_without_end_is_refused():
    cell = '<table:table-cell table:number-columns-repeated="9999"><text:p>x</text:p></table:table-cell>'
    table = (
        f'<table:table><table:table-row table:number-rows-repeated="9999">'
        f"{cell}</table:table-row></table:table>"
    )
    with pytest.raises(Unreadable, match="million cells"):
        read(opendocument("spreadsheet", table))
