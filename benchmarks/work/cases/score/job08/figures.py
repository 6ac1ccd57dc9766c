"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    audit = rows(__file__, "audit.csv")
    blocking = [row["hours_to_fix"] for row in audit if row["id"] in (2, 4, 5, 6, 8, 9)]
    return {
        "Blocking items": len(blocking),
        "Hours to fix them": sum(blocking),
        "With the retest": sum(blocking) + 2,
        "Hours for every item, with the retest": sum(row["hours_to_fix"] for row in audit) + 2,
        "Working hours before Wednesday at 9": 4,
        "Working hours before Thursday at 9": 4 + 8,
        "Hours to spare for Thursday": 12 - sum(blocking) - 2,
        "Days open from Thursday": 29,
    }
