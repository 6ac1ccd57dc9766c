"""The right figures for this job."""

from benchmarks.work.job import rows


def figures():
    teams = rows(__file__, "teams.csv")
    home = [row for row in teams if row["hosts_data_in"] == "United States"]
    able = [row for row in home if row["can_sign_uncapped_indemnity"] == "yes"]
    return {
        "People who must sign, all teams": sum(row["people"] for row in teams),
        "Teams that host in the United States": len(home),
        "Of those, able to sign the indemnity": len(able),
        "Of those, with no need to publish": sum(row["needs_to_publish"] == "no" for row in able),
        "Amending, dollars": 10 * 350,
        "Amending and signing, working days": 7 + 8,
        "A new agreement, dollars": 32 * 350,
        "A new agreement and signing, working days": 18 + 8,
    }
