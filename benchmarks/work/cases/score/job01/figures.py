"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    clients = rows(__file__, "clients.csv")
    today = sum(row["clones_a_day"] * row["gb_a_clone"] for row in clients)
    full = sum(row["clones_a_day"] for row in clients if row["kind"] == "full")
    every = sum(row["clones_a_day"] for row in clients)
    return {
        "GB a day from the server today": today,
        "GB a day from the server, bundles for full clones only": today - full * (12 - 0.05),
        "CDN dollars a month, everybody": every * 12 * 30 * 0.02,
        "CDN dollars a month, full clones only": full * 12 * 30 * 0.02,
        "Remote office's clone today, minutes": 12_000 / 2 / 60,
        "Remote office's clone with bundles, minutes (5 without the catch-up)": (12_000 / 40 + 50 / 2) / 60,
        "Pull-request clone today, seconds": 300 / 100,
        "Pull-request bundle download, seconds": 12_000 / 100,
    }
