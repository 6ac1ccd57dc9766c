import json

from tests.support.model_server import error
from tests.support.panel import amended, speaker

QUESTIONS = [
    {
        "question": f"Is {number} odd?",
        "answer": bool(number % 2),
        "facts": [f"Hint {number}{c}." for c in "abc"],
    }
    for number in range(4)
]
EVAL = ("eval", "--file", "questions.jsonl", "--deal-facts")


def write(moot):
    (moot.folder / "questions.jsonl").write_text("\n".join(map(json.dumps, QUESTIONS)))


def script(broken=None):
    """One call is always right and the vote says no. The panel opens with no, and comes round to yes."""
    panel = amended(lambda name, request: {"ballot": "yes" if "<turn " in request.user else "no"})

    async def answer(request):
        if broken and broken in request.user and request.schema_name == "answer":
            return error(400, "Not this one.")
        if request.schema_name != "answer":
            return await panel(request)
        knows_all = request.user.count("Hint") == 3
        return {
            "reasoning": "So.",
            "answer": "yes" if knows_all and ("Is 1" in request.user or "Is 3" in request.user) else "no",
        }

    return answer


async def test_the_three_are_compared_at_equal_calls_and_a_second_sitting_asks_only_what_is_missing(
    moot, model
):
    write(moot)
    model.script = script(broken="Is 2")
    done = await moot.run(*EVAL, "--rounds", "2")
    assert done.code == 1 and "Not scored" in done.err and "1 of 4 are not scored" in done.err
    assert "One call    3/3 (100%)  44% to 100%" in done.out
    assert "The vote answered “no” every time." in done.out and "One call answered" not in done.out
    openings = [r.user for r in model.requests if "Is 0" in r.user and r.schema_name == "turn"][:3]
    assert (
        sorted(hint for user in openings for hint in QUESTIONS[0]["facts"] if hint in user)
        == QUESTIONS[0]["facts"]
    )
    [judged] = [r.user for r in model.requests if "Is 0" in r.user and speaker(r) == "judge"]
    assert all(hint in judged for hint in QUESTIONS[0]["facts"])

    with (moot.folder / "moot-eval.jsonl").open("a") as results:
        results.write('{"key":"cut sho')
    model.script = script()
    model.requests.clear()
    done = await moot.run(*EVAL, "--json")
    scores = done.json
    assert done.code == 0 and "3 of 4 done" in done.err and all("Is 2" in r.user for r in model.requests)
    assert [scores[arm]["right"] for arm in ("one_call", "vote", "debate")] == [4, 2, 2]
    assert [scores[arm]["usage"]["calls"] for arm in ("one_call", "vote", "debate")] == [4, 32, 32]
    assert scores["debate_against"]["vote"] == {"wins": 2, "losses": 2, "p": 1}
    assert scores["flips"]["ballots"] == {"of": 12, "right_to_wrong": 6, "wrong_to_right": 6}
    assert scores["flips"]["verdicts"] == {"of": 4, "right_to_wrong": 2, "wrong_to_right": 2}
    assert not (moot.folder / "moot.db").exists()


async def test_a_file_that_is_not_its_results_is_left_alone(moot, model):
    write(moot)
    before = (moot.folder / "questions.jsonl").read_text()
    done = await moot.run(*EVAL, "--results", "questions.jsonl")
    assert done.code == 2 and "Give `--results` a new file" in done.err and not model.requests
    assert (moot.folder / "questions.jsonl").read_text() == before


async def test_a_debate_without_a_verdict_is_wrong_and_one_without_ballots_flips_nothing(moot, model):
    write(moot)
    model.script = lambda request: "yes" if request.schema_name == "answer" else "It depends."
    scores = (await moot.run(*EVAL, "--json")).json
    assert (scores["questions"], scores["debate"]["unanswered"], scores["vote"]["right"]) == (4, 4, 2)
    assert scores["flips"]["verdicts"]["of"] == 0


def write_twins(moot):
    twins = [question | {"pair": number // 2} for number, question in enumerate(QUESTIONS)]
    (moot.folder / "questions.jsonl").write_text("\n".join(map(json.dumps, twins)))


async def test_pairs_and_shares_are_reported_even_from_results_stored_without_pairs(moot, model):
    write(moot)
    model.script = script()
    assert "Pairs" not in (await moot.run(*EVAL)).out
    results = moot.folder / "moot-eval.jsonl"
    results.write_text(results.read_text().replace(',"pair":""', ""))

    write_twins(moot)
    model.requests.clear()
    shown = " ".join((await moot.run(*EVAL)).out.split())
    assert "both right 95% interval One call 2/2 (100%) 34% to 100% The vote 0/2 (0%) 0% to 66%" in shown
    assert "True share One call The vote The debate" in shown and "yes 50% 50% 0% 100%" in shown
    assert "questions (4): true 50%, one call 50%, the vote 0%, the debate 100%." in shown
    assert not model.requests


async def test_a_limit_draws_a_whole_pair_and_a_half_scored_pair_is_left_out(moot, model):
    write_twins(moot)
    model.script = script()
    scores = (await moot.run(*EVAL, "--limit", "1", "--results", "one.jsonl", "--json")).json
    assert (scores["questions"], scores["one_call"]["pairs"]["right"]) == (2, 1)
    model.script = script(broken="Is 2")
    scores = (await moot.run(*EVAL, "--json")).json
    assert (scores["questions"], scores["one_call"]["pairs"]["of"]) == (3, 1)
