"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    library = rows(__file__, "library.csv")
    stored, played, preloaded, downloaded = (
        sum(row[column] for row in library) for column in library[0] if column.startswith("minutes")
    )
    older = [row for row in library if row["collection"].endswith("older")]
    free = sum(row["minutes_stored"] for row in older if row["under_contract"] == "no")
    bill = {
        "Storage, with reserved minutes, $": (stored + 350 * 240) * 0.005,
        "Delivery, $": (played + preloaded + downloaded) * 0.001,
        "Images, $": 14 * 5 + 380,
    }
    cuts = {
        "Idea 2 saves, $": preloaded * 0.001,
        "Idea 3 saves, without those under contract, $": free * 0.005,
        "Idea 6 saves, $": (350 - 25) * 240 * 0.005,
    }
    return {
        **bill,
        "The bill, $": sum(bill.values()),
        **cuts,
        "Idea 3 would save with those under contract, $": sum(row["minutes_stored"] for row in older) * 0.005,
        "Idea 4 would save, $": downloaded * 0.001,
        "Idea 8 would save, $": 610_000 * 0.8 * 0.001,
        "Ideas 1, 5 and 7 save, $": 0,
        "The bill after ideas 2, 3 and 6, $": sum(bill.values()) - sum(cuts.values()),
    }
