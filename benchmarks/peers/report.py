"""The table of medians, and each target with whether the medians meet it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from benchmarks.peers.roster import ROSTER, Contestant
from benchmarks.peers.trial import Figures, Sizes
from benchmarks.peers.workload import ROUNDS

Trials = Mapping[str, Sequence[Figures]]

NOT_BEHIND = 1.02
OF_FANNED = 0.9
MOST_MB = 200


@dataclass(frozen=True)
class Race:
    title: str
    entrant: str
    figure: str
    share: float
    """Of the best rival's figure."""
    is_rival: Callable[[Contestant], bool]


def _is_fanned(contestant: Contestant) -> bool:
    return contestant is ROSTER["langgraph-fanned"]


RACES = (
    Race("Verdict, panel", "moot-panel", "verdict_seconds", NOT_BEHIND, lambda c: c.style == "panel"),
    Race("Verdict, round_robin", "moot-fixed", "verdict_seconds", NOT_BEHIND, lambda c: c.style == "fixed"),
    Race("Verdict, manager", "moot-picked", "verdict_seconds", 0.75, lambda c: c.style == "picked"),
    Race("CPU a turn, in a row", "moot-panel", "cpu_ms", OF_FANNED, _is_fanned),
    Race("CPU a turn, at once", "moot-panel", "crowd_cpu_ms", OF_FANNED, _is_fanned),
    Race("Time, at once", "moot-panel", "crowd_seconds", OF_FANNED, _is_fanned),
)


def table(trials: Trials, sizes: Sizes) -> Iterator[str]:
    crowd = f"{sizes.at_once} at once"
    columns = {
        "calls": ("Calls", 0),
        "characters": ("Prompt characters", 0),
        "verdict_seconds": ("Verdict, s", 3),
        "cpu_ms": ("In a row: CPU ms a turn", 2),
        "crowd_cpu_ms": (f"{crowd}: CPU ms a turn", 2),
        "crowd_seconds": (f"{crowd}: s", 2),
        "crowd_mb": (f"{crowd}: peak MB", 0),
    }
    shown = {key: column for key, column in columns.items() if _medians(trials, key)}
    rows = [["", *(title for title, _ in shown.values())]]
    for name, repeats in trials.items():
        rows.append([name, *(_cell(repeats, key, digits) for key, (_, digits) in shown.items())])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        yield "| " + " | ".join(map(str.ljust, row, widths)) + " |"
    yield "\nMedians, with half the range of the repeats where it is 1% or more."


def targets(trials: Trials, sizes: Sizes) -> Iterator[str]:
    if seconds := _medians(trials, "verdict_seconds").get("moot-panel"):
        most = 1.05 * (ROUNDS + 1) * sizes.latency
        yield _line(seconds <= most, f"Verdict, panel: {seconds:.3f} s; three latencies and 5% is {most:.3f}")
    for race in RACES:
        yield from _race(race, _medians(trials, race.figure))
    if peak := _medians(trials, "crowd_mb").get("moot-panel"):
        yield _line(peak < MOST_MB, f"Memory, at once: {peak:.0f} MB; the target is under {MOST_MB}")


def _race(race: Race, medians: Figures) -> Iterator[str]:
    rivals = [name for name, one in ROSTER.items() if one.framework != "moot" and race.is_rival(one)]
    ran = [name for name in rivals if name in medians]
    if race.entrant in medians and ran:
        best = min(ran, key=medians.__getitem__)
        share = medians[race.entrant] / medians[best]
        among = f", the best of the {len(ran)} measured" if len(ran) > 1 else ""
        text = f"{race.title}: {share:.3f} of {best}{among}; the target is at most {race.share}"
        yield _line(share <= race.share, text)


def _line(met: bool, text: str) -> str:
    return f"{'met' if met else 'MISSED':7}{text}"


def _medians(trials: Trials, key: str) -> Figures:
    return {
        name: median(one[key] for one in repeats) for name, repeats in trials.items() if key in repeats[0]
    }


def _cell(repeats: Sequence[Figures], key: str, digits: int) -> str:
    if not (values := [one[key] for one in repeats if key in one]):
        return ""
    spread = (max(values) - min(values)) / 2 / median(values)
    return f"{median(values):,.{digits}f}" + (f" ±{spread:.0%}" if spread >= 0.01 else "")
