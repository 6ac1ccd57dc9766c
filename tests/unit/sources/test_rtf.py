"""An RTF file is quoted as a word processor shows it."""

import pytest

from bot.sources.document import Download, Unreadable
from bot.sources.formats import parse

HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0{\*\panose 0202}Arial;}{\f1\fcharset238 Arial CE;}"
    r"{\f2\fcharset128 Mincho;}{\f3\fcharset2 Wingdings;}}{\colortbl;\red0\green0\blue0;}"
    r"{\stylesheet{\s0 Normal;}{\s1\b heading 1;}}{\info{\author Dana}}{\*\generator Writer;}"
)


def read(body, name="a.rtf"):
    document = parse(Download(f"{HEAD}{body}}}".encode(), name))
    return [(part.place, part.text) for part in document.parts], document.lacks


@pytest.mark.parametrize(
    ("body", "text", "left_out"),
    [
        (r"It is \'8048213 \{net\}, caf\'e9", "It is €48213 {net}, café", ""),
        (r"{\f1 K\'e8} {\f2\'95\'5c\'83e}\f3\'fc", "Kč 表テ✓", ""),
        (r"\u8364?5 {\uc2\u26085\'93\'fa}\uc0\u-10179\u-8704  ok", "€5 日😀 ok", ""),
        (
            r"may {\strike not }rise in \striked1 90\striked0 30 days",
            "may rise in 30 days",
            "struck-out text",
        ),
        (r"{\deleted 90}{\revised 30} days", "30 days", ""),
        (r"Shown\v  secret\plain .", "Shown.", "hidden text"),
        (r"$19{\super 99}, 10\up6 6\up0 , CO\sub 2\nosupersub .", "$19⁹⁹, 10⁶, CO₂.", ""),
        (r"non\_refund\-able 10\_20\~days", "non-refundable 10-20 days", ""),
        (r"{\listtext 2.\tab}Either side", "2. Either side", ""),
        (r"{\listtext \u61623?\tab}Backups", "• Backups", ""),
        (
            r'{\field{\*\fldinst{HYPERLINK "https://a.test/t"}}{\fldrslt terms}}.',
            "terms (https://a.test/t).",
            "",
        ),
        (
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} Yes",
            "☒ Yes",
            "",
        ),
        (
            r"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl Solo}{\*\ffl Team}}}}{\fldrslt}}",
            "Team",
            "",
        ),
        (r"A{\*\shppict{\pict\pngblip 89504e}}{\nonshppict{\pict\bin3 }}{}} logo", "A logo", "pictures"),
        (r"Fine{\*\atnid D}{\*\annotation Is it?}", "Fine", "comments"),
        (r"{\shp{\*\shpinst{\sp{\sn w}{\sv 1}}{\shptxt In a box}}{\shprslt In a box}}", "In a box", ""),
    ],
)
def test_text_is_quoted_as_it_is_shown(body, text, left_out):
    assert read(body) == ([("", text)], left_out and f"Moot left out its {left_out}.")


def test_headings_footnotes_and_page_headers_have_their_places_though_it_is_named_as_word():
    body = r"{\header Draft\par}\pard\s1 Fees\par\pard "
    body += r"It is $400{\super\chftn}{\footnote{\super\chftn} Before tax.}."
    assert read(body, "old.doc")[0] == [
        ("", "Fees"),
        ("under “Fees”", "It is $400¹."),
        ("page header", "Draft"),
        ("footnote 1", "Before tax."),
    ]


def test_a_cell_is_under_its_header_where_others_span_rows_or_columns():
    def row(definition, *cells):
        return rf"\trowd{definition}\pard\intbl " + "".join(rf"{cell}\cell " for cell in cells) + r"\row"

    rest = r"\cellx1000\cellx2000\cellx3000"
    body = row(rest, "Vendor", "Plan", "Yearly") + row(rf"\clvmgf{rest}", "Northdb", "Team", "900")
    body += row(rf"\clvmrg{rest}", "", "Solo", "735") + row(r"\cellx2010\cellx3000", "Total", "1635")
    texts = [text for _, text in read(body + r"\pard After.")[0]]
    rows = ["Northdb | Team | 900", "Northdb | Solo | 735", "Total |  | 1635"]
    assert texts == [*(f"Vendor | Plan | Yearly\n{one}" for one in rows), "After."]


def test_a_file_that_is_cut_short_is_not_taken_for_whole():
    with pytest.raises(Unreadable, match="cut short"):
        read("{It may")
