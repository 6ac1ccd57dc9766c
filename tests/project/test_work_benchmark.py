"""The benchmarks of real work count what they say that they count."""

import asyncio
import json

import pytest

from benchmarks.work import blind, evidence, job, sharc
from benchmarks.work.overlap import quoted, words
from benchmarks.work.proxy import Model
from benchmarks.work.runner import Runner
from tests.support.model_server import ModelServer, error

CONTRACT = (
    "The receiving party shall keep all secrets for five years. "
    "The receiving party shall keep all samples in a locked room. "
    "This agreement is governed by the laws of Sweden."
)


def test_a_repeated_phrase_counts_only_where_it_was_quoted_from():
    fact = "<fact id='F1'>The receiving party shall\nkeep all **samples** in a locked room.</fact>"
    assert quoted(words(CONTRACT), [fact, "the laws of Sweden"]) == set(range(10, 21))


def test_evidence_that_is_read_need_not_be_on_the_sheet():
    marked = (range(10), range(10, 21))
    question = evidence.Question("q", "Where?", "c.txt", CONTRACT, marked, "Samples stay in a locked room.")
    assert evidence.measure(question, [CONTRACT], [CONTRACT[:58]]) == {
        "evidence_read": 1,
        "evidence_on_sheet": 10 / 21,
        "document_on_sheet": 10 / 30,
        "deciding_on_sheet": False,
    }


@pytest.mark.parametrize(
    ("text", "said"),
    [("Answer: yes, at first.\n**ANSWER:** No", "no"), ("ANSWER: conditional", "open"), ("Perhaps.", None)],
)
def test_one_call_is_scored_by_its_last_answer(text, said):
    assert sharc.said_in_one_call(text) == said


def test_every_job_has_figures_and_points():
    folders = [*job.CASES.glob("*/job*")]
    assert len(folders) == 24
    assert [folder.name for folder in folders if job.notes(folder).count("\n- ") < 10] == []


@pytest.mark.parametrize(("warning", "kept"), [("", ""), (" No fact gives 12.", "\n\n*No fact gives 12.*")])
def test_the_reader_is_not_shown_whose_brief_it_is(warning, kept):
    brief = f"# Wait\n\n*Go?* · **Recommended**\nRun a1b2c3d4\n\nAsk Moot.\n\n*Read: a.md; b.csv.{warning}*\n"
    assert blind.anonymous(brief, "a1b2c3d4e5") == f"# Wait\n\nAsk the assistant.{kept}"


def test_a_reading_is_scored_by_the_key_and_dropped_when_an_answer_changes(tmp_path, capsys):
    one, folder = job.Job("job01", "go", "Go?", {"a.md": "Text."}, "Notes."), tmp_path / "reader/job01"
    (tmp_path / "key.json").write_text(json.dumps({"job01": "B"}))
    blind.write_folder(folder, one, "Go.", "Wait.")
    judgement = {"preferred": "B", "wrong_figures": {"A": ["3 is 4"], "B": []}}
    (folder / "judgement.json").write_text(json.dumps(judgement))
    for answer, line in (
        ("Wait.", "job01: moot; wrong figures: moot 0, one-call 1"),
        ("Stop.", "0 of 1 jobs"),
    ):
        blind.write_folder(folder, one, "Go.", answer)
        blind.score(tmp_path, folder.parent)
        assert line in capsys.readouterr().out


async def test_time_outs_and_failures_are_counted_apart_and_only_they_are_asked_again(tmp_path, capsys):
    async def script(request):
        if request.user == "slow":
            await asyncio.Future()
        return error(500, "Down.") if request.user == "broken" else "Fine."

    server = await ModelServer(script).start()
    usual, hasty = (Runner(Model(server.url, "mock", seconds), tmp_path) for seconds in (60, 0.01))
    cases = {
        "good": lambda: usual.one_call("good", "good", {}),
        "broken": lambda: usual.one_call("broken", "broken", {}),
        "slow": lambda: hasty.one_call("slow", "slow", {}),
    }
    try:
        for again in (False, False, True):
            usual.again = again
            assert await usual.run(cases) == {"good": {"text": "Fine.", "input_tokens": 2}}
            assert "1 of 3 have a result; 1 timed out, 1 failed." in capsys.readouterr().out
    finally:
        await server.stop()
    asked = [request.user for request in server.requests]
    assert (asked.count("good"), asked.count("broken")) == (1, 3)
