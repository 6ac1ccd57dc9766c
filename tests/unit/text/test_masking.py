import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.text.masking import mask

# Put together here so that secret scanners see none of them.
BODY = "a1B2c3D4" * 5
PREFIXES = (
    "xox" + "b-12-",
    "xa" + "pp-1-",
    "sk" + "-proj-",
    "sk" + "-ant-api03-",
    "gh" + "p_",
    "github" + "_pat_",
)
PREFIXES += ("gl" + "pat-", "AI" + "za", "sk" + "_live_", "hf" + "_", "npm" + "_")
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
SECRETS = [
    *(prefix + BODY for prefix in PREFIXES),
    "AK" + "IA" + "A1B2" * 4,
    f"ey{'J'}{BODY}.{BODY}.{BODY}",
    "https://hooks.slack" + f".com/services/T01/B01/{BODY}",
    f"{BEGIN}\n{BODY}\nabc=\n{END}",
]
seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
def test_known_kinds(secret):
    assert mask(f"Use {secret}, please.") == "Use [secret], please."
    assert json.loads(mask(json.dumps({"note": f"Use\n{secret}"}))) == {"note": "Use\n[secret]"}


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("postgres://moot:{}@db/moot", "p@ss"),
        ("redis://:{}@cache", "hunter"),
        ("Authorization: Bearer {}", BODY),
        ("Authorization: Basic {}", "dXNlcjpwYXNz"),
        ("Log in with password={}.", "hunter"),
        ("https://example.com/?token={}&page=2", "abc"),
        ("password: {}\nuser: moot", "swordfish"),
        ("*Password:* {} for now", "hunter2"),
        ("api_key: {}", "abcdef"),
        ("the token: password: {}", "hunter2"),
        ("AWS_SECRET_ACCESS_KEY = '{}'", "a/b c"),
        ("password=“{}”", "two words"),
        ('password="{}', "unclosed1"),
        ('{{"password": "{}", "user": "moot"}}', 'a\\"b'),
    ],
)
def test_secrets_known_by_their_place(template, value):
    assert mask(template.format(value)) == template.format("[secret]")


def test_a_key_without_its_end_is_masked_and_the_prose_after_it_kept():
    assert mask(f"{BEGIN}\n{BODY}\n{BODY}\nabc=\n\nIs this safe?") == "[secret]\n\nIs this safe?"


def test_json_inside_a_json_string_stays_json():
    outer = {"a": json.dumps({"password": "abc"}), "b": '"password": ', "c": "d"}
    assert json.loads(mask(json.dumps(outer))) == {**outer, "a": '{"password": "[secret]"}'}


def test_a_number_in_json_stays_json():
    assert json.loads(mask('{"password": 1234, "token": null}')) == {"password": "[secret]", "token": None}


@pytest.mark.parametrize(
    "text",
    [
        "the token: a short-lived one",
        "The secret: nobody reads the docs. Password: required",
        "Our token: JWT or opaque? Cost per token: $0.002",
        "max_tokens=4096, api_key=$OPENAI_API_KEY, api_key: <your key>",
        "Bearer tokens or bearer authentication?",
        "commit 8d335a6f0c1b2a3d4e5f60718293a4b5c6d7e8f9",
        "123e4567-e89b-12d3-a456-426614174000",
        "risk-assessment-of-the-migration-plan and sk-learn-compatible-estimator-classes",
        "http://localhost:3000/a@b and git@example.com:team/moot.git",
    ],
)
def test_prose_stays(text):
    assert mask(text) == text


fragments = [*SECRETS, BEGIN, "password", "token", "Bearer ", "x://u:", "[secret]", "hunter2", "word", "12"]
texts = st.lists(st.sampled_from([*fragments, *"=: \n\"'\\@,.]-_“”`&", "password=", "token: "])).map("".join)


@seeded
@given(texts)
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


@seeded
@given(st.dictionaries(st.sampled_from(["password", "token", "note", "password="]), texts | st.integers()))
def test_json_stays_valid(fields):
    assert isinstance(json.loads(mask(json.dumps(fields, ensure_ascii=False))), dict)
