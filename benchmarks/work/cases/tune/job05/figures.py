"""The right figures for this job."""

from benchmarks.work.job import rows

LIMITS = ("ci_clones_shallow", "has_unfetched_submodules", "uses_git_notes", "served_to_the_public")


def figures():
    all_ = rows(__file__, "repositories.csv")
    free = [row["repository"] for row in all_ if all(row[limit] == "no" for limit in LIMITS)]
    size = {"yes": "shallow_clone_mb", "no": "full_clone_mb"}
    today = sum(row[size[row["ci_clones_shallow"]]] * row["ci_clones_per_day"] for row in all_) / 1000
    full = sum(row["full_clone_mb"] * row["ci_clones_per_day"] for row in all_) / 1000
    return {
        "Repositories": len(all_),
        **{f"With {limit}": sum(row[limit] == "yes" for row in all_) for limit in LIMITS},
        "With at least one of these": len(all_) - len(free),
        f"With none ({', '.join(free)})": len(free),
        "CI GB a day today": today,
        "CI GB a day with full clones": full,
        "The difference": full - today,
        "Engineer-weeks until the audit": 3 * 26,
        "Engineer-weeks short": 96 - 3 * 26,
    }
