"""Moot beside LangGraph, AutoGen and AG2: time to the verdict, CPU a turn, and many debates at once."""

import argparse
import sys
from pathlib import Path

import platformdirs

from benchmarks.peers import report, trial
from benchmarks.peers.environments import python_for
from benchmarks.peers.mock import mock_server
from benchmarks.peers.roster import ROSTER


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=ROSTER, default=ROSTER, metavar="NAME", help=", ".join(ROSTER))
    trial.add_options(parser)
    add("--repeats", type=trial.positive, default=3)
    # These take the longest, and nearly all of it is the model's fixed latency.
    add("--picked-repeats", type=trial.positive, default=1, help="repeats where a model picks the speakers")
    add("--time-limit", type=trial.positive, default=120, metavar="SECONDS", help="for each repeat of each")
    cache = platformdirs.user_cache_path("moot") / "benchmarks"
    add("--environments", type=Path, default=cache, metavar="FOLDER", help="where the peers are installed")
    return parser.parse_args()


def main() -> int:
    given = options()
    sizes = trial.sizes_from(given)
    measures = {name: [m for m in one.measures if m in given.measures] for name, one in ROSTER.items()}
    names = [name for name in ROSTER if name in given.only and measures[name]]
    if not names:
        raise SystemExit("None of those contestants takes part in those measures.")
    pythons = {name: python_for(ROSTER[name].environment, given.environments) for name in names}
    repeats = {n: given.picked_repeats if ROSTER[n].style == "picked" else given.repeats for n in names}
    trials: dict[str, list[trial.Figures]] = {name: [] for name in names}
    dropped: dict[str, str] = {}
    with mock_server() as mock:
        for repeat in range(max(repeats.values())):
            # Back and forth, so that a machine that is slowing down favours nobody.
            for name in reversed(names) if repeat % 2 else names:
                if repeat >= repeats[name] or name in dropped:
                    continue
                print(f"{name}, {repeat + 1} of {repeats[name]}", file=sys.stderr)
                try:
                    trials[name].append(
                        trial.in_own_process(
                            pythons[name], name, measures[name], sizes, mock, given.time_limit
                        )
                    )
                except trial.NoResult as why:
                    dropped[name] = f"{name} {why}, in repeat {repeat + 1} of {repeats[name]}."
    if trials := {name: figures for name, figures in trials.items() if figures}:
        print("", *report.table(trials, sizes), "", *report.targets(trials, sizes), sep="\n")
    for line in dropped.values():
        print(line)
    return 1 if dropped else 0


if __name__ == "__main__":
    sys.exit(main())
