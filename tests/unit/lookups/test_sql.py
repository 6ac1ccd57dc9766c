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
    ],
)
def test_a_formula_gives_what_its_writer_meant(formula, rows):
    assert evaluate(formula, COSTS).rows == rows


@pytest.mark.parametrize(
    ("formula", "why"),
    [
        ("1,200 * 3", "row value"),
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
