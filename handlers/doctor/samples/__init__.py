"""One of each message, form and Home view, drawn by the real renderers from made-up runs in memory.

A test fails when a function that draws something is not reached from here.
"""

from collections.abc import Mapping

from bot.discussion.persona import Persona
from handlers.doctor.samples import debates, doubts, long, loops, notices, standups
from handlers.doctor.samples.scene import Sample


def samples(personas: Mapping[str, Persona]) -> list[Sample]:
    """Return the samples. Of those that differ only in their words, the first stands for all."""
    drawn = (*debates.samples(personas), *standups.samples(), *loops.samples(personas))
    distinct: dict[object, Sample] = {}
    for sample in (*drawn, *doubts.samples(), *long.samples(), *notices.samples(personas)):
        distinct.setdefault((sample.name, _shape(sample.payload)), sample)
    return list(distinct.values())


def _shape(part: object) -> object:
    """The types of blocks and elements that it holds, and the fields that each has."""
    if isinstance(part, dict):
        return frozenset((key, value if key == "type" else _shape(value)) for key, value in part.items())
    return frozenset(map(_shape, part)) if isinstance(part, list) else None
