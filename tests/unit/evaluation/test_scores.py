import json
import random

import pytest

from bot.discussion.usage import Usage
from bot.errors import Refusal
from bot.evaluation.questions import Case, read_questions, sample
from bot.evaluation.scores import ARMS, mcnemar, scores, wilson
from bot.evaluation.trial import Arm, Trial, plurality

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
        ('{"question": "Why?", "answer": "no", "pair": []}', ":2: `pair` must be a name or a number"),
        ("[" * 100_000, ":2: This is too deep"),
    ],
    ids=range(7),
)
def test_a_bad_question_is_named_by_its_line(tmp_path, second, fix):
    (file := tmp_path / "questions").write_text(f"{json.dumps(ICE)}\n{second}")
    with pytest.raises(Refusal, match=fix):
        read_questions(file)


def case(number, answer="yes", pair="", options=("yes", "no")):
    return Case(text=f"Question {number}?", options=options, answer=answer, pair=pair)


def trial(question, answer):
    arms = dict.fromkeys(ARMS, Arm(answer=answer, usage=Usage()))
    return Trial(key="", question=question, votes=(), ballots={}, run={}, **arms)


def test_a_larger_draw_holds_the_smaller_one():
    cases = [case(number) for number in range(99)]
    assert sample(cases, 30, 1)[:10] == sample(cases, 10, 1) != sample(cases, 10, 2)
    assert sample(cases, None, 1) == random.Random(1).sample(cases, 99)


def test_a_draw_takes_whole_pairs():
    cases = [case(number, pair=str(number % 10)) for number in range(20)]
    drawn = sample(cases, 5, 1)
    assert len(drawn) == 6 and drawn == sample(cases, 6, 1) == sample(cases, 12, 1)[:6]
    assert [one.pair for one in drawn[::2]] == [one.pair for one in drawn[1::2]]


def test_a_pair_may_be_a_number_and_does_not_make_a_repeated_question_new(tmp_path):
    (file := tmp_path / "questions").write_text(json.dumps([ICE | {"pair": 0}, ICE | {"pair": 1}, CITY]))
    assert [question.pair for question in read_questions(file)] == ["0", ""]


def test_naming_a_pair_leaves_what_stored_results_are_keyed_by():
    assert case(1, pair="a").content == (
        '{"text":"Question 1?","options":["yes","no"],"answer":"yes","facts":[],"context":""}'
    )


def test_only_pairs_whose_every_case_was_scored_count():
    pairs = ["right", "right", "half right", "half right", "no twin", "", "", "cut", "cut", "cut"]
    cases = [case(number, pair=pair) for number, pair in enumerate(pairs)]
    trials = [trial(one, None if one is cases[3] else "yes") for one in cases[:-1]]
    assert scores(trials, cases)["debate"]["pairs"] == {"of": 2, "right": 1, "interval": [0.0945, 0.9055]}
    assert scores(trials[:1], cases)["debate"]["pairs"] == {"of": 0, "right": 0, "interval": None}


def test_the_share_of_yes_is_among_yes_or_no_questions_alone():
    cases = [case(0), case(1, "no"), case(2, "No", options=("No", "Yes")), case(3, "no")]
    cases.append(case(4, "later", options=("yes", "no", "later")))
    trials = list(map(trial, cases, ["yes", None, "Yes", "yes", "yes"]))
    found = scores(trials, cases)
    assert (found["yes_no_questions"], found["true_yes_share"], found["vote"]["yes_share"]) == (4, 0.25, 0.75)
    assert (found["true_shares"]["later"], found["vote"]["shares"]["yes"]) == (0.2, 0.6)
    assert scores(trials[-1:], cases)["vote"]["yes_share"] is None
