"""A table gives the same facts in every format that can hold it."""

import pytest

from bot.sources.document import Download
from bot.sources.formats import parse
from tests.support.office_files import TABLES, html, xlsx


def grid(text):
    rows = [[cell.strip() for cell in line.split("|")] for line in text.split("\n")]
    return [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]


def parts(text, suffix="csv"):
    return parse(Download(TABLES[suffix](grid(text)), f"a.{suffix}")).parts


def quoted(text, suffix):
    return [part.text for part in parts(text, suffix)]


MERGED = {
    "a label over several rows": (
        "Vendor|Plan|Cost\nNorthdb|Basic|200\n^|Pro|735",
        ["Vendor | Plan | Cost\nNorthdb | Basic | 200", "Vendor | Plan | Cost\nNorthdb | Pro | 735"],
    ),
    "a label over several columns": (
        "Item|Setup|Yearly\nHosting|150|2400\nTotal|<|3600",
        ["Item | Setup | Yearly\nHosting | 150 | 2400", "Item | Setup | Yearly\nTotal |  | 3600"],
    ),
    "one answer or amount for two columns": (
        "Item|Team|Firm\nSupport|Included|<\nSetup|90|<\nSeats|5|50",
        [
            f"Item | Team | Firm\n{row}"
            for row in ("Support | Included | Included", "Setup | 90 | 90 (merged)", "Seats | 5 | 50")
        ],
    ),
    "two rows of headers": (
        "Item|North|<|South|<\n^|Setup|Yearly|Setup|Yearly\nHosting|1|2|3|4",
        ["Item | North / Setup | North / Yearly | South / Setup | South / Yearly\nHosting | 1 | 2 | 3 | 4"],
    ),
    "three, with units": (
        "|2025|<|2026|<\nItem|Cost|Time|Cost|Time\n|EUR|h|EUR|h\nHosting|1|2|3|4",
        [
            "Item | 2025 / Cost (EUR) | 2025 / Time (h) | 2026 / Cost (EUR) | "
            "2026 / Time (h)\nHosting | 1 | 2 | 3 | 4"
        ],
    ),
    "two over words": (
        "Vendor|Contact|<\n^|Name|Town\nNorthdb|Ana|Oslo",
        ["Vendor | Contact / Name | Contact / Town\nNorthdb | Ana | Oslo"],
    ),
    "a title and a subheading across it": (
        "Quotes|<\nVendor|Cost\nEurope|<\nNorthdb|480",
        ["Quotes", "Europe", "Vendor | Cost\nNorthdb | 480"],
    ),
    "a label with a row of its own": (
        "Year|Part|Month|Cost\n2025|Q1||\n^|^|May|5\n^|^|June|6",
        [f"Year | Part | Month | Cost\n2025 | Q1 | {row}" for row in ("May | 5", "June | 6")],
    ),
}
PLAIN = {
    "two rows of headers": (
        "Item|North||South|\n|Setup|Yearly|Setup|Yearly\nHosting|1|2|3|4",
        ["Item | North / Setup | North / Yearly | South / Setup | South / Yearly\nHosting | 1 | 2 | 3 | 4"],
    ),
    "groups over a full header": (
        "|North||South|\nItem|Setup|Yearly|Setup|Yearly|Note\nHosting|1|2|3|4|new",
        [
            "Item | North / Setup | North / Yearly | South / Setup | South / Yearly | Note\n"
            "Hosting | 1 | 2 | 3 | 4 | new"
        ],
    ),
    "units": (
        "Vendor|Cost|Outage\n|EUR|minutes\nNorthdb|480|12",
        ["Vendor | Cost (EUR) | Outage / minutes\nNorthdb | 480 | 12"],
    ),
    "units that are signs": (
        "Vendor|Seats|Cost\n|-|$\nNorthdb|5|480",
        ["Vendor | Seats | Cost ($)\nNorthdb | 5 | 480"],
    ),
    "units with a label": (
        "Vendor|Cost|Lag\nUnit|$|ms\nNorthdb|480|12",
        ["Vendor / Unit | Cost ($) | Lag (ms)\nNorthdb | 480 | 12"],
    ),
    "a first row with no figures": (
        "Vendor|Cost\nEastdb|on request\nNorthdb|480",
        ["Vendor | Cost\nEastdb | on request", "Vendor | Cost\nNorthdb | 480"],
    ),
    "a blank last header": (
        "Vendor|Cost|\nNorthdb|480|new\nSouthdb|915|old",
        ["Vendor | Cost\nNorthdb | 480 | new", "Vendor | Cost\nSouthdb | 915 | old"],
    ),
    "a blank last header over words": (
        "Vendor|Risk|\nNorthdb|low|new\nSouthdb|high|old",
        ["Vendor | Risk\nNorthdb | low | new", "Vendor | Risk\nSouthdb | high | old"],
    ),
    "a blank corner": (
        "|Cost\nNorthdb|480\nSouthdb|915",
        [" | Cost\nNorthdb | 480", " | Cost\nSouthdb | 915"],
    ),
    "years as headers": ("Item|2025|2026\nRent|900|950", ["Item | 2025 | 2026\nRent | 900 | 950"]),
    "steps as headers": ("Seats|10|50\nTeam|$90|$400", ["Seats | 10 | 50\nTeam | $90 | $400"]),
    "no header": ("Northdb|EU|480\nSouthdb|US|915", ["Northdb | EU | 480\nSouthdb | US | 915"]),
    "no header, and a sum like a year": ("Rent|2000\nFood|500", ["Rent | 2000\nFood | 500"]),
    "a form": ("Vendor:|Northdb\nCost:|480", ["Vendor: | Northdb\nCost: | 480"]),
    "lines above": (
        "Quotes\nClient|Acme\nVendor|Seats|Cost\nNorthdb|5|480",
        ["Quotes", "Client | Acme", "Vendor | Seats | Cost\nNorthdb | 5 | 480"],
    ),
    "two tables": (
        "Vendor|Cost\nNorthdb|480\n\nRegion|Minutes\nEurope|317",
        ["Vendor | Cost\nNorthdb | 480", "Region | Minutes\nEurope | 317"],
    ),
    "a narrow table and a wide one": (
        "Plan|Cost\nTeam|480\n\nOutages\nRegion|Count|Minutes\nEurope|2|317",
        ["Plan | Cost\nTeam | 480", "Outages", "Region | Count | Minutes\nEurope | 2 | 317"],
    ),
    "two with no gap": (
        "Vendor|Cost\nNorthdb|480\nVendor|Minutes\nNorthdb|317",
        ["Vendor | Cost\nNorthdb | 480", "Vendor | Minutes\nNorthdb | 317"],
    ),
    "two with no gap, of which the second is wider": (
        "Vendor|Cost\nNorthdb|480\nRegion|Count|Minutes\nEurope|2|317",
        ["Vendor | Cost\nNorthdb | 480", "Region | Count | Minutes\nEurope | 2 | 317"],
    ),
    "features of several kinds": (
        "Item|North|South\nSeats|5|9\nAudit|No|Yes\nPrice|$5|$7",
        [f"Item | North | South\n{row}" for row in ("Seats | 5 | 9", "Audit | No | Yes", "Price | $5 | $7")],
    ),
    "two with no gap about the same things": (
        "Vendor|Cost\nA|1\nB|2\nName|Minutes\nA|3\nB|4",
        ["Vendor | Cost\nA | 1", "Vendor | Cost\nB | 2", "Name | Minutes\nA | 3", "Name | Minutes\nB | 4"],
    ),
    "a word among prices": (
        "Plan|Cost\nTeam|$480\nSchool|Free\nFirm|$900",
        [f"Plan | Cost\n{row}" for row in ("Team | $480", "School | Free", "Firm | $900")],
    ),
    "a label that is not repeated": (
        "Region|Plan|Sales\nEU|A|1\n|B|2\nUS|A|4",
        ["Region | Plan | Sales\nEU | A | 1\n | B | 2", "Region | Plan | Sales\nUS | A | 4"],
    ),
    "a form of two columns": (
        "Name:|Ana|Town:|Oslo\nRole:|CTO|Fee:|400",
        ["Name: | Ana | Town: | Oslo\nRole: | CTO | Fee: | 400"],
    ),
    "two of words": (
        "Vendor|Town\nNorthdb|Oslo\n\nRisks\nRisk|Owner\nLock-in|Ana",
        ["Vendor | Town\nNorthdb | Oslo", "Risks", "Risk | Owner\nLock-in | Ana"],
    ),
    "two of words with no title": (
        "Vendor|Town\nNorthdb|Oslo\n\nRisk|Owner\nLock-in|Ana\nOutage|Bo",
        ["Vendor | Town\nNorthdb | Oslo", "Risk | Owner\nLock-in | Ana", "Risk | Owner\nOutage | Bo"],
    ),
    "a second with no header": (
        "Vendor|Cost\nNorthdb|480\n\nEU|317|late\nUS|12|early",
        ["Vendor | Cost\nNorthdb | 480", "EU | 317 | late\nUS | 12 | early"],
    ),
    "two side by side": (
        "Vendor|Cost||Region|Minutes\nNorthdb|480||Europe|317",
        ["Vendor | Cost\nNorthdb | 480", "Region | Minutes\nEurope | 317"],
    ),
    "two that touch at a corner": (
        "Vendor|Cost\nNorthdb|480\n||Region|Minutes\n||Europe|317",
        ["Vendor | Cost\nNorthdb | 480", "Region | Minutes\nEurope | 317"],
    ),
    "gaps within one": (
        "Item|Q1|Q2||Q3|Q4\n\nRent|1|2||3|4\n\nFood|n/a|-||5|6\n\nTotal|1|2||8|10\n\nBefore tax.",
        [
            *(
                f"Item | Q1 | Q2 | Q3 | Q4\n{row}"
                for row in ("Rent | 1 | 2 | 3 | 4", "Food | n/a | - | 5 | 6", "Total | 1 | 2 | 8 | 10")
            ),
            "Before tax.",
        ],
    ),
    "a gap before a row with no figures": (
        "Vendor|Cost\nNorthdb|480\n\nEastdb|TBD\n\nWestdb|on request\nSouthdb|915",
        [
            f"Vendor | Cost\n{row}"
            for row in ("Northdb | 480", "Eastdb | TBD", "Westdb | on request", "Southdb | 915")
        ],
    ),
    "a gap in a list of words": (
        "Name|Team\nAna|Web\n\nBo|Data\nCy|Ops",
        [f"Name | Team\n{row}" for row in ("Ana | Web", "Bo | Data", "Cy | Ops")],
    ),
}


@pytest.mark.parametrize("kind", MERGED)
def test_merged_cells(kind):
    text, facts = MERGED[kind]
    formats = TABLES.keys() - {"csv"}
    assert {suffix: quoted(text, suffix) for suffix in formats} == dict.fromkeys(formats, facts)


@pytest.mark.parametrize("kind", PLAIN)
def test_headers_are_found_by_what_the_cells_hold(kind):
    text, facts = PLAIN[kind]
    assert {suffix: quoted(text, suffix) for suffix in TABLES} == dict.fromkeys(TABLES, facts)


@pytest.mark.parametrize("suffix", TABLES)
def test_rows_keep_their_values_under_names_that_differ(suffix):
    first, second = parts("|Cost|Cost|Cut|From|Note\nA|$1,200|7|15%|1 May 2027|\n\n|Seats\nB|4", suffix)
    assert first.rows.headers == ("column 1", "Cost", "Cost (2)", "Cut", "From", "Note")
    assert first.rows.values == (("A", 1200, 7, 0.15, "2027-05-01", None),)
    assert second.rows.values == (("B", 4),) and second.rows.table == f"{first.rows.table} (2)"


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (
            ["(1,200.50)", "-$3", "$(4)", "−5 €", "0", "1 200", "CHF 1'200", "1,23,456"],
            [-1200.5, -3, -4, -5, 0, 1200, 1200, 123456],
        ),
        (["1.200", "3,5", "%15", "1.915,25-", "2019-"], [1200, 3.5, 0.15, -1915.25, "2019-"]),
        (["1.200", "1,200", "0.125"], [1.2, 1200, 0.125]),
        (
            [
                "€1.200",
                "007",
                "4111111111111111111",
                "+49 170 1234567",
                "12 kg",
                "$19⁹⁹",
                "1.2.3",
                "10-20",
                "NaN",
            ],
            None,
        ),
        (["01/02/2026"], None),
        (["01/02/2026", "13/02/2026"], ["2026-02-01", "2026-02-13"]),
        (["01/02/2026", "02/13/2026"], ["2026-01-02", "2026-02-13"]),
        (
            ["1.2.2026", "2026/2/3", "Feb 4, 2026", "31.02.2026"],
            ["2026-02-01", "2026-02-03", "2026-02-04", "31.02.2026"],
        ),
    ],
)
def test_only_what_is_clearly_a_number_or_a_date_becomes_one(cells, values):
    found = parts("\n".join(["Name|Value", *(f"Row|{cell}" for cell in cells)]))
    assert [row[1] for part in found for row in part.rows.values] == (values or cells)


def test_with_semicolons_a_comma_or_point_before_three_digits_could_be_either():
    [part] = parse(Download(b"Item;Cost;Tax\nRent, net;1.200;1,200\n", "a.csv")).parts
    assert part.rows.values == (("Rent, net", "1.200", "1,200"),)


def test_a_header_that_is_repeated_starts_no_new_table_and_no_row_is_lost():
    found = parts("\n".join(f"Order {n}|{n}" if n % 30 else "Name|Sum" for n in range(120)))
    assert {part.rows.table for part in found} == {"table"}
    assert [row[1] for part in found for row in part.rows.values] == [n for n in range(120) if n % 30]


def test_a_wide_row_is_quoted_in_pieces_with_its_label_and_counted_once():
    questions = [f"How do you rate the {'very ' * n}long question?" for n in range(40)]
    found = parts("|".join(["Who", *questions]) + "\n" + "|".join(["Ana", *map(str, range(40))]))
    pairs = [dict(zip(*(line.split(" | ") for line in part.text.split("\n")), strict=True)) for part in found]
    assert all(pair.pop("Who") == "Ana" for pair in pairs) and len(found) > 1
    assert [item for pair in pairs for item in pair.items()] == [
        (one, str(n)) for n, one in enumerate(questions)
    ]
    assert sum(part.rows is not None for part in found) == 1


def test_titles_and_subheadings_are_in_a_rows_place():
    *_, row = parts("Costs in thousands|<\nVendor|Cost\nEurope|<\nNorthdb|480", "xlsx")
    assert row.place == "sheet “S”, under “Costs in thousands › Europe”, row 4"


def test_no_title_hides_the_unit_in_another_and_a_gap_ends_a_subheading():
    *_, rent, profit = parts(
        "In thousands.\nBy Finance\nItem|Sum\nCosts|<\nRent|5\nFood|2\n\nProfit|9", "xlsx"
    )
    assert rent.place == "sheet “S”, under “In thousands. › By Finance › Costs”, row 6"
    assert profit.place == "sheet “S”, under “In thousands. › By Finance”, row 8"


def test_a_row_that_may_be_a_header_is_named_with_the_rows_below_it():
    found = parts("Vendor|Cost\nNorthdb|480\nRegion|Minutes\nEurope|317")
    assert [part.place for part in found] == ["row 2", "row 3", "below “Region | Minutes”, row 4"]


@pytest.mark.parametrize("suffix", TABLES)
def test_a_table_right_under_another_is_told_by_its_other_units(suffix):
    first = "Vendor|Cost\nNorthdb|$480\nSouthdb|$915\n"
    assert quoted(f"{first}Region|Minutes\nEurope|317\nAsia|12", suffix)[-1] == "Region | Minutes\nAsia | 12"
    assert quoted(f"{first}Eastdb|Free\nWestdb|€317\nUpdb|€12", suffix)[-1] == "Vendor | Cost\nUpdb | €12"


def test_two_of_excels_own_tables_that_touch_side_by_side_stay_two():
    def fill(_, sheet):
        for area, names, rows in (
            ("A1:B3", ("Vendor", "Cost"), [["Northdb", 480], ["Southdb", 915]]),
            ("C1:D3", ("Region", "Minutes"), [["Europe", 317], ["Asia", 12]]),
        ):
            sheet.add_table(area, {"data": rows, "columns": [{"header": name} for name in names]})

    found = [part.text for part in parse(Download(xlsx(fill), "a.xlsx")).parts]
    assert found[1::2] == ["Vendor | Cost\nSouthdb | 915", "Region | Minutes\nAsia | 12"]


def test_amounts_in_several_currencies_keep_them():
    first, second = parts("Vendor|Cost|Fee\nA|€480|$1\nB|CHF 700|$2")
    assert first.rows.headers == ("Vendor", "Cost", "Fee", "currency of Cost")
    assert first.rows.values + second.rows.values == (("A", 480, 1, "€"), ("B", 700, 2, "CHF"))


def test_a_bold_row_is_a_header_even_of_figures_but_a_bold_total_is_not():
    def fill(book, sheet):
        bold = book.add_format({"bold": True})
        sheet.write_row(0, 0, ["Seats", 10, 50], bold)
        sheet.write_row(1, 0, ["Team", 90, 400])
        sheet.write_row(3, 0, ["Total", 90, 400], bold)

    found = parse(Download(xlsx(fill), "a.xlsx")).parts
    assert [part.text for part in found] == [
        f"Seats | 10 | 50\n{label} | 90 | 400" for label in ("Team", "Total")
    ]


def test_figures_on_two_lines_of_a_cell_stay_two_and_secrets_are_no_values():
    page = html("<table><tr><th>Key<th>Seats<tr><td>password=hunter2hunter2<td>100<br>200</table>")
    assert parse(Download(page, "a")).parts[0].rows.values == (("password=[secret]", "100; 200"),)


@pytest.mark.parametrize("name", ["notes.md", "notes.txt"])
def test_a_markdown_table_is_a_table(name):
    text = (
        "# Plans\n\n| Plan | Cost |\n|---|--:|\n| [Team](https://a.example/t) | ~~$9~~ **$7** |\n"
        "\nThat is all."
    )
    _, row, last = parse(Download(text.encode(), name)).parts
    assert row.text == "Plan | Cost\nTeam (https://a.example/t) | $7" and row.rows.values[0][1] == 7
    assert last.place == "line 7" + ", under “Plans”" * name.endswith("md")


def test_markdown_is_read_without_what_is_struck_out_or_hidden_but_code_and_plain_text_are_as_typed():
    text = b"- We will ~~not\n  ever~~ ship 10<sup>6</sup>.\n\n<!-- Old -->\n\n```\n~~x~~\n```"
    document = parse(Download(text, "a.md"))
    assert [" ".join(part.text.split()) for part in document.parts] == [
        "- We will ship 10⁶.",
        "``` ~~x~~ ```",
    ]
    assert document.lacks == "Moot left out its hidden text and struck-out text."
    assert "~~not" in parse(Download(text, "a.txt")).parts[0].text
