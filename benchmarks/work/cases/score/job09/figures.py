"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    days = {row["id"]: row["days"] for row in rows(__file__, "epic.csv")}
    capacity = (2 * 20 - 4) * 0.75
    kept = sum(days[task] for task in ("T2", "T4", "T5", "T6", "T9", "T14", "T15"))
    return {
        "Capacity, days": capacity,
        "The whole epic, days": sum(days.values()),
        "Kept from the epic, with T5": kept,
        "With the patching script": kept + 2,
        "Days to spare": capacity - kept - 2,
        "Days put off": sum(days.values()) - kept,
    }
