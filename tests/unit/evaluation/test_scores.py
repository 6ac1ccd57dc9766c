import json

import pytest

from bot.errors import Refusal
from bot.evaluation.questions import read_questions, sample
from bot.evaluation.scores import mcnemar, wilson
from bot.evaluation.trial import plurality

ICE = {"question": "Is ice lighter than water?", "answer": True, "facts": ["Ice floats."], "qid": "x"}
CITY = {"Question": "Which is further north?", "Answer": "oslo", "Options": ["Oslo", "Rome"]}


def test_intervals_and_p_values_match_their_tables():
    assert wilson(15, 30) == pytest.approx((0.3315, 0.6685), abs=1e-4)
    assert wilson(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
    assert [mcnemar(0, 0), mcnemar(6, 0), mcnemar(2, 8)] == [1, 1 / 32, 112 / 1024]


def test_a_vote_counts_only_answers_and_a_tie_goes_to_the_first():
    assert [plurality([None, None, "no"]), plurality(["b", "a", "a", "b"]), plurality([None])] == [
        "no",
        "b",
        None,
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"{json.dumps(ICE)}\r\n\r\n{json.dumps(CITY)}\n{json.dumps(ICE)}",
        f"```json\n// Two.\n{json.dumps([ICE, CITY], indent=4)}\n```",
    ],
)
def test_lines_and_a_list_read_alike(tmp_path, text):
    (file := tmp_path / "questions").write_text(text, "utf-16")
    ice, city = read_questions(file)
    assert (ice.answer, ice.options, ice.facts, city.answer) == (
        "yes",
        ("yes", "no"),
        ("Ice floats.",),
        "Oslo",
    )


@pytest.mark.parametrize(
    ("second", "fix"),
    [
        ('{"question": "Why?"', ":2: This is not JSON"),
        ('{"question": "Why?"}', ":2: It needs a `question` and an `answer`"),
        ('{"question": "Why?", "answer": "maybe"}', ":2: The answer `maybe` is not one of yes, no"),
        ('{"question": "Why?", "answer": "a", "options": ["a"]}', ":2: `options` must list 2 to 20"),
        ('{"question": "Why?", "answer": "no", "facts": [{}]}', ":2: `facts` must be text"),
        ("[" * 100_000, ":2: This is too deep"),
    ],
    ids=range(6),
)
def test_a_bad_question_is_named_by_its_line(tmp_path, second, fix):
    (file := tmp_path / "questions").write_text(f"{json.dumps(ICE)}\n{second}")
    with pytest.raises(Refusal, match=fix):
        read_questions(file)


def test_a_larger_draw_holds_the_smaller_one():
    assert (
        sample(list(range(99)), 30, 1)[:10]
        == sample(list(range(99)), 10, 1)
        != sample(list(range(99)), 10, 2)
    )
