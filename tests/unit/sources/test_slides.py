"""A deck is quoted slide by slide, with its notes and charts."""

from tests.support.office_files import (
    open_row,
    opendocument,
    pptx,
    shape,
    slide_line,
)
from tests.support.quoted import lines, placed, read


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
