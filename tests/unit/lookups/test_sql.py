import pytest

from bot.lookups.sql import BadFormula, Table, evaluate

COSTS = {
    "t1": Table(
        ["Vendor", "Cost ($)", "Start", "Plan"],
        [
            ["Acme", 1200.0, "2030-01-01", "1,200 a month"],
            ["acme", 300.5, "2030-02-01", "90 a month"],
            ["Bolt", "TBD", "2030-03-01", None],
        ],
    ),
    "t2": Table(["n"], [[float(n)] for n in range(300)]),
    "t3": Table(
        ["Vendor", "Year", "End", "Code", "2030", "Seats", "Due"],
        [
            ["Acme", 2030.0, "2030-06-01", "007", 5.0, "10 or more", "01/02/2030"],
            ["Acme", 2031.0, "open", "7a", 6.0, 4.0, "03/04/2030"],
            ["Bolt Inc", 2031.0, "2030-01-15", 7.0, 7.0, 2.0, "05/06/2030"],
        ],
    ),
}


@pytest.mark.parametrize(
    ("formula", "rows"),
    [
        ("7 / 2", [(3.5,)]),
        ("= 12 × 3 ÷ 8 − 1;", [(3.5,)]),
        ("ceil(220/50) * pow(1.5, 2)", [(11.25,)]),
        ("julianday('2030-03-01') - julianday('2030-02-01')", [(28,)]),
        ("date('2030-02-20', '+14 days')", [("2030-03-06",)]),
        ("""select sum("Cost ($)") from t1 where Vendor = 'ACME'""", [(1500.5,)]),
        ("SELECT avg([Cost ($)]) FROM t1", [(750.25,)]),
        ("SELECT count(*) / (SELECT count(*) FROM t2) FROM t1", [(0.01,)]),
        (
            "SELECT Vendor, count(*) FROM t1 WHERE Start >= '2030-02-01' GROUP BY 1",
            [("acme", 1), ("Bolt", 1)],
        ),
        ("SELECT max(Seats), min(Seats) FROM t3", [(4, 2)]),
        ("SELECT count(*) FROM t3 WHERE Seats > 3", [(1,)]),
        ("SELECT sum(a.Seats), 2 * sum(coalesce(a.Seats, 0)) FROM t3 a", [(6, 12)]),
        ("SELECT sum(CASE WHEN Vendor = 'Acme' THEN Seats ELSE 0 END), min(Code) FROM t3", [(4, 7)]),
        ("SELECT sum(s) FROM (SELECT Seats AS s FROM t3)", [(6,)]),
        ("SELECT (SELECT Seats FROM t3 WHERE Vendor = 'Bolt Inc') * 12", [(24,)]),
        ("SELECT Vendor FROM t3 ORDER BY Seats LIMIT 1", [("Bolt Inc",)]),
        ("SELECT Year FROM t3 ORDER BY abs(Seats) DESC, Vendor LIMIT 1", [(2031,)]),
        ("SELECT max(End), sum(End >= '2030-03-01') FROM t3", [("2030-06-01", 1)]),
        ("SELECT count(*) FROM t3 WHERE Year = '2031'", [(2,)]),
        ("SELECT Code, count(*) FROM t3 GROUP BY Code ORDER BY Code", [(7, 1), ("007", 1), ("7a", 1)]),
        ("""SELECT Vendor, sum("2030") FROM t3 WHERE Vendor = 'Acme'""", [("Acme", 11)]),
        ("date('2030-12-31', '-3 months')", [("2030-09-30",)]),
        ("date('2028-02-29', '+1 year', '+1 day')", [("2029-03-01",)]),
        ("julianday('2030-01-31', '+1 month') - julianday('2030-01-31')", [(28,)]),
        ("max(0,100) * 1.125", [(112.5,)]),
    ],
)
def test_a_formula_gives_what_its_writer_meant(formula, rows):
    assert evaluate(formula, COSTS).rows == rows


@pytest.mark.parametrize(
    ("formula", "why"),
    [
        ("1, 200 * 3", "row value"),
        ("max(1,200, 900)", "two ways"),
        ("48.500 * 12", "two ways"),
        ("date('2030-03-01') - date('2030-02-01')", "julianday"),
        ("SELECT max(Start) - min(Start) FROM t1", "clearly a number"),
        ("SELECT count(*) FROM t1 WHERE Plan > 100", "clearly a number"),
        ("SELECT sum(CAST(Plan AS REAL)) FROM t1", "clearly a number"),
        ("SELECT count(*) FROM t3 WHERE Due < '2030-03-01'", "clearly a date"),
        ("SELECT count(*) FROM t1 WHERE strftime('%Y', Start) = 2030", "gives a text"),
        ("SELECT sum('Seats') FROM t3", "double quotes"),
        ("SELECT sum(2030) FROM t3", "double quotes"),
        ("SELECT Vendor, sum(Seats) FROM t3", "GROUP BY"),
        ("SELECT sum(Seats), sum(Seats = '10 or more') FROM t3", "two formulas"),
        ("length('\ud800')", "surrogates"),
        ("200 * 15% + 3", "fraction"),
        ("2030-03-01 - 14", "date in quotes"),
        ("'2030-03-01' - '2030-02-01'", "date in quotes"),
        ('SELECT sum("Price") FROM t1', "no such column"),
        ("SELECT sum(Plan) FROM t1", "no value"),
        ("SELECT Plan * 12 FROM t1", "no value"),
        ("5 / 0", "no value"),
        ("1e308 * 10", "no value"),
        ("pow(10, 999)", "too big"),
        ("", "syntax"),
        ("SELECT n FROM t2", "over 40 rows"),
        ("SELECT count(*) FROM t2 a, t2 b, t2 c, t2 d", "too long"),
        (
            "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT max(n) FROM r",
            "not authorized",
        ),
        ("WITH x AS (SELECT 1) DELETE FROM t1", "not authorized"),
        ("SELECT 1; ATTACH 'other.db' AS other", "syntax"),
        ("load_extension('other')", "not authorized"),
        ("length(zeroblob(1000000000))", "not authorized"),
        ("1+" * 2000, "over 2,000 characters"),
    ],
)
def test_what_would_be_wrong_in_silence_or_reach_further_is_refused(formula, why):
    with pytest.raises(BadFormula, match=why):
        evaluate(formula, COSTS)


@pytest.mark.parametrize(
    ("formula", "notes"),
    [
        ("SELECT max(End) FROM t3", ["(1 of the 3 cells under “End” hold no date.)"]),
        (
            'SELECT sum(b."2030") FROM t1 JOIN t3 b ON t1.Vendor = b.Vendor',
            [
                "(1 of the 3 rows of t1 match no “Vendor” of t3.)",
                "(1 of the 3 rows of t3 match no “Vendor” of t1.)",
                "(The join counts cells under “2030” more than once.)",
            ],
        ),
        ('SELECT avg("2030") FROM t3, t1', ["(The join counts cells under “2030” more than once.)"]),
        ('SELECT (SELECT sum("2030") FROM t3) - (SELECT sum(n) FROM t2)', []),
    ],
)
def test_what_a_result_passes_over_or_counts_twice_is_said(formula, notes):
    assert evaluate(formula, COSTS).notes == notes
