"""The right figures for this job."""

from math import ceil

from benchmarks.work.job import rows

X64, ARM = {4: 0.012, 8: 0.022, 16: 0.042}, {4: 0.008, 8: 0.014, 16: 0.026}


def _on_github(job, is_on_arm):
    seconds = job["seconds_per_run_on_x64"] * (11 if is_on_arm else 10) / 10
    return ceil(seconds / 60) * job["runs_per_month"] * (ARM if is_on_arm else X64)[job["cores"]]


def figures():
    jobs = rows(__file__, "jobs.csv")
    core_minutes = (
        sum(job["cores"] * job["runs_per_month"] * job["seconds_per_run_on_x64"] for job in jobs) / 60
    )
    ways = {
        "GitHub x64": (sum(_on_github(job, False) for job in jobs), 0),
        "GitHub arm64 where it can": (sum(_on_github(job, job["runs_on_arm"] == "yes") for job in jobs), 60),
        "Quickforge": (core_minutes * 0.0013 + 900, 40),
        "Our own machines": (18 * 410 + 45 * 95, 160),
    }
    found = {"Jobs": len(jobs), "Jobs that run on arm64": sum(job["runs_on_arm"] == "yes" for job in jobs)}
    for way, (month, hours) in ways.items():
        found |= {f"{way}: $ a month": month, f"{way}: $ in the first year": 12 * month + hours * 95}
    moved = [job for job in jobs if job["runs_on_arm"] == job["blocks_merging"] == "yes"]
    longest = max(job["seconds_per_run_on_x64"] for job in moved) * 1.1 / 60
    return found | {"Minutes of the longest job on arm64 that blocks merging": longest}
