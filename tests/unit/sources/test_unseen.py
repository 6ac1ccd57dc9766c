"""Text that has no colour of its own to be seen by is left out, and white text on a fill is kept."""

import io
import zipfile

import pytest

from tests.support.office_files import docx, html, pptx, word_runs, xlsx, zipped
from tests.support.quoted import read

GONE, KEPT = ("Pay 5", "Moot left out its hidden text."), ("Pay 500", "")
SHEET = '<link rel="stylesheet" href="a.css">'


def told(data):
    document = read(data)
    return "".join(part.text for part in document.parts), document.lacks


@pytest.mark.parametrize(
    ("head", "style", "inner", "expected"),
    [
        ("", "opacity:0", "00", GONE),
        ("<script></script>", "opacity: 0.0", "00", GONE),
        ("", "opacity:0.5", "00", KEPT),
        ("", "opacity:0;animation:in 1s forwards", "00", KEPT),
        ("<script></script>", "opacity:0;transform:translateY(9px)", "00", KEPT),
        ("<style>span{font-size:0px}</style>", "", "<b>00</b>", GONE),
        ("", "font-size:0.8em", "00", KEPT),
        ("<style>b{font:12px serif}</style>", "font-size:0", "<b>00</b>", KEPT),
        (SHEET, "font-size:0", "<b>00</b>", KEPT),
        (SHEET, "color:transparent", "00", GONE),
        ("", "color:rgba(0, 0, 0, 0)", "00", GONE),
        ("", "color:rgb(0, 0, 0);background-color:transparent", "00", KEPT),
        ("", "color:transparent", '<b style="color:red">00</b>', KEPT),
        ("", "color:transparent;-webkit-background-clip:text", "<b>00</b>", KEPT),
    ],
)
def test_a_pages_text_with_no_opacity_size_or_colour(head, style, inner, expected):
    assert told(html(f'{head}<p>Pay 5<span style="{style}">{inner}</span></p>')) == expected


DARK = '<w:shd w:val="clear" w:fill="1F3864"/>'


@pytest.mark.parametrize(
    ("where", "setting", "expected"),
    [
        ("cell", '<w:shd w:val="clear" w:fill="auto"/>', GONE),
        *((where, DARK, KEPT) for where in ("run", "paragraph", "cell", "table")),
        ("run", '<w:highlight w:val="black"/>', KEPT),
        ("paragraph", '<w:pStyle w:val="Dark"/>', KEPT),
        ("table", '<w:tblStyle w:val="Dark"/>', KEPT),
        ("header", "<w:p><w:r><w:drawing><w:anchor/></w:drawing></w:r></w:p>", KEPT),
    ],
)
def test_words_white_text(where, setting, expected):
    def at(place):
        return setting * (place == where)

    run = f'<w:r><w:rPr><w:color w:val="FFFFFF"/>{at("run")}</w:rPr><w:t>00</w:t></w:r>'
    line = f"<w:p><w:pPr>{at('paragraph')}</w:pPr>{word_runs('Pay 5')}{run}</w:p>"
    cell = f"<w:tc><w:tcPr>{at('cell')}</w:tcPr>{line}</w:tc>"
    body = f"<w:tbl><w:tblPr>{at('table')}</w:tblPr><w:tr>{cell}</w:tr></w:tbl>"
    styles = f'<w:style w:styleId="Dark"><w:tblStylePr><w:tcPr>{DARK}</w:tcPr></w:tblStylePr></w:style>'
    assert told(docx(body, styles=styles, header=at("header"))) == expected


@pytest.mark.parametrize("behind", ["", "white", "navy", "rule", "table"])
def test_excels_white_text(behind):
    def fill(book, sheet):
        ground = {"bg_color": behind} if behind in ("white", "navy") else {}
        white = book.add_format({"font_color": "white", **ground})
        if behind == "rule":
            dark = book.add_format({"bg_color": "navy"})
            sheet.conditional_format("A1:A2", {"type": "no_blanks", "format": dark})
        if behind == "table":
            sheet.add_table("A1:A2", {"header_row": False})
        sheet.write_rich_string(0, 0, "Pay 5", white, "0", book.add_format(ground))
        sheet.write(1, 0, 0, white)

    assert told(xlsx(fill)) == (GONE if behind in ("", "white") else ("Pay 50\n0", ""))


def solid(colour):
    return f"<a:solidFill>{colour}</a:solidFill>"


WHITE, NAVY = '<a:schemeClr val="bg1"/>', '<a:srgbClr val="000080"/>'


def box(x, fill="", text=""):
    frame = f'<a:xfrm><a:off x="{x}" y="0"/><a:ext cx="30" cy="8"/></a:xfrm>'
    return f"<p:sp><p:spPr>{frame}{fill}</p:spPr><p:txBody><a:p>{text}</a:p></p:txBody></p:sp>"


@pytest.mark.parametrize(
    ("ink", "ground", "fill", "other", "expected"),
    [
        (WHITE, WHITE, "", "", GONE),
        (WHITE, WHITE, "", box(50, solid(NAVY)), GONE),
        (WHITE, WHITE, "", box(10, solid(NAVY)), KEPT),
        (WHITE, WHITE, solid(NAVY), "", KEPT),
        (WHITE, NAVY, "", "", KEPT),
        (NAVY, WHITE, "", "", KEPT),
        ('<a:srgbClr val="000000"><a:alpha val="0"/></a:srgbClr>', NAVY, "", "", GONE),
    ],
)
def test_a_slides_white_or_clear_text(ink, ground, fill, other, expected):
    text = f"<a:r><a:t>Pay 5</a:t></a:r><a:r><a:rPr>{solid(ink)}</a:rPr><a:t>00</a:t></a:r>"
    page = f"<p:bg><p:bgPr>{solid(ground)}</p:bgPr></p:bg><p:spTree>{other}</p:spTree>"
    deck = pptx(
        box(0, fill, text),
        slideLayout="",
        slideMaster=f'<p:cSld>{page}</p:cSld><p:clrMap bg1="lt1"/>',
        theme='<a:all><a:clrScheme><a:lt1><a:sysClr lastClr="FFFFFF"/></a:lt1></a:clrScheme></a:all>',
    )
    with zipfile.ZipFile(io.BytesIO(deck)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts |= {
        f"ppt/_rels/{one}.xml.rels": parts["ppt/_rels/1.xml.rels"] for one in ("slideLayout", "slideMaster")
    }
    assert told(zipped(parts)) == expected
