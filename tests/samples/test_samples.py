"""A database of any release opens and resumes in this one."""

import shutil
from collections import Counter

import pytest

from bot.engine.runtime import Runtime
from bot.erasure.paraphrases import WITHDRAWN
from storage import runs, schema, search
from storage.backup import restore
from tests.samples.sample import ALL, put_slack_state, samples, shown
from tests.samples.stage import Stage
from tests.support.office import LEADS, Thread

HOUR = 3600


def assert_kept(then, now, where):
    """Fields may have been added."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{where}.{key} is gone"
            assert_kept(value, now[key], f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, pair in enumerate(zip(then, now, strict=True)):
            assert_kept(*pair, f"{where}[{index}]")
    else:
        assert now == then, where


def assert_searchable(snapshot, decisions):
    for decision in decisions:
        assert decision["id"] in [row.run_id for row in search.find(snapshot.db, decision["topic"], ALL)]


def assert_posted_once(stage, runs_now):
    rooms = stage.slack.slack.workspace.channels.values()
    own = [message for room in rooms for message in room.messages.values() if "metadata" in message]
    posts = Counter(message["metadata"]["event_payload"]["post"] for message in own)
    assert [post for post, times in posts.items() if times > 1] == []
    for run_id, run in runs_now.items():
        # A standup and a loop's checks keep their turns out of the thread.
        if run.get("thread_ts") and not run["standup"] and not run["parent"]:
            its = [message for message in own if message["metadata"]["event_payload"]["run"] == run_id]
            kept = (turn for turn in run["turns"] if turn["text"] != WITHDRAWN)
            turns = sorted(turn["name"] for turn in kept if turn["kind"] == "agent")
            assert sorted(m["username"] for m in its if "username" in m) == turns, run["topic"]
            if run["verdict"] and run["verdict"]["standing"] != "superseded":
                results = [m for m in its if m["metadata"]["event_type"] == "moot_result"]
                assert len(results) == 1, run["topic"]


@pytest.mark.databases
@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.format)
async def test_a_sample_shows_what_it_showed_and_resumes(sample, database_kind, tmp_path, caplog):
    record, slack = sample.read("shown"), sample.read("slack")
    then, stage = record["shown"], Stage(tmp_path, record["at"])
    if database_kind == "sqlite":
        shutil.copyfile(sample.database, tmp_path / "moot.db")
    else:
        restore(sample.database, stage.database_url)
    async with Runtime.open(stage.database_url, stage.config, stage.clock) as runtime:
        assert_kept(then, await runtime.log.read(shown), sample.format)
        await runtime.log.read(lambda snapshot: assert_searchable(snapshot, then["decisions"]))

    put_slack_state(stage.slack, slack)
    async with stage.opened():
        await stage.idle()
        for move in slack["moves"]:
            thread = Thread(stage, move["channel"], move["thread_ts"])
            await getattr(thread, move["move"])(move["user"], move["words"])
        await stage.reaches(lambda db: all(row.kind != "loop" for row in runs.live(db)))
        await stage.idle()
        stage.clock.advance(HOUR)
        await stage.reaches(lambda db: not runs.live(db))
        await stage.idle()

        now = (await stage.runtime.log.read(shown))["runs"]
        for run_id, run in then["runs"].items():
            if run["ended_at"]:
                assert now[run_id]["status"] == run["status"]
            else:
                assert now[run_id]["status"] in ("completed", "done"), now[run_id]
            said = [turn["text"] for turn in now[run_id].get("turns", ())]
            assert all(turn["text"] in said for turn in run.get("turns", ()))
        assert_posted_once(stage, now)
        assert (stage.deploys, len(stage.receiver.requests)) == (["api"], 1)

        thread = await stage.debate("Renew the Acme contract?", channel=LEADS)
        await thread.verdict()
        assert sorted(thread.speakers) == ["Legal", "Skeptic"]
        stage.clock.advance(await stage.next_standup() - stage.clock.now())
        await stage.reaches(runs.live)
    assert [entry.getMessage() for entry in caplog.records if entry.levelname == "ERROR"] == []


def test_the_newest_format_has_a_sample():
    formats = [sample.format for sample in samples()]
    assert schema.revisions()[-1] in formats, "Run `python -m tests.samples.make`, and commit what it writes."
