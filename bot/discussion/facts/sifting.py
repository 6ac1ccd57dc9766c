"""Decides when a model reads the long sources, and what stands in for that where none can."""

from collections.abc import Container, Iterable, Sequence

from bot.discussion import events as e
from bot.discussion.budget import is_near_cap
from bot.discussion.facts.sources import Excerpt, Source
from bot.discussion.run import Call
from bot.discussion.state import State, World

BY_WORDS = 16_000
"""Characters of a source that go on the sheet by their words alone, when no model has read any of it."""


def unsifted(state: State) -> list[Source]:
    return [source for source in state.sources.values() if source.awaits_sifting]


def awaits_search(state: State, call: Call) -> bool:
    """Tell whether a turn has asked for a search of the channel, and sources are still being read."""
    has_asked = any(one.call == call.id and one.where == "channel" for one in state.lookups)
    return has_asked and bool(state.awaits_source or unsifted(state))


def sifting_events(state: State, world: World, *, calls_models: bool) -> list[e.Event]:
    """Start reading the long sources, once they and the thread that says what matters are all there."""
    if state.end or state.awaits_source or not (waiting := unsifted(state)):
        return []
    if world.day_cap or is_near_cap(state) or state.closed or not calls_models:
        return [e.Sifted(sources=tuple(by_words(state, source) for source in waiting))]
    return [e.SiftStarted(sources=tuple(source.id for source in waiting))] if world.caught_up else []


def numbered(state: State, source: Source) -> dict[int, Excerpt]:
    """Return a source's passages by the numbers that they have, or would have, on the sheet."""
    excerpts = source.content.excerpts if source.content else ()
    return dict(zip(state.fact_numbers.get(f"source:{source.id}", ()), excerpts, strict=False))


def quoted(state: State, source: Source, picked: Container[int]) -> list[Excerpt]:
    """Return those of a source's passages that are on the sheet, given the numbers that were picked."""
    return [one for number, one in numbered(state, source).items() if number in picked or not source.is_long]


def by_words(state: State, source: Source) -> e.SiftedSource:
    """Pick the passages that match the question or stand out."""
    passages = numbered(state, source)
    sizes = [len(passages[number].text) for number in passages]
    return e.SiftedSource(id=source.id, picked=tuple(heaviest(passages, sizes, BY_WORDS)))


def heaviest(passages: dict[int, Excerpt], sizes: Sequence[int], room: int) -> list[int]:
    """Return the numbers of the heaviest passages whose sizes fit into `room`, in the source's order."""
    ranked: Iterable[tuple[int, int]] = sorted(
        zip(passages, sizes, strict=True), key=lambda one: -passages[one[0]].weight
    )
    return sorted(number for number, size in ranked if (room := room - size) >= 0)
