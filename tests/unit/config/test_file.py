import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config.config import ChannelConfig, Config, Limits
from bot.config.file import load_config
from bot.config.settings import Settings
from bot.discussion.builtin_personas import BUILT_IN
from bot.errors import Refusal
from bot.models.provider import DEFAULT, Provider
from bot.text.flags import split_list

KEY = "sk" + "-private" + "A1b2" * 6


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("config")


@pytest.fixture(scope="module")
def load(folder):
    def load(text, **given):
        (folder / "moot.yml").write_text(text, encoding="utf-8")
        return load_config(Settings(config_path=folder / "moot.yml", **given))

    return load


def test_where_the_file_is_looked_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config(Settings()) == Config()
    Path("moot.yml").write_text("keep_transcripts_days: 30")
    assert load_config(Settings()).retention_days == 30
    with pytest.raises(Refusal, match="MOOT_CONFIG"):
        load_config(Settings(config_path=Path("gone.yml")))


def test_the_example_loads():
    config = load_config(Settings(config_path=Path(__file__).parents[3] / "examples/moot.yml"))
    assert config.channels["launch"].defaults["panelists"] == "product,operator,legal"


def test_the_built_in_cast():
    assert len({persona.icon for persona in BUILT_IN.values()}) == 12
    assert all(persona.lens.startswith("You look at ") for persona in BUILT_IN.values())


def test_personas(load, folder):
    (folder / "notes.md").write_text("From a file.\r\n", encoding="utf-16")
    personas = load(
        "personas:\n  Skeptic:\n    icon: :owl:\n"
        "  data_lead: {lens: You look at data., briefing: Inline., briefing_files: notes.md}\n"
    ).personas
    assert personas["skeptic"] == BUILT_IN["skeptic"].model_copy(update={"icon": ":owl:"})
    assert (personas["data_lead"].name, personas["data_lead"].briefing) == (
        "Data Lead",
        "Inline.\n\nFrom a file.",
    )


def test_only_the_default_provider_gets_the_default_key(load):
    providers = load(
        "providers:\n  default: {temperature: 0}\n  near: {base_url: 'http://localhost:1/v1'}\n"
        "  far: {base_url: 'https://example.com/v1', api_key_env: FAR_KEY}\n",
        openai_api_key=KEY,
        model="m",
        variables={"FAR_KEY": "far", "OPENAI_API_KEY": KEY},
    ).providers
    assert providers[DEFAULT] == Provider(api_key=KEY, model="m", temperature=0)
    assert (providers["near"].api_key, providers["near"].model) == (None, None)
    assert (providers["far"].api_key, providers["far"].key_name) == ("far", "FAR_KEY")


def test_defaults_are_flag_values(load):
    defaults = load(
        "defaults: {options: [yes, no, 'not now, later'], round_timeout: 90, decider: U012}"
    ).defaults
    assert split_list(defaults["options"]) == ["yes", "no", "not now, later"]
    assert (defaults["round-timeout"], defaults["decider"]) == ("90", "<@U012>")


def test_channels_and_people(load):
    config = load(
        "channels:\n  '#Launch': {rounds: 3, context: Hi}\n  #old:\n  #  rounds: 1\n"
        "  C012AB3CD:\n    defaults: {rounds: 1}\nallowed_channels: ['#Launch', C012AB3CD]\nadmins: U1, W2\n"
    )
    assert config.channels == {
        "launch": ChannelConfig({"rounds": "3"}, "Hi"),
        "C012AB3CD": ChannelConfig({"rounds": "1"}),
    }
    assert (config.allowed_channels, config.admins) == (("launch", "C012AB3CD"), ("U1", "W2"))


def test_limits_as_people_write_numbers(load):
    text = "limits:\n  run_tokens: 100,000\n  day_tokens: 1.1M\n  run_usd: $0.50\n  follow-ups: 0\n"
    assert load(text).limits == Limits(run_tokens=100_000, day_tokens=1_100_000, run_usd=0.5, follow_ups=0)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("\npersona: {}", 2, "Did you mean `personas`"),
        ("personas: [legal]", 1, "must hold keys"),
        ("personas:\n  legal:\n    icon: owl", 2, "no `lens`"),
        ("personas:\n  judge:\n    icon: http://example.com/a.png", 3, "https"),
        ("personas:\n  judge:\n    provider: defualt", 3, "Did you mean `default`"),
        ("personas:\n  judge:\n    briefing_files:\n      - gone.md", 4, "gone.md"),
        pytest.param("personas:\n  judge:\n    briefing: " + "x" * 20_001, 3, "20,000", id="briefing"),
        ("providers:\n  far:\n    model: m", 2, "no `base_url`"),
        pytest.param(f"providers:\n  far:\n    api_key: {KEY}", 3, "`.env`", id="key"),
        pytest.param(f"providers:\n  far:\n    api_key_env: {KEY}", 3, "`.env`", id="key as name"),
        ("providers:\n  far:\n    base_url: https://u:private@example.com", 3, "`.env`"),
        ("defaults:\n  wait: 5m\n  rounds: 99", 3, "1 to 10"),
        ("defaults:\n  panelists: [sceptic, critic]", 2, "Did you mean `skeptic`"),
        ("defaults:\n  round_timeout: 1\n  round-timeout: 2", 3, "twice"),
        ("channels:\n  #launch:\n    rounds: 3", 2, "as a comment"),
        ("channels:\n  ops:\n    wait: 1m\n  #launch:\n    rounds: 3", 4, "as a comment"),
        ("allowed_channels: #launch", 1, "as a comment"),
        ("allowed_channels: #launch, #ops", 1, "as a comment"),
        ("allowed_channels: [#launch, #ops]\n", 1, "as a comment"),
        ("allowed_channels:\n  - ops\n  - #launch\nadmins: U1", 3, "as a comment"),
        ("admins: [ada]", 1, "member ID"),
        ("keep_transcripts_days: 0", 1, "at least 1"),
        ("limits:\n  run_tokens: 200.000", 2, "whole number"),
        ("limits:\n  run_usd: 2,50", 2, "not a number"),
    ],
)
def test_an_error_names_the_line_and_the_fix(load, text, line, message):
    with pytest.raises(Refusal, match=rf"moot\.yml:{line}: ") as refusal:
        load(text)
    assert message in str(refusal.value)
    assert "private" not in str(refusal.value).partition("moot.yml:")[2]


sections = st.sampled_from(["personas", "providers", "defaults", "channels", "admins", "limits"])
keys = st.sampled_from(["judge", "default", "lens", "icon", "options", "rounds", "run_usd", "briefing_files"])
values = st.sampled_from(["", "''", "3", "-1", "x", "[]", "[[x]]", "[a, b]", "{a: b}", "~", "."])


@settings(derandomize=True, deadline=None, max_examples=80)
@given(sections, st.lists(keys, max_size=3), values)
def test_any_shape_loads_or_is_refused_with_a_line(load, section, path, value):
    try:
        load("\n".join(f"{'  ' * depth}{key}:" for depth, key in enumerate([section, *path])) + f" {value}")
    except Refusal as refusal:
        assert re.search(r"moot\.yml:\d+: ", str(refusal))


def test_links(load):
    text = "links:\n  open: no\n  allow: [https://wiki.test/eng]\n  credentials:\n    GitHub.com: $GH\n"
    links = load(text, variables={"GH": "abc"}).links
    assert (links.open, links.allow, links.credentials) == (
        False,
        ("https://wiki.test/eng",),
        {"github.com": "abc"},
    )
    assert "abc" not in repr(links)
    for line, fix in {
        "open: maybe": "`true` or `false`",
        "allow: [wiki.test]": "start of an address",
        "credentials: {github.com: GH}": "`GH` is not set",
        f"credentials: {{github.com: {KEY}}}": "variable's name",
    }.items():
        with pytest.raises(Refusal, match=fix):
            load(f"links:\n  {line}\n")
