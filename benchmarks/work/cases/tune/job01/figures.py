"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    found = {"CI minutes saved a day": 140 * (52 - 7), "CI GB saved a day": 140 * (46 - 5.5)}
    for row in rows(__file__, "workflows.csv"):
        seconds = 20 if row["fetched_in_one_batch"] == "yes" else row["missing_blobs_per_run"] * 0.9
        found[f"{row['task']}: seconds added to a run"] = seconds
        found[f"{row['task']}: hours added a day"] = seconds * row["runs_per_day"] / 3600
    return found
