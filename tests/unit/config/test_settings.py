import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config.settings import Settings, load_settings
from bot.errors import Refusal

BOT, APP = "xox" + "b-1-private", "xa" + "pp-1-private"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / ".env"

    def load(text, encoding="utf-8", **environ):
        path.write_bytes(text.encode(encoding))
        return load_settings(environ, path)

    return load


def test_defaults(tmp_path):
    assert load_settings({}, tmp_path / ".env") == load_settings({}, tmp_path) == Settings()
    assert Settings().database_url.endswith("moot.db")


def test_the_example_gives_the_defaults():
    loaded = load_settings({}, Path(__file__).parents[3] / ".env.example")
    assert loaded == Settings(variables=loaded.variables)


def test_the_environment_wins_unless_it_is_empty(load):
    before = dict(os.environ)
    loaded = load("MOOT_MODEL=a\nMOOT_PORT=81\nOTHER_KEY=k${MOOT_PORT}\n", MOOT_MODEL="b", MOOT_PORT=" ")
    assert (loaded.model, loaded.port, loaded.variables["OTHER_KEY"]) == ("b", 81, "k81")
    assert dict(os.environ) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("row", ["export N=V", " N = 'V' # mine", 'N="V"', "N=“V”", "N=\xa0V\xa0"])
def test_dotenv_as_people_save_it(load, row, encoding):
    text = row.replace("V", BOT).replace("N", "SLACK_BOT_TOKEN") + "\r\n\r\n# Café\r\n"
    loaded = load(text, encoding)
    assert loaded.slack_bot_token == BOT
    assert "private" not in repr(loaded)


def test_only_the_built_in_models_name_is_respelled(load):
    assert [load(f"MOOT_MODEL={name}").model for name in ("Local", "Qwen/Qwen3")] == ["local", "Qwen/Qwen3"]


def test_paths_and_urls(load):
    loaded = load(
        "MOOT_DATABASE_URL=sqlite:///~/m.db\nMOOT_CONFIG=~/m.yml\nSLACK_API_URL=http://localhost:1/api"
    )
    assert loaded.database_url == f"sqlite:///{Path.home()}/m.db"
    assert (loaded.config_path, loaded.slack_api_url) == (Path.home() / "m.yml", "http://localhost:1/api/")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (BOT, "NAME=value"),
        (f"SLACK_BOT_TOKEN: {BOT}", "NAME=value"),
        (f'SLACK_BOT_TOKEN="{BOT}', "close any quote"),
        (f"SLACK_BOT_TOKEN={BOT} (mine)", "Copy it again"),
        (f"SLACK_BOT_TOKEN={APP}", "belongs in `SLACK_APP_TOKEN`"),
        (f"SLACK_APP_TOKEN={BOT}", "App-Level Token"),
        (f"SLACK_BOT_TOKN={BOT}", "Did you mean `SLACK_BOT_TOKEN`"),
        ("openai_api_key=private", "Did you mean `OPENAI_API_KEY`"),
        ("MOOT_PORT=private", "not a port"),
        ("MOOT_PORT=65536", "not a port"),
        ("MOOT_HOST=private:3000", "MOOT_PORT"),
        ("OPENAI_BASE_URL=private:11434/v1", "http://"),
        ("SLACK_API_URL=https://private.example", "/api/"),
        ("MOOT_DATABASE_URL=mysql://u:private@db", "sqlite:///"),
        ('MOOT_CONFIG="C:\\new\\private.yml"', "single quotes"),
    ],
)
def test_an_error_names_the_line_and_shows_no_value(load, row, message):
    with pytest.raises(Refusal, match=r"\.env:4: ") as refusal:
        load(f"# Moot\n\n\n{row}\n")
    assert message in str(refusal.value)
    assert "private" not in str(refusal.value)


def test_other_programs_variables_are_left_alone(load):
    assert load("OPENAI_API_KEY_2=a\nOPENAI_API_KEY_B=b\nMOTO_PORT=1\nMOOT_COLOUR=c").openai_api_key is None


def test_a_bad_value_in_the_environment_says_so(load):
    with pytest.raises(Refusal, match="In the environment, `MOOT_PORT`"):
        load("MOOT_PORT=1", MOOT_PORT="x")


def test_references_cannot_grow_without_bound(load):
    with pytest.raises(Refusal, match="over 1 MB"):
        load("A=x\n" + "A=${A}${A}\n" * 60)


def test_all_that_slack_lacks_is_named():
    problem = Settings().slack_problem()
    assert all(name in problem for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET"))
    assert Settings(slack_bot_token=BOT, slack_app_token=APP).slack_problem() is None
    assert Settings(slack_bot_token=BOT, slack_signing_secret="s").slack_problem() is None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([*"=\n#'\"“ \\[:1", "MOOT_PORT=", "OPENAI_BASE_URL=http://", "${A}"])))
def test_any_file_loads_or_is_refused(load, pieces):
    with suppress(Refusal):
        assert all(load("".join(pieces)).variables.values())
