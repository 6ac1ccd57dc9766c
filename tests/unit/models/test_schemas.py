"""OpenAI's strict mode. The scripted server holds the schemas of every other test to it as well."""

from functools import reduce

import pytest

from bot.models.schemas import object_of
from tests.support.schemas import TEXT, list_of, one_of, text_of
from tests.support.strict_mode import violation

IDS = [f"F{number}" for number in range(1001)]


def nested(depth):
    return reduce(lambda inner, _: object_of({"inner": inner}), range(depth), TEXT)


@pytest.mark.parametrize(
    ("schema", "rule"),
    [
        (list_of(TEXT, 2), "root"),
        (object_of({"a": TEXT}) | {"required": []}, "required"),
        (object_of({"a": {"type": "object", "properties": {}}}), "additionalProperties"),
        (object_of({"a": {"enum": ["x"]}}), "'type'"),
        (object_of({"a": {"type": "array"}}), "items"),
        (object_of({"a": {"type": "text"}}), "not valid"),
        (object_of({"a": TEXT | {"allOf": [TEXT]}}), "allOf"),
        (object_of({"a": {"anyOf": [text_of(5), {"type": "null"}]}}), "maxLength"),
        (object_of({"a": TEXT | {"format": "uri"}}), "format"),
        (object_of({"a": one_of([])}), "must have a value"),
        (object_of({"a": one_of(['13" laptop'])}), "literals"),
        (object_of({"a": one_of(IDS)}), "1000"),
        (object_of({"a": one_of([name * 30 for name in IDS[:251]])}), "15000"),
        (object_of({"a" * 120_001: TEXT}), "120000"),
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
    await ask(schema=object_of(fields))
    assert [request.schema for request in server.requests] == [object_of(sent)]


@pytest.mark.parametrize(
    "schema", [object_of({'13" laptop': TEXT}), nested(11), object_of({"a" * 120_001: TEXT})]
)
async def test_a_shape_that_it_refuses_is_asked_for_as_plain_json(server, ask, schema):
    await ask(schema=schema)
    assert [request.format for request in server.requests] == ["json_object"]
