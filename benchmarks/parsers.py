"""How each parser's CPU time grows on input made to slow it down. Exits 1 if any is superlinear.

python -m benchmarks.parsers [NAME ...] [--families 30] [--seed 0] [--quadratic]
"""

import argparse
import gc
import math
import sys
import time
from typing import NamedTuple

from benchmarks.quadratic import BACKTRACKS, RECOPIES, RESCANS
from tests.properties.parsers import PARSERS, Family, Parser

STEEPEST = 1.6
"""Time grows as size to this power at most. Quadratic is 2; page faults take linear to 1.5 at 1 MB."""
STEP = 8
SCREENING_SIZE = 7000
FINALISTS = 2
NOISE = 0.001
"""Seconds. Below this, growth says more about which branch a text takes than about its length."""
PATIENCE = 2.0
"""Seconds for one call, past which no larger size is tried."""


class Growth(NamedTuple):
    family: Family
    size: int
    seconds: float
    exponent: float

    @property
    def is_superlinear(self) -> bool:
        return self.exponent > STEEPEST and self.seconds > NOISE


def cpu_time(parser: Parser, text: str, repeats: int) -> float:
    best = math.inf
    for _ in range(repeats):
        start = time.thread_time()
        parser.run(text)
        best = min(best, time.thread_time() - start)
        if best > PATIENCE / 10:
            break
    return max(best, 1e-7)


def growth(parser: Parser, family: Family, size: int, repeats: int) -> Growth:
    texts = family.text(size // STEP), family.text(size)
    small, large = (cpu_time(parser, text, repeats) for text in texts)
    return Growth(family, size, large, math.log(large / small) / math.log(STEP))


def pumped(parser: Parser, screened: Growth) -> Growth:
    """At the limit, or at the first size that shows the parser to be superlinear."""
    found = screened
    while True:
        # A busy machine makes a slope now and then, but not three times running.
        for _ in range(2):
            if found.is_superlinear:
                found = growth(parser, found.family, found.size, repeats=7)
        if found.is_superlinear or found.size == parser.limit or found.seconds > PATIENCE:
            return found
        found = growth(parser, found.family, min(found.size * 12, parser.limit), repeats=2)


def measure(parser: Parser, families: list[Family]) -> list[Growth]:
    """All are screened. The known, the suspect, the steepest and the slowest go on to the limit."""
    parser.run(families[0].text(100))
    screened = [growth(parser, family, min(SCREENING_SIZE, parser.limit), repeats=2) for family in families]
    finalists = {
        *(found for found in screened if found.family in parser.known or found.is_superlinear),
        *sorted(screened, key=lambda found: found.exponent)[-FINALISTS:],
        *sorted(screened, key=lambda found: found.seconds)[-FINALISTS:],
    }
    measured = []
    for found in sorted(finalists, key=lambda found: found.exponent, reverse=True):
        measured.append(pumped(parser, found))
        # One is enough, and the rest may take minutes.
        if measured[-1].is_superlinear:
            break
    return measured


def report(parser: Parser, measured: list[Growth]) -> None:
    slowest = max(measured, key=lambda found: found.seconds)
    exponents = [found.exponent for found in measured if found.seconds > NOISE]
    exponent = f"{max(exponents):.2f}" if exponents else "-"
    print(f"{parser.name:30} {exponent:>8} {slowest.seconds * 1000:9.1f} {slowest.size:11,}", flush=True)
    for found in measured:
        if found.is_superlinear:
            print(f"  SUPERLINEAR: {found.exponent:.2f} at {found.size:,} on {found.family!a}")


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("names", nargs="*", help="only parsers with one of these in their name")
    options.add_argument("--families", type=int, default=30, help="how many to draw for each parser")
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--quadratic", action="store_true", help="measure parsers that must fail instead")
    given = options.parse_args()
    table = (RESCANS, RECOPIES, BACKTRACKS) if given.quadratic else PARSERS
    parsers = [parser for parser in table if any(name in parser.name for name in given.names or [""])]
    if not parsers or given.families < 1:
        options.error(f"Draw at least one family, for any of: {', '.join(parser.name for parser in table)}.")
    # A collection's cost follows all that is alive, not the text that is being read.
    gc.disable()
    print(f"{'parser':30} {'exponent':>8} {'worst ms':>9} {'characters':>11}")
    failed = 0
    for parser in parsers:
        measured = measure(parser, parser.families(given.families, given.seed))
        report(parser, measured)
        failed += any(found.is_superlinear for found in measured)
        gc.collect()
    print(f"{failed} of {len(parsers)} are superlinear. A dash: never over {NOISE * 1000:g} ms.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
