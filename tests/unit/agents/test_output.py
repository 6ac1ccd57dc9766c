import json
from typing import Annotated, Literal

import pytest

from bot.agents.judge_output import JUDGEMENT
from bot.agents.output import Choice, Form, Loose, Many, Output, labels
from bot.discussion.verdicts.verdict import Verdict
from bot.text.limit import Limit, Sentences
from tests.support.strict_mode import violation


class Order(Output):
    note: Annotated[str, Sentences(20)] = ""
    dishes: Annotated[Many[Choice], Limit(items=2)] = ()
    table: Annotated[Loose, Limit(3)] = ""
    size: Literal["small", "large"]


FORM = Form("order", Order, {"dishes": ["soup", "pie"]})


def test_the_schema_follows_the_fields_and_what_is_on_offer():
    assert [*FORM.schema["properties"].items()] == [
        ("note", {"type": "string", "maxLength": 21}),
        ("dishes", {"type": "array", "items": {"type": "string", "enum": ["soup", "pie"]}, "maxItems": 2}),
        ("table", {"type": "string", "maxLength": 3}),
        ("size", {"type": "string", "enum": ["small", "large"]}),
    ]


def test_a_field_with_nothing_on_offer_is_neither_asked_for_nor_read():
    form = Form("order", Order, {"dishes": [], "note": False, "table": False})
    assert (form.schema["required"], violation(form.schema)) == (["size"], None)
    assert form.read('{"note": "No salt.", "size": "small"}').note == ""


def test_a_wrong_value_costs_only_its_own_field_or_item():
    order = FORM.read(json.dumps({"note": ["x"], "dishes": ["pie", "cake", {}], "table": 7, "size": "large"}))
    assert dict(order) == {"note": "", "dishes": ("pie",), "table": "7", "size": "large"}
    assert order.wrong == {"note": ["x"]}


@pytest.mark.parametrize(
    "text", ['{"note": "x"}', '{"size": "huge"}', '{"size": "small"', '{"size": "small"} {"size": "large"}']
)
def test_broken_json_or_a_wrong_field_with_no_default_is_no_answer(text):
    assert FORM.read(text) is None


def test_labels_have_the_fields_that_the_call_names():
    form = labels("kinds", {"S1": ["done"], "S2": ["done"]})
    assert dict(form.read('{"S1": "done", "S9": "done"}')) == {"S1": "done", "S2": ""}


def test_each_field_of_the_verdict_with_a_limit_has_a_line_in_the_prompt_and_no_other_has():
    fields = Verdict.model_fields.items()
    limited = {name for name, field in fields if any(isinstance(mark, Limit) for mark in field.metadata)}
    assert limited == {"reasoning", *JUDGEMENT}
