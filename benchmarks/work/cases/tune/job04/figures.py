"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    now = sum(row["euros_today"] for row in rows(__file__, "parts.csv") if row["in_final_design"] == "yes")
    saves = {row["change"]: row["saves_euros"] for row in rows(__file__, "changes.csv")}
    after = now - saves["case of plastic only"] - saves["smaller LCD"]
    return {
        "Unit cost today": now,
        "Over the limit, a unit": now - 12.5,
        "Over the limit, on the order": (now - 12.5) * 400_000,
        **{f"Unit cost after only: {change}": now - saved for change, saved in saves.items()},
        "Unit cost with plastic only and the smaller LCD": after,
        "Under the limit then, on the order": (12.5 - after) * 400_000,
    }
