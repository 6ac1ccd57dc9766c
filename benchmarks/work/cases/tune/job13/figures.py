"""The right figures for this job."""

from benchmarks.work.job import rows

NEEDED = ("B01", "B03", "B04", "B05", "B06", "B07", "B08", "B17", "B18", "B19")


def figures():
    days = {row["id"]: row["days"] for row in rows(__file__, "backlog.csv")}
    capacity, needed = (3 * 20 - 8) * 0.75, sum(days[item] for item in NEEDED)
    return {
        "Days of capacity": capacity,
        "Days of the database engineer": (20 - 8) * 0.75,
        "Days in the backlog, as listed": sum(days.values()),
        "Days in it with only the move to 12": sum(days.values()) - days["B03"],
        "Days in it with only the move to 9.6": sum(days.values()) - days["B02"],
        f"Days needed ({', '.join(NEEDED)})": needed,
        "With the two that it missed": needed + 1,
        "Days to spare then": capacity - needed - 1,
    }
