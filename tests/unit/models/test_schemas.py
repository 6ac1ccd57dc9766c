"""OpenAI's strict mode. The scripted server holds the schemas of every other test to it as well."""

from functools import reduce

import pytest

from bot.agents.answer import TEXT, list_of, one_of, record, text_of
from tests.support.strict_mode import violation

IDS = [f"F{number}" for number in range(1001)]


def nested(depth):
    return reduce(lambda inner, _: record({"inner": inner}), range(depth), TEXT)


@pytest.mark.parametrize(
    ("schema", "rule"),
    [
        (list_of(TEXT, 2), "root"),
        (record({"a": TEXT}) | {"required": []}, "required"),
        (record({"a": {"type": "object", "properties": {}}}), "additionalProperties"),
        (record({"a": {"enum": ["x"]}}), "'type'"),
        (record({"a": {"type": "array"}}), "items"),
        (record({"a": {"type": "text"}}), "not valid"),
        (record({"a": TEXT | {"allOf": [TEXT]}}), "allOf"),
        (record({"a": {"anyOf": [text_of(5), {"type": "null"}]}}), "maxLength"),
        (record({"a": TEXT | {"format": "uri"}}), "format"),
        (record({"a": one_of([])}), "must have a value"),
        (record({"a": one_of(['13" laptop'])}), "literals"),
        (record({"a": one_of(IDS)}), "1000"),
        (record({"a": one_of([name * 30 for name in IDS[:251]])}), "15000"),
        (record({"a" * 120_001: TEXT}), "120000"),
        (nested(11), "10 deep"),
    ],
)
def test_each_rule_is_checked(schema, rule):
    assert rule in violation(schema)


async def test_a_schema_that_breaks_a_rule_fails_the_test_though_the_call_recovers(server, ask):
    await ask(schema={"type": "object", "properties": {"ballot": TEXT}})
    with pytest.raises(AssertionError, match="additionalProperties"):
        await server.stop()
    server.malformed.clear()


@pytest.mark.parametrize(
    ("fields", "sent"),
    [
        ({"a": list_of(text_of(9), 2)}, {"a": {"type": "array", "items": TEXT}}),
        ({"maxLength": TEXT, "enum": TEXT}, {"maxLength": TEXT, "enum": TEXT}),
        ({"a": one_of(['13" laptop', "tablet"]), "b": one_of(["x"])}, {"a": TEXT, "b": one_of(["x"])}),
        ({"a": one_of(["two\nlines"])}, {"a": TEXT}),
        ({"a": one_of(IDS[:251]), "b": one_of(IDS[:250])}, {"a": TEXT, "b": one_of(IDS[:250])}),
        (dict.fromkeys("abcde", one_of(IDS[:250])), dict.fromkeys("abcde", TEXT)),
        ({"a": nested(9)}, {"a": nested(9)}),
    ],
)
async def test_what_strict_mode_refuses_is_left_out(server, ask, fields, sent):
    await ask(schema=record(fields))
    assert [request.schema for request in server.requests] == [record(sent)]


@pytest.mark.parametrize("schema", [record({'13" laptop': TEXT}), nested(11), record({"a" * 120_001: TEXT})])
async def test_a_shape_that_it_refuses_is_asked_for_as_plain_json(server, ask, schema):
    await ask(schema=schema)
    assert [request.format for request in server.requests] == ["json_object"]
