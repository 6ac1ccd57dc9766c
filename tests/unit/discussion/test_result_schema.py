import pytest

from bot.discussion.verdicts.result_schema import ResultSchema, check_rule, unmet
from bot.errors import Refusal
from tests.support.loop_files import OUTSIDE_BOT, parsed


@pytest.mark.parametrize(
    ("rule", "payload", "text", "passes"),
    [
        ("any", None, "", True),
        ("json", {}, "", True),
        ("json", [1], "[1]", False),
        ("non_empty", {"a": None}, "", True),
        ("non_empty", None, "x", True),
        ("non_empty", {"text": " "}, " ", False),
        ("contains:LGTM", None, "all LGTM", True),
        ("contains:LGTM", None, "lgtm", False),
        ("contains:prêt", {"a": "prêt"}, "", True),
        ("contains:null", None, "", False),
        ("json_path:a.b", {"a": {"b": None}}, "", True),
        ("json_path:a.b", {"a": {"b": False}}, "", True),
        ("json_path:a.0", {"a": [1]}, "", False),
        ("json_path:a.b", {"a": "b"}, "", False),
    ],
)
def test_content_rules(rule, payload, text, passes):
    assert (unmet(ResultSchema(rule=check_rule(rule)), payload, text) is None) is passes


@pytest.mark.parametrize(
    "rule", ["contains:", "contains", "json_path:", "json_path:a..b", "json:x", "regex:a"]
)
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(Refusal):
        check_rule(rule)


def test_the_author_is_told_how_a_payload_breaks_produces():
    demand = parsed(OUTSIDE_BOT).node("ask").demand
    assert demand.options == ("promote", "roll-back")
    assert unmet(demand, {"decision": "promote", "error_rate": 0}, "") is None
    assert "lacks `error_rate`" in unmet(demand, {"decision": "promote"}, "")
    assert "`promote`, `roll-back`, not `wait`" in unmet(demand, {"decision": "wait", "error_rate": 0}, "")
    assert "of type number" in unmet(demand, {"decision": "promote", "error_rate": "0"}, "")
    assert "maximum" in unmet(demand, {"decision": "promote", "error_rate": 7}, "")


def test_a_ref_to_a_file_is_not_opened(tmp_path):
    (tmp_path / "schema.json").write_text("{}")
    assert "cannot be checked" in unmet(
        ResultSchema(produces={"$ref": (tmp_path / "schema.json").as_uri()}), {}, ""
    )
