from hypothesis import given
from hypothesis import strategies as st

from bot.loops.definition.conditions import Reference, references
from bot.loops.definition.templates import placeholders, render, whole_path
from tests.properties.texts import any_of, made_of, phrases, seeded

paths = st.lists(any_of("a", "b_1", "output", "é"), min_size=1, max_size=4).map(tuple)
padding = made_of(" ", "\t", "\n", "\xa0", most=3)


@seeded
@given(paths, padding, padding, phrases)
def test_a_path_finds_its_value_however_it_is_padded(path, before, after, value):
    template, values = f"{{{{{before}.{'.'.join(path)}{after}}}}}", value
    for key in reversed(path):
        values = {key: values}
    assert (whole_path(template), render(template, values)) == (path, value)


@seeded
@given(made_of("{{", "}}", "{", "}", " ", ".a", "{{.a}}", "x"))
def test_the_slots_that_are_listed_are_those_that_are_filled(template):
    filled = sum(slot.path == ("a",) for slot in placeholders(template))
    assert render(template, {"a": "!"}).count("!") == filled


@seeded
@given(paths, any_of(".{}", " . {}", "['{}']", '[ "{}" ]'), any_of("ship", "inputs.x", "// nodes.y"))
def test_a_condition_refers_to_its_path_and_to_nothing_in_quotes(path, step, text):
    source = f"nodes{''.join(map(step.format, path))} == '{text}' // inputs.z"
    assert list(references(source)) == [Reference(("nodes", *path), text)]
