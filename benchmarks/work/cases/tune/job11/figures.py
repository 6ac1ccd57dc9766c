"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    tables = [row for row in rows(__file__, "tables.csv") if row["kind"] == "table"]
    size = sum(row["size_gb"] for row in tables)
    keyless = [row for row in tables if row["replica_identity"] == "none"]
    return {
        "Tables": len(tables),
        "GB in tables, without views and large objects": size,
        "Hours for the first copy": size / 45,
        "Hours for it with the contracts' 120 GB": (size + 120) / 45,
        "Hours from Friday 20:00 to Sunday 02:00": 4 + 24 + 2,
        "Tables with a sequence": sum(row["has_sequence"] == "yes" for row in tables),
        "Tables with no replica identity": len(keyless),
        "Updates and deletes a day that would fail": sum(
            row["updates_and_deletes_per_day"] for row in keyless
        ),
        "Days of fixes": 2 * 1 + 4 + 1 + 2,
        "Keeping the old server 14 days more, $": 14 * 190,
    }
