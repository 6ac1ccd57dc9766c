"""The right figures for this job."""

import math

from benchmarks.work.job import rows


def figures():
    traffic = rows(__file__, "traffic.csv")
    messages = sum(row["million_messages"] for row in traffic)
    operations = sum(
        row["million_messages"]
        * math.ceil((row["kb_each"] + 0.1) / 64)
        * (3 + row["retries_for_100_messages"] / 100)
        for row in traffic
    )
    found = {
        "Million messages a month": messages,
        "Million Cloudflare operations a month": operations,
        "Postwick's headroom, million messages": 1500 - messages,
        "Postwick's bill a month with the deal": 1500 + 3 * (messages + 820 / 2 - 1500),
    }
    options = (
        ("Stay", 2100, 1.5, 0),
        ("Cloudflare", (operations - 1) * 0.4, 0.5, 22),
        ("Postwick", 1500, 0.5, 6),
    )
    for name, bill, upkeep, migration in options:
        found[f"{name}: bill a month"] = bill
        found[f"{name}: a month with upkeep"] = bill + 650 * upkeep
        found[f"{name}: first year"] = 12 * (bill + 650 * upkeep) + 650 * migration
    return found
