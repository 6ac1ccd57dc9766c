"""The right figures for this job."""

from benchmarks.work.job import rows

AFFECTED = ("v3.5.0", "v3.5.1", "v3.5.2")


def figures():
    fleet = rows(__file__, "clusters.csv")
    running = [row for row in fleet if row["version"] in AFFECTED]
    crashed = [
        row
        for row in fleet
        if (row in running and row["crashes_on_this_version"])
        or (row["earlier_version"] in AFFECTED and row["crashes_on_earlier_version"])
    ]
    groups = {
        "Still on an affected version": running,
        "Crashed on an affected version, now or earlier": crashed,
        "Of those, with one member": [row for row in crashed if row["members"] == 1],
    }
    return {
        "Clusters": len(fleet),
        **{f"{name} ({', '.join(row['cluster'] for row in of)})": len(of) for name, of in groups.items()},
        "Hours to upgrade all that are on an affected version": 2 * len(running),
        "Hours to rebuild all that crashed on one": 6 * len(crashed),
        "Days from 12 May to 2 June": 19 + 2,
        "Cost of that delay, $": (19 + 2) * 3800,
    }
