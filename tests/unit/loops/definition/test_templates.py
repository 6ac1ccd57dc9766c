import json
import random

import pytest

from bot.errors import Refusal
from bot.loops.definition.templates import placeholders, render, render_json, scope

PIECES = ["{{", "}}", "{", "}", " ", ".", '"', "\\", "\n", "é", "😀", "{{ .inputs.b }}", "\\1", ".inputs.a"]


def noise(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(8)))


def value(chance, depth=2):
    if depth and chance.random() < 0.4:
        items = [value(chance, depth - 1) for _ in range(chance.randrange(3))]
        return chance.choice([items, {noise(chance): item for item in items}])
    return chance.choice([noise(chance), chance.randrange(9), chance.random(), True, False, None])


@pytest.mark.parametrize("seed", range(5))
def test_a_value_is_put_in_once_and_untouched(seed):
    chance = random.Random(seed)
    for _ in range(300):
        a, b, between = noise(chance), noise(chance), noise(chance).replace("{", "")
        template = "{{ .inputs.a }}" + between + "{{.inputs.b}}"
        assert render(template, scope({"a": a, "b": b}, {})) == a + between + b


@pytest.mark.parametrize("seed", range(5))
def test_no_value_changes_the_shape_of_a_body(seed):
    chance = random.Random(seed)
    for _ in range(300):
        given, text = value(chance), noise(chance)
        template = {"whole": ["{{ .nodes.n.output.x }}"], "part": "<{{ .inputs.a }}>", "fixed": 1}
        body = render_json(template, scope({"a": text, "b": "leak"}, {"n": {"x": given}}))
        assert json.dumps(body) == json.dumps({"whole": [given], "part": f"<{text}>", "fixed": 1})


@pytest.mark.parametrize("seed", range(5))
def test_text_without_a_path_stays_as_it_is(seed):
    chance = random.Random(seed)
    for text in (noise(chance) for _ in range(300)):
        if not any(slot.path for slot in placeholders(text)):
            assert render(text, {}) == text


def test_what_is_absent_is_nothing_in_text_and_null_in_json():
    values = scope({}, {"ask": {"decision": "go"}})
    for template in ("{{ .inputs.x }}", "{{ .nodes.ask.output.decision.upper }}", "{{ .nodes.no.output }}"):
        assert (render(template, values), render_json(template, values)) == ("", None)


def test_other_values_are_written_as_json():
    assert render("{{ .inputs.a }} {{ .inputs.b }}", scope({"a": False, "b": ["é"]}, {})) == 'false ["é"]'


def test_growth_is_limited():
    values = scope({"a": "x" * 100_000}, {})
    with pytest.raises(Refusal, match="over 1 MB"):
        render("{{ .inputs.a }}" * 11, values)
    with pytest.raises(Refusal, match="over 1 MB"):
        render_json(["{{ .inputs.a }}"] * 11, values)
