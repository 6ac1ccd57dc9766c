"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    log = rows(__file__, "reports.csv")
    valid = [row for row in log if row["valid"] == "yes"]
    late = sum(row["hours_to_acknowledge"] > 24 for row in log)
    return {
        "Reports": len(log),
        "Acknowledged after more than 24 hours": late,
        "That, in percent": 100 * late / len(log),
        "Acknowledged after more than 48 hours": sum(row["hours_to_acknowledge"] > 48 for row in log),
        "Detailed reply after more than 72 hours": sum(row["hours_to_detailed_reply"] > 72 for row in log),
        "Silent for more than five days": sum(row["longest_silence_days"] > 5 for row in log),
        "Valid": len(valid),
        "Valid, and reaching 3.x or 2.x": sum(row["oldest_line_affected"] != "4.x" for row in valid),
        "Credits for one advisory, $": 7 * 15_000,
        "Credits for a year like the last, $": 7 * 15_000 * len(valid),
        "Weekend cover a year, $": 450 * 52,
        "That, over the budget, $": 450 * 52 - 18_000,
    }
