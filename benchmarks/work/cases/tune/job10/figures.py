"""The right figures for this job."""

UNITS = (260, 420)


def figures():
    units, shipped = sum(UNITS), sum(UNITS) * 1.1
    tests_at_b = sum(270 * min(year, 300) + 270 * 0.85 * max(year - 300, 0) for year in UNITS)
    totals = {
        "A": (84_000 + 2625 * shipped) / 10.5 + 48 * shipped,
        "B": 14_000 + tests_at_b + 135 * units * 0.1 + 12 * shipped,
        "C": 5000 + sum(max(215 * year, 70_000) for year in UNITS) + 15 * shipped,
    }
    return {
        "Units shipped, with retests": shipped,
        **{f"Lab {lab}: $ for two years": total for lab, total in totals.items()},
        **{f"Lab {lab}: $ under the budget": 215_000 - total for lab, total in totals.items()},
        "B over C, $": totals["B"] - totals["C"],
    }
