"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    contracts = rows(__file__, "contracts.csv")
    found = {"All contracts, dollars a year": sum(row["dollars_a_year"] for row in contracts)}
    for pace in (3, 8):
        broken = [row["dollars_a_year"] for row in contracts if row["months_of_notice"] > 2 * pace]
        branches = max(
            sum(1 for old in range(now + 1) if now - old < 2 or (old % 3 == 2 and (now - old) * pace < 36))
            for now in range(40)
        )
        found |= {
            f"Every {pace} months: shortest deprecation, months": 2 * pace,
            f"Every {pace} months: contracts whose notice is broken": len(broken),
            f"Every {pace} months: their dollars a year": sum(broken),
            f"Every {pace} months: most branches at once": branches,
            f"Every {pace} months: most engineer-days a month": branches * 5,
        }
    return found
