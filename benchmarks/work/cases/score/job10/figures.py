"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    features = rows(__file__, "features.csv")
    starts = ("Case", "Power", "Channel", "Mute", "Codes", "LCD", "Corporate", "Final")
    kept = [row for row in features if row["feature"].startswith(starts)]
    days = sum(row["engineer_days"] for row in kept)
    return {
        "Capacity, days": 2 * 30 - 6,
        "The whole list, days": sum(row["engineer_days"] for row in features),
        "The whole list, euros a unit": sum(row["euros_a_unit"] for row in features),
        "Kept, days": days,
        "Days to spare": 2 * 30 - 6 - days,
        "Kept, euros a unit": sum(row["euros_a_unit"] for row in kept),
    }
