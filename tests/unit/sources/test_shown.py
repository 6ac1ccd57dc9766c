"""Text is quoted as its author sees it, and what is left out is said."""

from datetime import date, datetime

import pytest
import xlwt

from bot.sources.document import Download, Unreadable
from bot.sources.formats import parse
from tests.support.office_files import (
    ADDRESS,
    LINES,
    docx,
    html,
    opendocument,
    pptx,
    shape,
    slide_line,
    word_runs,
    xls,
    xlsx,
    zipped,
)


def read(data, name="a"):
    return parse(Download(data, name, url="https://example.com/docs/plans"))


def lines(data):
    return [line for part in read(data).parts for line in part.text.split("\n")]


def placed(data):
    return [(part.place, part.text) for part in read(data).parts]


def paragraph(*line, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{word_runs(*line)}</w:p>"


@pytest.mark.parametrize(
    ("line", "shown", "left_out", "cannot_hold"),
    [
        (
            ["It may ", ("struck", "not "), "rise in ", ("struck", "90"), "30 days"],
            "It may rise in 30 days",
            "struck-out text",
            (),
        ),
        (
            ["$19", ("raised", "99"), " for 500", ("raised", "a"), " on the 4", ("raised", "th")],
            "$19⁹⁹ for 500^a on the 4th",
            "",
            (),
        ),
        (["CO", ("lowered", "2"), " use"], "CO₂ use", "", ()),
        (["10\u201120 ser\u00advers", " in all"], "10-20 servers in all", "", ()),
        (["המחיר 48213", " \u200fשקל"], "המחיר 48213 שקל", "", ()),
        (["Backups ", ("signs", "ü")], "Backups ✓", "", ("html",)),
        (["See ", ("link", "the terms"), "."], f"See the terms ({ADDRESS}).", "", ("xlsx", "xls")),
        (["Pay 5", ("hidden", "00"), " euros"], "Pay 5 euros", "hidden text", ("xlsx", "xls", "pptx")),
    ],
)
def test_a_line_in_every_format(line, shown, left_out, cannot_hold):
    found = {suffix: read(write(line)) for suffix, write in LINES.items() if suffix not in cannot_hold}
    said = f"Moot left out its {left_out}." * bool(left_out)
    assert {suffix: (one.parts[0].text, one.lacks) for suffix, one in found.items()} == dict.fromkeys(
        found, (shown, said)
    )


def open_style(name, family, settings, more=""):
    inner = f"<style:text-properties {settings}/>"
    return f'<style:style style:name="{name}" style:family="{family}" {more}>{inner}</style:style>'


def test_opendocument_strikes_by_either_setting_and_names_fonts_by_a_list():
    styles = open_style("p", "paragraph", 'style:text-line-through-style="none"')
    styles += open_style("a", "text", 'style:text-line-through-type="single"')
    styles += open_style("b", "text", 'style:font-name="Symbol1"')
    styles += (
        '</office:automatic-styles><office:font-face-decls><style:font-face style:name="Symbol1" '
        'fo:font-family="Symbol"/></office:font-face-decls><office:automatic-styles>'
    )
    line = '<text:span text:style-name="a">Not </text:span>5 <text:span text:style-name="b">m</text:span>s'
    assert lines(opendocument("text", f'<text:p text:style-name="p">{line}</text:p>', styles)) == ["5 μs"]


def test_figures_that_a_tab_parts_stay_two():
    for data in (
        docx("<w:p><w:r><w:t>Seats</w:t><w:tab/><w:t>10</w:t><w:tab/><w:t>500</w:t></w:r></w:p>"),
        opendocument("text", "<text:p>Seats<text:tab/>10<text:tab/>500</text:p>"),
        rb"{\rtf1 Seats\tab 10\tab 500}",
    ):
        assert lines(data) == ["Seats 10 | 500"]


def test_a_bullet_that_says_no_is_kept():
    level = (
        '<w:numFmt w:val="bullet"/><w:lvlText w:val="\uf0fb"/><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>'
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    )
    style = (
        '<text:list-style style:name="L"><text:list-level-style-bullet text:level="1" '
        'text:bullet-char="\uf0fb"><style:text-properties style:font-name="Wingdings"/>'
        "</text:list-level-style-bullet></text:list-style>"
    )
    item = '<text:list text:style-name="L"><text:list-item><text:p>SSO</text:p></text:list-item></text:list>'
    cross = '<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="û"/></a:pPr>'
    for data in (
        docx(paragraph("SSO", settings='<w:numPr><w:numId w:val="1"/></w:numPr>'), numbering=numbering),
        opendocument("text", item, style),
        pptx(shape(slide_line("SSO", settings=cross))),
    ):
        assert lines(data) == ["✗ SSO"]
    assert lines(html('<ul><li><svg aria-label="Not included:"></svg>SSO</ul>')) == ["• Not included: SSO"]


# Spreadsheets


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


def open_row(cells, attributes=""):
    inner = "".join(f"<table:table-cell><text:p>{one}</text:p></table:table-cell>" for one in cells)
    return f"<table:table-row {attributes}>{inner}</table:table-row>"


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


# Automatic numbers


def test_words_numbers_follow_levels_styles_and_restarts():
    def level(depth, style, pattern, more=""):
        settings = f'<w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/>{more}'
        return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'

    def item(text, depth, key=1, mark=""):
        return paragraph(
            text, settings=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>{mark}'
        )

    levels = (
        level(0, "upperRoman", "Article %1")
        + level(1, "decimal", "%1.%2", "<w:isLgl/>")
        + level(2, "lowerLetter", "(%3)")
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="7"/>{more}</w:num>'
        for key, more in ((1, ""), (2, restart))
    )
    styles = (
        '<w:style w:styleId="Kop1"><w:name w:val="heading 1"/><w:pPr><w:numPr>'
        '<w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    )
    heading = '<w:pStyle w:val="Kop1"/>'
    body = [
        paragraph("Term", settings=heading),
        item("A.", 1),
        item("", 1, mark="<w:rPr><w:del/></w:rPr>"),
        item("B.", 1),
        item("C.", 2),
    ]
    body += [
        paragraph("Fees", settings=heading),
        item("D.", 1),
        item("E.", 0, key=0),
        item("F.", 0, key=2),
        item("G.", 0, key=2),
    ]
    data = docx("".join(body), numbering=numbering, styles=styles)
    assert lines(data) == [
        "Article I Term",
        "1.1 A.",
        "1.2 B.",
        "(a) C.",
        "Article II Fees",
        "2.1 D.",
        "E.",
        "Article IX F.",
        "Article X G.",
    ]
    assert ("under “Article II Fees”", "2.1 D.") in placed(data)


def test_other_formats_count_their_lists_too():
    def item(text, inner=""):
        return f"<text:list-item><text:p>{text}</text:p>{inner}</text:list-item>"

    style = (
        '<text:list-style style:name="L">'
        '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."'
        ' text:start-value="3"/>'
        '<text:list-level-style-number text:level="2" style:num-format="a" style:num-suffix="."/>'
        "</text:list-style>"
    )
    lists = f'<text:list text:style-name="L">{item("A", f"<text:list>{item(1)}</text:list>")}</text:list>'
    lists += f'<text:list text:style-name="L" text:continue-numbering="true">{item("B")}</text:list>'
    outer = '<a:pPr><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr>'
    inner = '<a:pPr lvl="1"><a:buAutoNum type="alphaLcPeriod"/></a:pPr>'
    slide = (
        slide_line("A", settings=outer) + slide_line("1", settings=inner) + slide_line("B", settings=outer)
    )
    page = '<ol start="3"><li>A<ol type="a"><li>1</ol><li hidden>X<li>B</ol>'
    for data in (opendocument("text", lists, style), pptx(shape(slide)), html(page)):
        assert [line.strip() for line in lines(data)] == ["3. A", "a. 1", "4. B"]


# Equations and forms


def test_equations_keep_their_fractions_and_powers():
    def run(text):
        return f"<m:r><m:t>{text}</m:t></m:r>"

    power = f"<m:sSup><m:e>{run('10')}</m:e><m:sup>{run('6')}</m:sup></m:sSup>"
    office = (
        f"<m:oMath>{run('2')}<m:f><m:num>{run('a+1')}</m:num><m:den>{run('4')}</m:den>"
        f"</m:f>{run('×')}{power}</m:oMath>"
    )
    mathml = (
        "<math><semantics><mrow><mn>2</mn><mfrac><mrow><mi>a</mi><mo>+</mo>"
        "<mn>1</mn></mrow><mn>4</mn></mfrac>"
        "<mo>×</mo><msup><mn>10</mn><mn>6</mn></msup></mrow><annotation>source</annotation>"
        "</semantics></math>"
    )
    frame = f'<draw:frame text:anchor-type="as-char"><draw:object>{mathml}</draw:object></draw:frame>'
    for data in (
        docx(f"<w:p>{word_runs('Pay ')}{office}</w:p>"),
        pptx(shape(f"<a:p><a:r><a:t>Pay </a:t></a:r><a:m>{office}</a:m></a:p>")),
        opendocument("text", f"<text:p>Pay {frame}</text:p>"),
        html(f"Pay {mathml}"),
    ):
        assert lines(data) == ["Pay 2(a+1)/4×10⁶"]


def field(code, result="", data=""):
    def mark(kind, inner=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'

    start = mark("begin", f"<w:ffData>{data}</w:ffData>") + f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return start + mark("separate") + word_runs(result) + mark("end")


def test_a_form_shows_what_was_chosen_and_typed():
    entries = '<w:result w:val="1"/><w:listEntry w:val="Solo"/><w:listEntry w:val="Team"/>'
    old = field("FORMDROPDOWN", data=f"<w:ddList>{entries}</w:ddList>") + field("FORMTEXT", " 48 ")
    old += field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>')
    choices = '<w:sdtPr><w:dropDownList><w:listItem w:displayText="Solo"/></w:dropDownList></w:sdtPr>'
    new = f"<w:sdt>{choices}<w:sdtContent>{word_runs('Team')}</w:sdtContent></w:sdt>{word_runs(' 48 ☒')}"
    page = (
        '<select><option>Solo<option selected>Team</select><input value="48"><input type="checkbox" checked>'
    )
    controls = (
        '<form:text form:id="a" form:current-value="48"/>'
        '<form:checkbox form:id="b" form:current-state="checked"/>'
    )
    text = (
        f"<office:forms><form:form>{controls}</form:form></office:forms>"
        '<text:p><text:drop-down><text:label text:value="Solo"/>Team</text:drop-down> '
        '<draw:control draw:control="a"/> <draw:control draw:control="b"/></text:p>'
    )
    for data in (
        docx(f"<w:p>{old}</w:p>"),
        docx(f"<w:p>{new}</w:p>"),
        html(page),
        opendocument("text", text),
    ):
        assert lines(data) == ["Team 48 ☒"]


# Word


@pytest.mark.parametrize("strict", [False, True])
def test_word_gives_changes_as_accepted_and_notes_boxes_and_margins_once(strict):
    box = f"<w:drawing><w:txbxContent>{paragraph('Boxed.')}</w:txbxContent></w:drawing>"
    runs = (
        f"<w:del><w:r><w:delText>9</w:delText></w:r></w:del><w:ins>{word_runs('10')}</w:ins>"
        '<w:r><w:noBreakHyphen/><w:t>20</w:t></w:r><w:r><w:footnoteReference w:id="5"/></w:r>'
        f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>"
        f"{box}</mc:Fallback></mc:AlternateContent></w:r>"
        + field(f'HYPERLINK "{ADDRESS}"', " days")
        + word_runs(".")
    )
    data = docx(
        f"<w:p>{runs}</w:p>",
        strict=strict,
        footnotes=f'<w:footnote w:id="5">{paragraph("Working days.")}</w:footnote>',
        header=paragraph("Draft"),
        footer=paragraph("Page 1 of 3"),
    )
    assert placed(data) == [
        ("", f"10-20¹ days ({ADDRESS})."),
        ("", "Boxed."),
        ("footnote 1", "Working days."),
        ("page header", "Draft"),
    ]


def test_a_style_can_strike_text_out_and_a_run_can_undo_that():
    styles = (
        '<w:style w:styleId="Old"><w:rPr><w:dstrike/></w:rPr></w:style>'
        '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
    )
    kept = '<w:r><w:rPr><w:dstrike w:val="0"/></w:rPr><w:t>Kept</w:t></w:r>'
    body = f'<w:p><w:pPr><w:pStyle w:val="Older"/></w:pPr>{word_runs("Gone")}{kept}</w:p>'
    assert lines(docx(body, styles=styles)) == ["Kept"]


# Slides


def test_slides_are_cited_by_number_and_title_with_their_notes():
    slide = (
        shape(slide_line("Up 5%")) + shape(slide_line("Costs"), "title") + shape(slide_line("7"), "sldNum")
    )
    new = pptx(shape(slide_line("Secret")), slide, hidden=[1], notesSlide=shape(slide_line("Net")))

    def frame(kind, text):
        box = f"<draw:text-box><text:p>{text}</text:p></draw:text-box>"
        return f'<draw:frame presentation:class="{kind}">{box}</draw:frame>'

    notes = f"<presentation:notes>{frame('notes', 'Net')}</presentation:notes>"
    opened = opendocument(
        "presentation",
        f'<draw:page draw:style-name="off">{frame("outline", "Secret")}</draw:page>'
        f"<draw:page>{frame('outline', 'Up 5%')}{frame('title', 'Costs')}{notes}</draw:page>",
        '<style:style style:name="off" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>',
    )
    for data in (new, opened):
        assert placed(data) == [
            ("slide 2", "Costs"),
            ("slide 2, under “Costs”", "Up 5%"),
            ("notes of slide 2, under “Costs”", "Net"),
        ]
        assert read(data).lacks == "Moot left out its hidden slides."


def test_text_boxes_in_a_grid_are_read_by_its_rows_and_one_beside_the_slide_is_left_out():
    boxes = [(50, 30, "$915"), (10, 20, "North"), (50, 21, "South"), (10, 30, "$735"), (-90, 20, "Old")]
    new = "".join(
        f'<p:sp><p:spPr><a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="30" cy="8"/></a:xfrm></p:spPr>'
        f"<p:txBody>{slide_line(text)}</p:txBody></p:sp>"
        for x, y, text in boxes
    )
    opened = "".join(
        f'<draw:rect fo:x="{x}mm" fo:y="{y}mm" fo:width="3cm" fo:height="8mm">'
        f"<text:p>{text}</text:p></draw:rect>"
        for x, y, text in boxes[:-1]
    )
    for data in (pptx(new), opendocument("presentation", f"<draw:page>{opened}</draw:page>")):
        assert placed(data) == [("slide 1", "North | South\n$735 | $915")]
    assert read(pptx(new)).lacks == "Moot left out its hidden text."


def test_an_open_chart_gives_dates_as_dates_and_a_gap_as_none():
    def row(*values):
        cells = (
            f'<table:table-cell office:value="{one}"><text:p>{one}</text:p></table:table-cell>'
            for one in values
        )
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    table = f"<table:table>{open_row(['Day', 'A', 'B'])}{row(46388, 'NaN', 7)}</table:table>"
    chart = (
        f"<draw:object><office:chart><c:chart><c:date-scale/>{table}</c:chart></office:chart></draw:object>"
    )
    assert lines(opendocument("text", f"<draw:frame>{chart}</draw:frame>")) == [
        "Day | A | B",
        "2027-01-01 |  | 7",
    ]


def test_a_chart_gives_its_figures():
    def points(*texts):
        return "".join(f'<c:pt idx="{n}"><c:v>{text}</c:v></c:pt>' for n, text in enumerate(texts))

    series = (
        f"<c:ser><c:tx>{points('Churn')}</c:tx><c:cat><c:strCache>{points('Q1', 'Q2')}</c:strCache></c:cat>"
        f"<c:val><c:numCache><c:formatCode>0%</c:formatCode>{points(0.05, 0.07)}</c:numCache></c:val></c:ser>"
    )
    data = pptx('<p:graphicFrame><c:chart r:id="chart"/></p:graphicFrame>', chart=series)
    assert lines(data) == [" | Churn", "Q1 | 5%", " | Churn", "Q2 | 7%"]


# Pages


def test_a_pages_own_styles_count_as_on_a_desktop():
    rules = (
        ".was{text-decoration:line-through} .cents{vertical-align:super}"
        ".tab.on{display:inline} .tab{display:none}"
        ".wide{display:none} @media (min-width:600px){.wide{display:inline}} @media print{.now{display:none}}"
    )
    body = (
        '<span class="was">$29</span><span class="now">$19</span><span class="cents">99</span> '
        '<span class="tab">a year</span><span class="tab on">a month</span> <span class="wide">a seat</span>'
    )
    assert lines(html(f"<style>{rules}</style>{body}")) == ["$19⁹⁹ a month a seat"]


def test_a_page_is_cited_by_headings_and_its_links_are_absolute():
    cards = "".join(
        f'<h2>{name}<a href="#x">¶</a></h2><h3>Price</h3><div>${cost}</div><div>'
        f'<a href="../{name}">Terms</a></div>'
        for name, cost in (("North", 9), ("South", 7))
    )
    menus = '<div class="cookie-banner">Accept</div><div id="footer"><a href="/jobs">Jobs</a></div>'
    found = placed(html(cards + menus))
    assert found[-1] == ("under “South › Price”", "$7\nTerms (https://example.com/South)") and len(found) == 6


def test_a_table_inside_another_keeps_its_headers_and_one_that_frames_a_page_is_none():
    inner = "<table><tr><th>Seats<th>Cost<tr><td>5<td>90</table>"
    data = html(
        f"<table><tr><td><h1>Plans</h1><table><tr><th>Plan<th>Steps<tr><td>Team<td>{inner}</table></table>"
    )
    assert placed(data)[-1] == ("beside “Team”, under “Plans”, table 2, row 2", "Seats | Cost\n5 | 90")


def test_a_page_in_the_encoding_that_it_names_or_nested_very_deeply_is_read():
    assert lines('<html><meta charset="iso-8859-2"><p>Šťastný'.encode("iso-8859-2")) == ["Šťastný"]
    assert lines(html("<div><font>" * 1000 + "Deep")) == ["Deep"]


@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ({"notes.txt": "A plain zip"}, "kind of file"),
        (
            {
                "mimetype": "",
                "content.xml": "?",
                "META-INF/manifest.xml": "<m><file><encryption-data/></file></m>",
            },
            "password",
        ),
    ],
)
def test_a_zip_that_cannot_be_read_says_why(parts, why):
    with pytest.raises(Unreadable, match=why):
        read(zipped(parts))


def test_a_cell_that_is_repeated_without_end_is_refused():
    cell = '<table:table-cell table:number-columns-repeated="9999"><text:p>x</text:p></table:table-cell>'
    table = (
        f'<table:table><table:table-row table:number-rows-repeated="9999">'
        f"{cell}</table:table-row></table:table>"
    )
    with pytest.raises(Unreadable, match="million cells"):
        read(opendocument("spreadsheet", table))
