import pytest

from bot.discussion.builtin_personas import BUILT_IN
from bot.errors import Refusal
from bot.loops.definition.inputs import resolve_inputs, split_pairs
from bot.loops.definition.loop import InputSpec
from bot.loops.starts import _bind
from tests.support.loop_files import OUTSIDE_BOT, RELEASE, altered, parsed


def typed(kind, text):
    return resolve_inputs({"x": InputSpec(type=kind)}, split_pairs([f"x={text}"]), BUILT_IN)["x"]


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("string", "1712345678.000100", "1712345678.000100"),
        ("string", '"1712345678.000100"', "1712345678.000100"),
        ("string", "a=b", "a=b"),
        ("string", "null", "null"),
        ("string", '"Go" or not?', '"Go" or not?'),
        ("integer", '"7"', 7),
        ("number", "2.5", 2.5),
        ("boolean", "False", False),
        ("agent", '"Skeptic"', "skeptic"),
    ],
)
def test_a_value_takes_the_declared_type(kind, text, value):
    assert repr(typed(kind, text)) == repr(value)


@pytest.mark.parametrize(
    ("kind", "text"),
    [("integer", "2.5"), ("integer", "true"), ("number", "NaN"), ("number", "1e999"), ("boolean", "2")],
)
def test_a_value_of_another_type_is_refused(kind, text):
    with pytest.raises(Refusal, match="Give it"):
        typed(kind, text)


@pytest.mark.parametrize("pairs", [["channel"], ["=x"], ["a=1", "a=2"]])
def test_bad_pairs_are_refused(pairs):
    with pytest.raises(Refusal):
        split_pairs(pairs)


def test_defaults_fill_in_and_an_optional_input_stays_absent():
    values = resolve_inputs(parsed(RELEASE).inputs, {"version": "2", "approver": "U01A", "channel": ""}, {})
    assert values == {"version": "2", "channel": "releases", "approver": "U01A", "canary_percent": 10}


def test_every_bad_input_is_named_at_once():
    with pytest.raises(Refusal) as refusal:
        resolve_inputs(parsed(RELEASE).inputs, {"version": 2.10, "aprover": "U01A"}, {})
    unknown, number, missing = str(refusal.value).split("\n")
    assert "Did you mean `approver`?" in unknown
    assert "Put quotes around" in number
    assert "`approver` is missing" in missing


def test_binding_settles_who_is_asked_and_leaves_the_question_for_later():
    ask = _bind(parsed(OUTSIDE_BOT), {"channel": "ops", "bot": "<@U012AB3CD|mon>"}, BUILT_IN).node("ask")
    assert (ask.channel, ask.responder, ask.panelists, ask.thread_id) == ("ops", "U012AB3CD", (), None)
    assert "{{ .inputs.service }}" in ask.text


def test_a_blank_or_unfit_name_never_widens_who_may_answer():
    with pytest.raises(Refusal, match="has no value"):
        _bind(parsed(RELEASE), {"channel": "ops"}, BUILT_IN)
    with pytest.raises(Refusal, match="is a panelist"):
        loop = parsed(altered(OUTSIDE_BOT, ("panelists: []", "panelists: critic, finance")))
        _bind(loop, {"channel": "ops", "bot": "critic"}, BUILT_IN)
