"""What a campaign did and found."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median

from benchmarks.faults.evidence import Evidence


@dataclass(frozen=True)
class Report:
    evidence: Evidence
    violations: list[str]
    faults: Counter[str]
    effects: dict[str, int]
    """Signs that the faults were felt."""
    in_flight: list[int]
    """How many runs were live just before each kill."""
    seconds: float

    def __str__(self) -> str:
        found, live = self.evidence, self.in_flight or [0]
        started = Counter(start.kind for start in found.starts if start.acknowledged)
        posts = sum(len(run.posts) for run in found.runs)
        lines = [
            f"{started.total()} runs and {len(self.in_flight)} kills in {self.seconds:.0f} s.",
            f"Runs: {_listed(started)}",
            f"Faults: {_listed(self.faults)}",
            f"Effects: {_listed(self.effects)}",
            f"Live at a kill: {min(live)} to {max(live)} runs, median {median(live):g}",
            f"Checked: {posts} posts, {len(found.said)} replies, {found.actions.total()} actions",
            f"Edits and deletions: {sum(len(said.withdrawn) for said in found.said)}",
            f"Private answers: {sum(len(poll.writers) for poll in found.polls)} moves in {len(found.polls)} "
            f"debates, {sum(len(run.votes) for run in found.runs)} votes",
            f"Removals: {sum(removal.is_done for removal in found.removals.values())}",
            f"Questions to the log: {len(found.answers)}",
            f"Notices of nudges and checks: {sum(len(run.notices) for run in found.runs)}",
            f"Objections: {sum(len(run.objections) for run in found.runs)}",
            f"Recaps: {sum(outcomes.count('completed') for outcomes in found.recaps.values())}",
            f"Doubts: {len(found.notices)} messages on {len(found.watched)} watched decisions",
            f"Lookups: {sum(len(one) for run in found.runs if run.research for one in run.research.lookups)}",
            f"People who left: {len(found.left)}",
        ]
        for kind in sorted({run.kind for run in found.runs}):
            lines.append(f"Ends, {kind}: {_listed(Counter(r.status for r in found.runs if r.kind == kind))}")
        causes = Counter(re.sub(r":\d+", "", run.error)[:100] for run in found.runs if run.error)
        lines += [f"  {times} × {cause}" for cause, times in causes.most_common()]
        return "\n".join([*lines, *self.violations, f"Violations: {len(self.violations)}"])


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {times}" for name, times in sorted(counts.items()))
