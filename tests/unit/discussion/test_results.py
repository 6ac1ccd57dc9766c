import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.discussion.verdicts.results import NearMiss, check_payload, match_option, read_result

OPTIONS = ["yes", "no", "no_consensus", "ship", "ship later", "hold", "go", "go-live", "v1", "v1.5"]
OPTIONS += ["C", "C++", "延期", "Café", "да"]
seeded = settings(derandomize=True, deadline=None, max_examples=100)


@pytest.mark.parametrize(
    ("text", "decision", "rationale"),
    [
        ("RESULT: hold — the migration is untested", "hold", "the migration is untested"),
        ("decision:HOLD", "hold", ""),
        ("*RESULT:* *ship*, tests pass", "ship", "tests pass"),
        ("*Result*: “ship” because tests pass", "ship", "tests pass"),
        ("*RESULT: hold—untested*", "hold", "untested"),
        ("`RESULT: ship`", "ship", ""),
        ("_RESULT: no consensus._", "no_consensus", ""),
        ("RESULT:\nship\nOne.\nTwo.", "ship", "One.\nTwo."),
        ("RESULT: ship later", "ship later", ""),
        ("RESULT: ship - later is too late", "ship", "later is too late"),
        ("RESULT: ship. Why wait?", "ship", "Why wait?"),
        ("RESULT: ship :rocket:", "ship", ":rocket:"),
        ("RESULT: ship (tests pass)", "ship", "(tests pass)"),
        ("RESULT: go live", "go-live", ""),
        ("RESULT: v1.5.", "v1.5", ""),
        ("RESULT: v1. 5 users asked", "v1", "5 users asked"),
        ("RESULT: c++", "C++", ""),
        ("RESULT：延期。未検証です", "延期", "未検証です"),
        ("RESULT: CAFE\u0301", "Café", ""),
        ("RESULT: ДА!", "да", ""),
    ],
)
def test_the_option_form(text, decision, rationale):
    assert read_result(text, OPTIONS) == {"decision": decision, "rationale": rationale}


@pytest.mark.parametrize(
    ("body", "extra"),
    [
        ('{"decision": "Ship"}', {}),
        ('```{"decision": "ship", "n": [1]}```', {"n": [1]}),
        ('\n```json\n{\n\xa0"decision": "ship"\n}\n```\nThanks, all.', {}),
        ("{“decision”:”ship”}", {}),
        ('{"decision": "ship", "why": "he said “go”, {so}"}', {"why": "he said “go”, {so}"}),
        ("{“decision”: “ship”, “why”: “he said “go”, so”}", {"why": "he said “go”, so"}),
        ('{“decision”: “ship”, “why”: “he said "go", so”}', {"why": 'he said "go", so'}),
    ],
)
def test_the_json_form(body, extra):
    assert read_result(f"RESULT: {body}", OPTIONS) == {"decision": "ship", **extra}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ship",
        "> RESULT: ship",
        "I'd say RESULT: ship",
        "Hm\nRESULT: ship",
        "Results: ship",
        "~RESULT: ship~",
    ],
)
def test_ordinary_talk(text):
    assert read_result(text, OPTIONS) is None


@pytest.mark.parametrize(
    "body",
    [
        *("", "42 ms at p99", "no idea", "no-one knows", "yes or no?", "yes, or no?", "yes/no", "ship, hold"),
        *("ship?", "*ship*!?", "shipping", "ship's late", "ship later today", "v1.6", "C#", "go-slow"),
        '{"decision": "ship"',
        '{"decision": "ship",}',
        "{'decision': 'ship'}",
        '{"decision": hold "ship"}',
        '{"decision": "hold", "decision": "ship"}',
        '{"decision": "hold"}\n{"decision": "ship"}',
        '{"decision": "ship"} or not',
        '{"decision": "maybe"}',
        '{"decision": true}',
        '{"decision": "ship", "n": NaN}',
        '{"decision": "ship", "n": "\\ud800"}',
        pytest.param('{"decision": "ship", "n": ' + "[" * 5000, id="deep"),
        pytest.param('{"decision": "ship", "n": "' + "é" * 500_000 + '"}', id="large"),
    ],
)
def test_a_near_miss_says_how_to_write_it(body):
    miss = read_result(f"Result: {body}", OPTIONS)
    assert isinstance(miss, NearMiss)
    assert "`RESULT: " in miss.reason
    assert "`ship later`" in miss.reason


@pytest.mark.parametrize(
    "envelope",
    [
        {"intent": "result", "result": {"decision": "SHIP"}},
        {"kind": "trace", "state": "completed", "result": {"decision": "ship"}},
        {"body": {"intent": "result", "result": {"decision": "ship"}}},
        {"kind": "trace", "body": {"state": "completed", "result": {"decision": "ship"}}},
    ],
)
def test_an_envelope_counts_only_from_a_bot(envelope):
    text = json.dumps(envelope)
    assert read_result(text, OPTIONS) is None
    assert read_result(f"```{text}```", OPTIONS, from_bot=True) == {"decision": "ship"}


def test_a_bots_other_json_is_talk():
    running = {"kind": "trace", "state": "running", "result": {"decision": "ship"}}
    for text in (json.dumps(running), '{"decision": "ship"}', "{oops"):
        assert read_result(text, OPTIONS, from_bot=True) is None
    assert isinstance(read_result('{"intent": "result", "result": {', OPTIONS, from_bot=True), NearMiss)


def test_check_payload():
    def nested(levels):
        return {"decision": "ship", "n": json.loads("[" * (levels - 1) + "]" * (levels - 1))}

    assert check_payload({"decision": " Ship", "x": 1}, OPTIONS) == {"decision": "ship", "x": 1}
    assert check_payload(nested(50), OPTIONS) == nested(50)
    for bad in (None, "ship", [], {}, nested(51), {"decision": "ship", "x": object()}):
        assert isinstance(check_payload(bad, OPTIONS), NearMiss)


def test_match_option():
    assert [match_option(t, ["coder"]) for t in (" Coder", "**coder**.", "‘coder’")] == ["coder"] * 3
    assert [match_option(t, ["coder"]) for t in ("", "coders", "the coder", "coder?")] == [None] * 4
    assert match_option("-1.", ["1", "-1", "+1"]) == "-1"


@seeded
@given(
    st.sampled_from(OPTIONS), st.sampled_from([str.upper, str.lower]), st.sampled_from(["", "*", "_", '"'])
)
def test_every_option_reads_as_itself(option, case, mark):
    text = f"RESULT: {mark}{case(option)}{mark} — it works"
    assert read_result(text, OPTIONS) == {"decision": option, "rationale": "it works"}


@seeded
@given(st.dictionaries(st.text('ab“”"{\\'), st.text('ab“”"}[,:\\\n\xa0') | st.integers()))
def test_valid_json_is_never_changed(fields):
    payload = {**fields, "decision": "ship"}
    assert read_result("RESULT: " + json.dumps(payload, ensure_ascii=False), OPTIONS) == payload


@seeded
@given(st.lists(st.sampled_from([*'{}[]:,"“”\\*? \n', "decision", "ship", "no", "\ud800"])).map("".join))
def test_whatever_follows_the_marker_is_an_option_or_a_near_miss(body):
    result = read_result(f"RESULT: {body}", OPTIONS, from_bot=True)
    assert isinstance(result, NearMiss) or result["decision"] in OPTIONS
