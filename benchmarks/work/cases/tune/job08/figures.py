"""The right figures for this job."""

from math import ceil

from benchmarks.work.job import rows

COLUMNS = ("stored_gb", "writes_millions", "reads_millions", "read_gb")


def _sums(buckets):
    return [sum(row[column] for row in buckets) for column in COLUMNS]


def _billed_gb(buckets, least_days):
    return sum(
        row["stored_gb"] * max(1, least_days / (row["lifetime_days"] or least_days)) for row in buckets
    )


def _standard(buckets):
    stored, writes, reads, _ = _sums(buckets)
    return (stored - 10) * 0.015 + (ceil(writes) - 1) * 4.5 + (ceil(reads) - 10) * 0.36


def _infrequent(buckets):
    _, writes, reads, read_gb = _sums(buckets)
    return _billed_gb(buckets, 30) * 0.01 + ceil(writes) * 9 + ceil(reads) * 0.9 + read_gb * 0.01


def figures():
    buckets = rows(__file__, "buckets.csv")
    stored, writes, reads, read_gb = _sums(buckets)
    cold = [row for row in buckets if row["bucket"] in ("backups", "audit-archive")]
    leaving = stored * 0.045 + 15 * 700
    ways = {
        "Renewal": (stored * 0.021 + writes * 5 + reads * 0.4 + (read_gb - 10_000) * 0.045, 0),
        "Coldharbour": (_billed_gb(buckets, 90) * 0.0065 + (read_gb - stored) * 0.03, leaving),
        "R2, all Standard": (_standard(buckets), leaving + 96 * 4.5),
        "R2, all Infrequent Access": (_infrequent(buckets), leaving + 96 * 9),
        "R2, mixed (the copy priced as Standard; up to $432 more is right too)": (
            _standard([row for row in buckets if row not in cold]) + _infrequent(cold),
            leaving + 96 * 4.5,
        ),
    }
    found = {"GB stored": stored, "GB read": read_gb, "Egress and engineering to leave, $": leaving}
    for way, (month, once) in ways.items():
        found |= {f"{way}: $ a month": month, f"{way}: $ in the first year": 12 * month + once}
    return found
