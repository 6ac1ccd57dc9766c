import asyncio
import json
import os

import pytest
from typer.testing import CliRunner

from bot.discussion.persona import Persona
from handlers.cli.loop import app
from storage import preferences
from storage.database import Database
from tests.support.loop_files import RELEASE, altered


@pytest.fixture
def validate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("MOOT_", "SLACK_", "OPENAI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MOOT_DATABASE_URL", "sqlite:///moot.db")

    def validate(text, *flags):
        if text is not None:
            (tmp_path / "loop.yaml").write_text(text)
        return CliRunner().invoke(app, ["validate", "--file", "loop.yaml", *flags])

    return validate


def test_a_valid_file_leaves_nothing_behind(validate, tmp_path):
    done = validate(RELEASE, "--workspace", "T1", "--json")
    assert (done.exit_code, json.loads(done.stdout)) == (
        0,
        {"valid": True, "name": "release", "problems": []},
    )
    assert [path.name for path in tmp_path.iterdir()] == ["loop.yaml"]


def test_problems_are_listed_with_their_lines(validate):
    text = altered(RELEASE, ("agh.loop/v1", "v2"), ("kind: Loop", "kind: Job"))
    done = validate(text)
    assert (done.exit_code, done.stdout) == (2, "")
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["loop.yaml:3:", "loop.yaml:4:"]
    assert [problem["line"] for problem in json.loads(validate(text, "--json").stdout)["problems"]] == [3, 4]


def test_a_missing_file_is_a_problem_in_json_too(validate):
    done = validate(None, "--json")
    assert done.exit_code == 2
    assert "There is no file" in json.loads(done.stdout)["problems"][0]["message"]


def test_a_persona_made_in_slack_is_known(validate):
    async def add():
        db, legal = await Database.open("sqlite:///moot.db"), Persona(id="legal", name="Legal", lens="GDPR")
        await db.write(lambda write: preferences.put(write, "persona", "legal", legal.model_dump(), "U1", 0))
        await db.close()

    text = altered(RELEASE, ("agent: operator", "agent: legal"))
    assert validate(text).exit_code == 2
    asyncio.run(add())
    assert validate(text).exit_code == 0
