"""Every field of an event says what words it holds, and erasure goes by that."""

from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import pytest
from pydantic import JsonValue

from bot.discussion import events as discussion
from bot.discussion.stored import Holds, Kept, Prose, Stored
from bot.erasure.rewriting import EVENTS, field_types, reworded
from bot.loops import events as loop


def texts(hint, path):
    """Yield each place in a type where a text can be, with what it says that it holds. A key is a name."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated and (said := [part for part in parts if isinstance(part, Holds)]):
        yield path, said[0]
    elif isinstance(hint, type) and issubclass(hint, Stored):
        for name, inner in field_types(hint).items():
            yield from texts(inner, f"{path}.{name}")
    elif origin and origin is not Literal:
        for part in parts[:1] if origin is Annotated else parts[1:] if origin is dict else parts:
            yield from texts(part, path)
    elif not (origin or hint in (int, float, bool, NoneType, ...)):
        yield path, None


def unsaid(event):
    return [path for path, holds in texts(event, event.__name__) if holds is None]


def test_every_text_of_every_event_says_what_it_holds():
    events = [*get_args(discussion.Event), *get_args(loop.Event)]
    assert [path for event in events for path in unsaid(event)] == [], "See bot/discussion/stored.py."


@pytest.mark.parametrize("hint", [str, str | None, tuple[Kept, str], dict[str, str], list, Any, JsonValue])
def test_a_text_that_does_not_say_is_found_however_deep(hint):
    class Inner(Stored):
        words: hint

    class Outer(Stored):
        inner: tuple[Inner, ...] | None

    assert unsaid(Outer) == ["Outer.inner.words"]


def test_erasure_reads_every_event_of_a_loop_that_may_quote_a_thread():
    for event in set(get_args(loop.Event)) - set(EVENTS.values()):
        # `text` is stored apart, where erasure needs no class to find it.
        said = {holds for path, holds in texts(event, "") if path != ".text"}
        assert said <= {Holds.KEPT, Holds.BRIEFING}, f"Move {event.__name__} to loop_outcomes.py."


def test_words_are_reached_wherever_they_are_nested():
    class Step(Stored):
        owner: Kept
        note: Prose | None

    class Plan(Stored):
        steps: list[Step]
        pairs: tuple[tuple[Prose, Kept, int], ...]
        named: dict[str, Step | None]
        free: Annotated[Any, Holds.DATA]

    def plan(kept, prose, data, reason):
        step = {"owner": kept, "note": prose}
        free = {"decision": kept, "more": [{"rationale": reason, "notes": [data, 2]}]}
        return {"steps": [step], "pairs": [[prose, kept, 1]], "named": {"a": step, "b": None}, "free": free}

    found = reworded(Plan, plan("x", "x", "x", "x"), lambda holds, text: holds.name)
    assert found == plan("KEPT", "PROSE", "DATA", "REASON")
