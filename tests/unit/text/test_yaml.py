import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.errors import Refusal
from bot.text.yaml import parse_yaml

seeded = settings(derandomize=True, deadline=None, max_examples=80)
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def plain(node):
    if isinstance(node.value, dict):
        return {key: plain(child) for key, child in node.value.items()}
    return [plain(child) for child in node.value] if isinstance(node.value, list) else node.value


def test_scalars_stay_text_and_know_their_line():
    root = parse_yaml("a: [no, 9:30, 1.10]\n\nb:\n\xa0\xa0c: “hi”\nd:\n", "f.yml")
    assert plain(root) == {"a": ["no", "9:30", "1.10"], "b": {"c": "hi"}, "d": None}
    assert root.entries()["b"].entries()["c"].line == 4


def test_text_pasted_from_a_chat():
    assert plain(parse_yaml("```yaml\na:\xa0b\xa0c\n```\n", "f.yml")) == {"a": "b c"}


def test_anchors_and_merges():
    assert plain(parse_yaml("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}", "f.yml"))["b"] == {"x": "1", "y": "3"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "3: `a` is given twice, first on line 1"),
        ("a:\n\tb: 1", "2: .*tab"),
        ("a: 1\nb: 'open\nc: 2\n", "2: a quote is never closed"),
        ("a: 1\nb: [x, y\nc: 2\n", "2: a bracket"),
        ("a: Ask: why", "1: .*Put quotes"),
        ("a: @ada", "1: .*Put quotes"),
        ("a: 1\n---\nb: 2", "3: a second document"),
        ("a: !!python/name:print", "1: YAML tags"),
        ("a: &a [*a]", "1: .*no finished anchor"),
        ("a: 1\nb: \x07", "2: .*control character"),
        ('a: "\\UFFFFFFFF"', "1: "),
        pytest.param(BOMB, r"\d+: .*counting aliases", id="bomb"),
        pytest.param("- " * 51 + "x", "1: .*50 levels", id="deep"),
        pytest.param("a: " + "x" * 1_000_000, "1: .*over 1 MB", id="large"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(Refusal, match=rf"^f\.yml:{message}"):
        parse_yaml(text, "f.yml")


trees = st.recursive(
    st.text("a1:# \n😀", max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(trees)
def test_json_reads_back(tree):
    assert plain(parse_yaml(json.dumps(tree), "f.yml")) == tree


@seeded
@given(st.lists(st.sampled_from([*"a:-[]{},#&*!|>'\"%?\t\n \x85", ": ", "<<: ", "---\n"])).map("".join))
def test_any_text_parses_or_is_refused_with_a_line(text):
    try:
        parse_yaml(text, "f.yml")
    except Refusal as refusal:
        assert re.match(r"f\.yml:\d+: ", str(refusal))
