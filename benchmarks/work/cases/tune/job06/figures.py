"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    teams = rows(__file__, "tokens.csv")
    columns = ("tokens_in_ci", "tokens_on_laptops", "unused_for_a_year", "owned_by_people_who_left")
    sums = {column: sum(row[column] for row in teams) for column in columns}
    return {
        **sums,
        "All tokens, which would all be legacy": sums["tokens_in_ci"] + sums["tokens_on_laptops"],
        "Hours of clean-up, all incidents": 31 + 12 + 58 + 19,
        "Of those, in the two that scopes could stop": 31 + 19,
        "Days for the first five items": 20 + 7 + 5 + 8 + 2,
        "Days for all seven": 20 + 7 + 5 + 8 + 2 + 15 + 12,
    }
