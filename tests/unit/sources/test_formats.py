import io
import zipfile
from datetime import date
from pathlib import Path

import pytest

from bot.sources.choice import ROOM, choose
from bot.sources.document import Download, Unreadable
from bot.sources.formats import parse
from tests.support import documents as files

RENEWAL = "The price doubles when the contract renews."
CSV = 'Plan,Price,Note\nTeam,9000,"Café, included"\nSolo,900,none\n'


def read(name, data, media_type=""):
    data = data.encode() if isinstance(data, str) else data
    return [(part.place, part.text) for part in parse(Download(data, name, media_type)).parts]


def chosen(name, data, **terms):
    kept = choose(parse(Download(data, name)).parts, terms)
    assert sum(len(part.text) for part, _ in kept) <= ROOM
    return [part for part, _ in sorted(kept, key=lambda entry: -entry[1])]


@pytest.mark.parametrize("write", [files.fpdf_file, files.reportlab_file])
@pytest.mark.parametrize("terms", [{"renew": 2}, {}])
def test_the_one_telling_clause_of_a_long_pdf_is_among_the_first_by_its_words_or_by_standing_out(
    write, terms
):
    best = chosen("terms.pdf", write(files.contract(40, {30: RENEWAL})), **terms)[:3]
    assert [part.place for part in best if RENEWAL in part.text] == ["page 30"]


@pytest.mark.parametrize("write", [files.openpyxl_file, files.xlsxwriter_file])
def test_every_sheet_is_read_with_its_name_and_headers(write):
    sheets = {
        "Plans": [["Plan", "Price"], ["Team", 9000]],
        "Dates": [["Renewals"], [], ["Who", "When"], ["Acme", date(2027, 5, 1)]],
    }
    assert read("quote.xlsx", write(sheets)) == [
        ("sheet “Plans”, row 2", "Plan | Price\nTeam | 9000"),
        ("sheet “Dates”, row 1", "Renewals"),
        ("sheet “Dates”, under “Renewals”, row 4", "Who | When\nAcme | 2027-05-01"),
    ]


def test_a_formula_without_a_stored_result_is_not_taken_for_an_empty_cell():
    assert read("a.xlsx", files.openpyxl_file({"S": [["A", "B"], [2, "=A2*3"]]}))[0][1] == "A | B\n2 | =A2*3"


@pytest.mark.parametrize("program", ["python-docx", "pandoc"])
def test_word_is_read_with_its_headings_and_tables(program):
    data = Path(__file__).with_name("pandoc.docx").read_bytes()
    if program == "python-docx":
        data = files.word_file(
            "Terms", ["The contract renews on 1 May."], [["Plan", "Price"], ["Team", "9000"]]
        )
    assert read("terms.docx", data) == [
        ("", "Terms"),
        ("under “Terms”", "The contract renews on 1 May."),
        ("under “Terms”, table 1, row 2", "Plan | Price\nTeam | 9000"),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace("\n", "\r").encode("cp1252"),
        "Plan\tPrice\tNote\r\nTeam\t9000\tCafé, included\r\nSolo\t900\tnone".encode("utf-16"),
        "sep=;\r\nPlan;Price;Note\r\nTeam;9000;Café, included\r\nSolo;900;none\r\n".encode(),
        "Plan;Price;Note;;\nTeam;9000;Café, included;;\nSolo;900;none;;\n;;;;\n".encode(),
        '"Plan", "Price", "Note"\n"Team", "9000", "Café, included"\n"Solo", "900", "none"\n\n\n'.encode(),
    ],
)
def test_a_csv_as_it_is_saved_gives_the_clean_files_facts(saved):
    assert read("plans.csv", saved) == read("plans.csv", CSV) != []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("供应商,价格\n华东公司,九千元\n", "gbk"),
        ("会社,価格\n東京商事,九千円です\n", "cp932"),
        ("Поставщик;Цена\nРомашка;9000\n", "cp1251"),
    ],
)
def test_so_does_one_in_a_national_encoding(text, encoding):
    assert read("a.csv", text.encode(encoding)) == read("a.csv", text)


@pytest.mark.parametrize(
    "failure",
    [
        "tests/test_cart.py::test_refund_twice FAILED [ 60%]",
        "\x1b[31mnot ok 4012 - refund is paid once\x1b[0m",
        "Segmentation fault (core dumped)",
        "测试未通过：退款重复",
    ],
)
def test_the_one_failure_in_a_megabyte_of_log_is_among_the_first_and_the_ending_is_kept(failure):
    best = chosen("ci.log", files.log_of(1_000_000, failure).encode(), relea=2, ship=2)[:4]
    assert any(failure.removeprefix("\x1b[31m").removesuffix("\x1b[0m") in part.text for part in best)
    assert any("Finished in" in part.text and part.place.startswith("line") for part in best)


def test_a_long_table_of_figures_fills_its_room_and_keeps_its_outlier():
    rows = [
        f"2026-01-{day % 28 + 1:02},{9800 if day == 700 else 200 + day % 90},{300 + day % 77}"
        for day in range(1200)
    ]
    best = chosen("load.csv", "\n".join(["date,p95_ms,orders", *rows]).encode())
    assert any("9800" in part.text for part in best[:3]) and len(best) > 30


def test_a_value_stays_in_its_column_and_a_title_is_no_header():
    assert [
        text for _, text in read("a.csv", "Quote for:,Acme\nPlan,Acme,Globex\nTeam,300,350\n,,400\n")
    ] == [
        "Quote for: | Acme",
        "Plan | Acme | Globex\nTeam | 300 | 350\n |  | 400",
    ]


def test_a_page_gives_its_main_text():
    said = ["Version 5 drops support for Python 3.9. " * 8, "The migration takes a day for most teams. " * 8]
    text = " ".join(text for _, text in read("notes", files.html_page(*said), "text/html"))
    assert (
        "drops support" in text and "takes a day" in text and "hiring" not in text and "Cookies" not in text
    )


def test_secrets_are_masked_in_every_format():
    line = "password=hunter2hunter2"
    for name, data in {
        "a.txt": line,
        "a.csv": f"Key,Value\nlogin,{line}",
        "a.pdf": files.fpdf_file([[line]]),
        "a.docx": files.word_file("Access", [line]),
        "a.xlsx": files.openpyxl_file({"S": [[line]]}),
    }.items():
        assert "[secret]" in str(read(name, data)) and "hunter2" not in str(read(name, data))


def bomb():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 21_000_000)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "why"),
    [
        ("a.pdf", lambda: files.fpdf_file([["Secret"]], password="open"), "password"),
        ("a.pdf", lambda: files.reportlab_file([[]]), "scan"),
        ("a.pdf", lambda: "<!DOCTYPE html><title>Slack</title>", "sign-in page"),
        ("a.xlsx", lambda: "Plan,Price", "not what its name says"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0" + bytes(500), "password"),
        ("a.docx", bomb, "once unpacked"),
        ("a.bin", lambda: bytes(range(256)) * 9, "kind of file"),
        ("wiki", lambda: '<html><form>Welcome back<input type="password"></form></html>', "sign-in page"),
        (
            "app",
            lambda: "<html><body><noscript>You need to enable JavaScript.</noscript></body></html>",
            "browser",
        ),
    ],
)
def test_what_is_not_the_document_is_never_passed_on(name, make, why):
    with pytest.raises(Unreadable, match=why):
        read(name, make())


def test_a_pdf_that_only_forbids_copying_is_read():
    assert read("a.pdf", files.fpdf_file([[RENEWAL]], password="")) == [("page 1", RENEWAL)]
