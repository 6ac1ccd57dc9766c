"""Lists read stored summaries, to which later versions have added fields."""

import shutil

import pytest

from bot.config.config import Config
from bot.engine.runtime import Runtime
from tests.samples.sample import samples, shown


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.format)
async def test_a_listed_verdict_has_every_field_and_the_result_of_its_vote(tmp_path, sample):
    shutil.copyfile(sample.database, tmp_path / "moot.db")
    async with Runtime.open(f"sqlite:///{tmp_path}/moot.db", Config()) as runtime:
        now = await runtime.log.read(shown)
    assert any(run["votes"] and run["verdict"] for run in now["discussions"])
    for run in (run for run in now["discussions"] if run["verdict"]):
        listed, folded = run["verdict"], now["runs"][run["id"]]["verdict"]
        assert (listed.keys(), listed["vote_result"]) == (folded.keys(), folded["vote_result"])
