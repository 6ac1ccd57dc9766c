"""The twin cases. A failure quotes none of them, since the scoring half must stay unseen."""

import json
from collections import Counter
from pathlib import Path

import pytest

from bot.evaluation.questions import read_questions

TWINS = Path(__file__).parents[3] / "benchmarks" / "twins"
HALVES = ("tune", "score")


def cases(half):
    return [json.loads(line) for line in (TWINS / f"{half}.jsonl").read_text("utf-8").splitlines()]


def are_twins(one, other):
    return (
        all(one[field] == other[field] for field in ("pair", "kind", "question", "context", "options"))
        and 3 <= len(one["facts"]) == len(other["facts"]) <= 5
        and sum(a != b for a, b in zip(one["facts"], other["facts"], strict=True)) == 1
        and one["answer"] != other["answer"]
    )


@pytest.mark.parametrize("half", HALVES)
def test_a_half_loads_with_as_many_yes_as_no(half):
    answers = Counter(question.answer for question in read_questions(TWINS / f"{half}.jsonl"))
    counts = answers.total(), answers["yes"], answers["no"]
    assert counts == (32, 10, 10)


@pytest.mark.parametrize("half", HALVES)
def test_twins_differ_in_one_fact_and_in_their_answer(half):
    lines = cases(half)
    broken_lines = [at + 1 for at in range(0, len(lines), 2) if not are_twins(*lines[at : at + 2])]
    assert not broken_lines


@pytest.mark.parametrize("field", ["pair", "question"])
def test_no_pair_is_in_both_halves(field):
    tune, score = ({case[field] for case in cases(half)} for half in HALVES)
    counts = len(tune), len(score), len(tune & score)
    assert counts == (16, 16, 0)
