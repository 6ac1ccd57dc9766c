"""Text is quoted as its author sees it, and what is left out is said."""

import pytest

from bot.sources.document import Unreadable
from tests.support.office_files import (
    ADDRESS,
    LINES,
    docx,
    html,
    open_style,
    opendocument,
    paragraph,
    pptx,
    shape,
    slide_line,
    word_runs,
    zipped,
)
from tests.support.quoted import lines, placed, read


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
