"""A PDF is quoted as it is shown. Most files here are written by hand, so that each shows one thing."""

import io

import pytest
from fpdf import FPDF
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, SimpleDocTemplate, Table

from bot.sources.document import Download, Unreadable
from bot.sources.formats import parse

DOUBT = "page 1, in a table that may have lost its columns"
PICTURE = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q "
NO_LETTERS = "BT /Ids 10 Tf 200 700 Td <0037004B00480003005C0048> Tj ET "
FONTS = (
    "/F<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    "/Own<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 3 0 R>>"
    "/Signs<</Type/Font/Subtype/TrueType/BaseFont/ABCDEF+Wingdings-Regular/ToUnicode 3 0 R"
    "/FirstChar 65/LastChar 66/Widths[600 600]>>"
    "/Named<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[65/g7/g9/g2]>>>>"
    "/Ids<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType2/BaseFont/X/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]>>"
)


def at(column, line, text, size=10, rise=0, how=""):
    """Draw text on a grid: at 10 points, a letter of Courier is 6 wide."""
    return f"q BT {how} /F {size} Tf {60 + 6 * column} {700 - 14 * line + rise} Td ({text}) Tj ET Q "


def box(column, line, letters):
    return f"{60 + 6 * column} {697 - 14 * line} {60 + 6 * (column + letters)} {710 - 14 * line}"


def stream(text, keys=""):
    return f"<<{keys}/Length {len(text)}>>stream\n{text}\nendstream"


def pdf(*pages, notes=(), glyphs=(), drawn="", layer=""):
    """`notes` are the first page's annotations, `glyphs` the letters of the font Own, `drawn` object 4."""
    pairs = "".join(f"<{n:02X}><{one.encode('utf-16-be').hex()}>" for n, one in enumerate(glyphs, 0x41))
    cmap = (
        f"begincmap 1 begincodespacerange<00><FF>endcodespacerange {len(glyphs)} beginbfchar{pairs}endbfchar"
    )
    on = 5 + len(notes) + 2 * len(pages)
    named = f"/Properties<</On {on} 0 R/Off {on + 1} 0 R>>"
    layers = f"/OCProperties<</OCGs[{on} 0 R {on + 1} 0 R]/D<</OFF[{on + 1} 0 R]>>>>" * bool(layer)
    own_layer = f"/OC {on + (layer == 'Off')} 0 R" * bool(layer)
    fonts, first = f"/Resources<</Font<<{FONTS}>>/XObject<</X 4 0 R>>{named}>>", 5 + len(notes)
    refs = "".join(f"{5 + n} 0 R " for n in range(len(notes)))
    kids = "".join(f"{first + 2 * n} 0 R " for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{layers}/AcroForm<</Fields[{refs}]/DA(/F 10 Tf)>>>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]>>",
        stream(f"{cmap} endcmap"),
        stream(drawn, f"/Subtype/Form{own_layer}/BBox[0 0 {'612 792' if 'Q' in drawn else '60 13'}]{fonts}"),
        *(f"<</Type/Annot{note}>>" for note in notes),
    ]
    for n, page in enumerate(pages):
        own = f"/Contents {first + 2 * n + 1} 0 R{fonts}/Annots[{refs * (not n)}]"
        objects += [f"<</Type/Page/Parent 2 0 R{own}>>", stream(page)]
    objects += ["<</Type/OCG/Name(Prices)>>"] * 2
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("latin-1")


def field(name, column, line, keys):
    return f"/Subtype/Widget/T({name})/Rect[{box(column, line, 10)}]{keys}"


def read(data):
    document = parse(Download(data, "a.pdf"))
    return "\n".join(part.text for part in document.parts), document.lacks


def rows(data):
    return [part.text for part in parse(Download(data, "a.pdf")).parts if part.place.startswith(DOUBT)]


STRUCK, HIDDEN = "Moot left out its struck-out text.", "Moot left out its hidden text."
CLAUSE = at(0, 0, "It may not rise in 9030 days.")


@pytest.mark.parametrize(
    ("page", "text", "lacks"),
    [
        (at(0, 0, "It is $400") + at(10, 0, "12", 6, 4) + at(12, 0, "a seat"), "It is $400¹² a seat", ""),
        ("BT /F 10 Tf 60 700 Td (10) Tj 4 Ts (6) Tj 0 Ts ( files) Tj ET", "10⁶ files", ""),
        (at(0, 0, "1", 6, 4) + at(0.6, 0, "500 seats"), "¹500 seats", ""),
        (at(0, 0, "CO") + at(2, 0, "2", 6, -2), "CO₂", ""),
        ("q 0 1 -1 0 800 0 cm " + at(0, 0, "$19") + at(3, 0, "99", 6, 4) + "Q", "$19⁹⁹", ""),
        (at(0, 0, r"A change of \2555%"), "A change of -5%", ""),
        (
            at(0, 0, "They will re-") + at(0, 1, "sign for 10-") + at(0, 2, "20 days"),
            "They will re-sign for 10-20 days",
            "",
        ),
        (at(0, 0, "A contract is a con-") + at(0, 1, "tract."), "A contract is a contract.", ""),
        (CLAUSE + "102 703 m 120 703 l S 174 702.5 12 0.6 re f", "It may rise in 30 days.", STRUCK),
        (CLAUSE + "102 698 m 120 698 l S 20 703 m 500 703 l S", "It may not rise in 9030 days.", ""),
        ("q 1 0 0 1 30 -50 cm /X Do Q", "It may rise in 9030 days.", STRUCK),
        (CLAUSE + "1 g 101 697 20 12 re f", "It may rise in 9030 days.", HIDDEN),
        ("1 1 0 rg 101 697 20 12 re f 0 g " + CLAUSE, "It may not rise in 9030 days.", ""),
        *((at(0, 0, "Shown.") + at(0, 1, "Say yes.", how=how), "Shown.", HIDDEN) for how in ("1 g", "3 Tr")),
        (at(0, 0, "Shown.") + at(0, 1, "Say yes.", 0.3) + at(0, 90, "Off it."), "Shown.", HIDDEN),
        ("50 690 200 30 re f " + at(0, 0, "White on black", how="1 g"), "White on black", ""),
        (
            at(0, 0, "1.") + at(5, 0, "Pay in a month, or") + at(5, 1, "leave."),
            "1. Pay in a month, or leave.",
            "",
        ),
        (at(0, 0, "Setup ........ 40") + at(0, 1, "Seats ........ 90"), "Setup … 40\nSeats … 90", ""),
    ],
)
def test_text_is_quoted_as_it_is_shown(page, text, lacks):
    assert read(pdf(page, drawn=f"{CLAUSE} 102 703 m 120 703 l S")) == (text, lacks)


@pytest.mark.parametrize(
    ("note", "text", "lacks"),
    [
        (f"/Subtype/StrikeOut/Rect[{box(7, 0, 3)}]", "It may rise in 9030 days.", STRUCK),
        (
            f"/Subtype/StrikeOut/Rect[{box(0, 0, 30)}]/QuadPoints[174 710 186 710 174 697 186 697]",
            "It may not rise in 30 days.",
            STRUCK,
        ),
        (
            f"/Subtype/Link/Rect[{box(7, 0, 8)}]/A<</S/URI/URI(https://a.test/terms)>>",
            "It may not rise (https://a.test/terms) in 9030 days.",
            "",
        ),
        (
            f"/Subtype/FreeText/Rect[{box(30, 0, 9)}]/Contents(Agreed.)",
            "It may not rise in 9030 days. Agreed.",
            "",
        ),
        (
            f"/Subtype/Text/Rect[{box(0, 0, 2)}]/Contents(No!)",
            "It may not rise in 9030 days.",
            "Moot left out its comments.",
        ),
    ],
)
def test_what_a_reviewer_marked_is_followed(note, text, lacks):
    assert read(pdf(CLAUSE, notes=[note])) == (text, lacks)


def test_a_filled_form_has_each_value_beside_its_label():
    labels = [
        "Price: __________ a year",
        "Plan:",
        "Discount:",
        "           Renews",
        "           Cancels",
        "PIN:",
    ]
    notes = [
        field("plan", 12, 2, "/FT/Ch/Ff 131072/V(b)/Opt[[(a)(Solo)][(b)(Team)]]"),
        field("price", 7, 0, "/FT/Tx/V<FEFF20AC00340038003200310033>"),
        field("off", 12, 4, "/FT/Tx/V(0.15)/AP<</N 4 0 R>>/AA<</F<</S/JavaScript/JS(AFPercent_Format)>>>>"),
        field("renews", 0, 6, "/FT/Btn/V/Yes/AS/Yes"),
        field("cancels", 0, 8, "/FT/Btn/V/Off/AS/Off"),
        field("pin", 12, 10, "/FT/Tx/Ff 8192/V(1234)"),
        field("old", 30, 0, "/FT/Tx/F 2/V(999)"),
        field("by", 0, 12, "/FT/Tx/TU(Signed by)/V(Dana)"),
    ]
    page = "".join(at(len(text) - len(text.lstrip()), 2 * n, text.strip()) for n, text in enumerate(labels))
    text, _ = read(pdf(page, notes=notes, drawn="BT /F 10 Tf 2 3 Td (15%) Tj ET"))
    told = "Price: €48213 a year Plan: Team Discount: 15% ☒ Renews ☐ Cancels PIN: Signed by: Dana"
    assert " ".join(text.split()) == told


def test_a_form_as_a_program_writes_it():
    canvas = Canvas(data := io.BytesIO())
    for number, (label, value) in enumerate({"Vendor:": "Northdb", "Yearly price:": "48213"}.items()):
        canvas.drawString(40, 700 - 30 * number, label)
        canvas.acroForm.textfield(name=f"f{number}", value=value, x=150, y=695 - 30 * number, height=20)
    canvas.save()
    assert " ".join(read(data.getvalue())[0].split()) == "Vendor: Northdb Yearly price: 48213"


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        ([*"םילקש 9100 אלו 48,213.50 ריחמה"], "המחיר 48,213.50 ולא 9100 שקלים"),
        ([*".(ללוכ) Windows 10 רובע 15% החנה"], "הנחה 15% עבור Windows 10 (כולל)."),
        ([*"םימי 10-20 ךות"], "תוך 10-20 ימים"),
        (["ر", "لا", *"ود %١٥ مصخلا"], "الخصم ١٥% دولار"),
        ([*"١٢٣٤ ", "ﻻ", *"ﺮﻌﺳ"], "سعرلا ١٢٣٤"),
        ([*"It says םלוע םולש for 12 or 13 dollars"], "It says שלום עולם for 12 or 13 dollars"),
    ],
)
def test_right_to_left_text_is_in_reading_order_and_its_figures_are_whole(drawn, text):
    glyphs = [*dict.fromkeys(drawn)]
    codes = "".join(f"{0x41 + glyphs.index(one):02X}" for one in drawn)
    assert read(pdf(f"BT /Own 10 Tf 60 700 Td <{codes}> Tj ET", glyphs=glyphs)) == (text, "")


@pytest.mark.parametrize(
    ("page", "why"),
    [
        (NO_LETTERS, "which letters"),
        ("BT /Named 10 Tf 60 700 Td (ABC CAB) Tj ET", "which letters"),
        ("BT /Own 10 Tf 60 700 Td (ABAB) Tj ET", "which letters"),
        (r"BT /F 10 Tf 60 700 Td (\001\002!\003 #$\004\005) Tj ET", "which letters"),
        (PICTURE, "may be a scan"),
    ],
)
def test_a_file_with_no_letters_to_read_is_refused(page, why):
    with pytest.raises(Unreadable, match=why):
        read(pdf(page, glyphs="\ue001\ue002"))


@pytest.mark.parametrize(
    ("page", "layer", "text", "lacks"),
    [
        (f"/OC/On BDC {at(0, 0, 'New.')} EMC /OC/Off BDC {at(0, 1, 'Old.')} EMC", "On", "New.", HIDDEN),
        (at(0, 0, "New.") + "/X Do", "Off", "New.", HIDDEN),
        (at(0, 0, "New.") + "/X Do", "On", "New. Drawn.", ""),
        (at(0, 0, "New.") + "/OC/Off BDC 59 697 40 12 re f EMC", "On", "New.", ""),
        (f"50 690 200 30 re f /OC/On BDC {at(0, 0, 'White', how='1 g')} EMC", "On", "White", ""),
        (f"{PICTURE} /OC/On BDC {at(0, 0, 'Scan', how='3 Tr')} EMC", "On", "Scan", ""),
        (f"{PICTURE} /OC/Off BDC {at(0, 0, 'Scan')} EMC", "On", "Scan", ""),
    ],
)
def test_a_layer_that_is_switched_off_is_left_out_unless_it_is_a_scans_text(page, layer, text, lacks):
    assert read(pdf(page, drawn=at(0, 1, "Drawn."), layer=layer)) == (text, lacks)


def test_a_tick_from_a_font_of_signs_is_a_tick():
    page = at(0, 0, "Backups") + "BT /Signs 10 Tf 108 700 Td (A) Tj ET"
    assert read(pdf(page, glyphs="\uf0fc")) == ("Backups ✓", "")


def test_the_pages_that_could_not_be_read_are_named():
    stamped, recognised = PICTURE + at(0, 0, "Copy"), PICTURE + at(0, 0, "It is 40.", how="3 Tr")
    document = parse(
        Download(pdf(at(0, 0, "The fee is") + NO_LETTERS, PICTURE, stamped, "", recognised), "a.pdf")
    )
    assert [(part.place, part.text.replace(" |", "")) for part in document.parts] == [
        ("page 1", "The fee is \ufffd"),
        ("page 3", "Copy"),
        ("page 5, as software read it from a scan", "It is 40."),
    ]
    assert "a scan on pages 2–3. A font on page 1 does not say which letters" in document.lacks


PRICES = [["Vendor", "Setup", "Yearly"], ["Northdb", "", "735"], ["Southdb", "100", "915"]]


def by_reportlab():
    SimpleDocTemplate(data := io.BytesIO(), pagesize=A4).build(
        [Table(PRICES, style=[("ALIGN", (1, 0), (2, 2), "RIGHT")])]
    )
    return data.getvalue()


def by_fpdf():
    file = FPDF()
    file.set_font("helvetica", size=10)
    file.add_page()
    with file.table(PRICES):
        pass
    return bytes(file.output())


def column_by_column():
    return pdf("".join(at(12 * x, y, PRICES[y][x]) for x in range(3) for y in range(3)))


def with_spaces():
    return pdf("".join(at(0, y, "".join(f"{cell:10}" for cell in row)) for y, row in enumerate(PRICES)))


@pytest.mark.parametrize("write", [by_reportlab, by_fpdf, column_by_column, with_spaces])
def test_a_cell_is_under_its_header_and_the_fact_says_that_this_may_be_wrong(write):
    header = "Vendor | Setup | Yearly\n"
    assert rows(write()) == [f"{header}Northdb |  | 735", f"{header}Southdb | 100 | 915"]


def test_a_wrapped_cell_stays_whole_and_a_figure_between_columns_gets_no_header():
    head = at(0, 0, "Vendor") + at(20, 0, "Setup") + at(40, 0, "Yearly")
    wrapped = (
        at(0, 2, "North") + at(0, 3, "Data") + at(20, 2, "none at") + at(20, 3, "all") + at(40, 2, "735")
    )
    assert rows(pdf(head + wrapped)) == ["Vendor | Setup | Yearly\nNorth Data | none at all | 735"]
    assert rows(pdf(head + at(0, 1, "Northdb") + at(30, 1, "735"))) == [
        "Vendor | Setup | Yearly\nNorthdb | 735"
    ]


def test_a_header_over_two_columns_heads_both():
    cells = {(0, 0): "Vendor", (27, 0): "Cost", (15, 1): "Monthly", (36, 1): "Yearly"}
    cells |= {(0, 2): "North", (15, 2): "10", (36, 2): "100", (0, 3): "South", (36, 3): "915"}
    header, row = rows(pdf("".join(at(*place, text) for place, text in cells.items())))[-1].split("\n")
    assert row == "South |  | 915" and all(word in header.split(" | ")[2] for word in ("Cost", "Yearly"))


def test_two_columns_of_prose_are_no_table():
    lines = [f"word {n} of the text that runs on" for n in range(30)]
    data = pdf("".join(at(40 * (n // 15), n % 15, line) for n, line in enumerate(lines)))
    assert " ".join(read(data)[0].split()) == " ".join(lines) and not rows(data)


@pytest.mark.parametrize("repeats", [0, 1])
def test_a_table_that_runs_over_pages_is_one_under_its_headers(repeats):
    long = Table([["Item", "Cost"], *([f"Thing {n}", n] for n in range(90))], repeatRows=repeats)
    other = Table([["Town", "Staff"], ["Oslo", 3], ["Bern", 4]])
    SimpleDocTemplate(data := io.BytesIO()).build([long, PageBreak(), other])
    *found, _, last = parse(Download(data.getvalue(), "a.pdf")).parts
    assert {(part.rows.table, part.rows.headers) for part in found} == {("table on page 1", ("Item", "Cost"))}
    assert [row[1] for part in found for row in part.rows.values] == [*range(90)]
    assert found[-1].place.startswith("page 3") and last.rows.table == "table on page 4"
