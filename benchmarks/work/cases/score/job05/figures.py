"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    found = {"Files needed to pass": 1200 * 0.97, "Marlpdf without our fix, percent": 1130 / 12}
    for row in rows(__file__, "engines.csv"):
        weeks = row["integration_weeks"] + 3 * row["upkeep_weeks_a_year"]
        fees = 3 * row["fee_a_year"] + (8000 + 14_000 + 22_000) * row["fee_an_install_a_year"]
        found[f"{row['engine']}: three years, dollars"] = fees + 3500 * weeks
        found[f"{row['engine']}: percent passed"] = row["test_files_passed"] / 12
    return found
