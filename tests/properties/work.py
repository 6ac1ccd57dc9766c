"""Work that is counted, not timed, so that a busy machine gives the same answer.

Neither count sees a scan inside the regex engine or a method of `str`. `benchmarks.parsers` times those.
"""

import gc
import sys
import tracemalloc
from collections.abc import Callable

from tests.properties.parsers import Parser


def lines(parser: Parser, text: str) -> int:
    """The lines of Python that run, those of libraries included."""
    count = 0

    def step(frame, event, argument):
        nonlocal count
        count += 1
        return step

    _trace(parser, text, step)
    return count


def copied(parser: Parser, text: str) -> int:
    """The sum, over those lines, of the bytes by which each raises memory at its peak."""
    total = before = 0

    def step(frame, event, argument):
        nonlocal total, before
        now, peak = tracemalloc.get_traced_memory()
        total, before = total + peak - before, now
        tracemalloc.reset_peak()
        return step

    tracemalloc.start()
    try:
        _trace(parser, text, step)
    finally:
        tracemalloc.stop()
    return total


def _trace(parser: Parser, text: str, step: Callable) -> None:
    # A collection would run other tests' finalizers, and they would be counted.
    previous, was_collecting = sys.gettrace(), gc.isenabled()
    gc.disable()
    sys.settrace(step)
    try:
        parser.run(text)
    finally:
        sys.settrace(previous)
        if was_collecting:
            gc.enable()
