"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    depots = {row["depot"]: row for row in rows(__file__, "depots.csv")}
    ready = [row for name, row in depots.items() if row["file_is_on"] == "local SSD" and name != "Deal"]
    errors = sum(row["lock_errors_a_week"] for row in depots.values())
    reached = sum(row["lock_errors_a_week"] for row in ready)
    return {
        "Depots that can go, Ashby included": len(ready),
        "Errors a week before the pilot": errors,
        "Of those, at depots that can go": reached,
        "Their share, percent": 100 * reached / errors,
        "The pilot's fall in errors, percent": 100 * (310 - 4) / 310,
        "Days until Deal's disk is full": depots["Deal"]["free_disk_gb"]
        / depots["Deal"]["wal_gb_written_a_day"],
        "Busiest writer's load, percent": max(row["peak_writes_a_second"] for row in depots.values())
        * 6
        / 10,
    }
