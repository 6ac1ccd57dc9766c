"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    found = {}
    for row in rows(__file__, "options.csv"):
        days = row["setup_days"] + 24 * row["upkeep_days_a_month"]
        added = 3 * row["round_trip_ms"] if row["synchronous_standby_names"] else 0
        found[f"{row['option']}: two years, dollars"] = 24 * row["dollars_a_month"] + 700 * days
        found[f"{row['option']}: checkout at the least, ms"] = 210 + added
    return found
