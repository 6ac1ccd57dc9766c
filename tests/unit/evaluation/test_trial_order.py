from types import SimpleNamespace

from bot.evaluation.questions import Case
from bot.evaluation.runner import run_trials
from bot.models.call import ModelError


async def test_twins_are_put_next_to_each_other(monkeypatch):
    monkeypatch.setattr("bot.evaluation.runner.FAILURES_IN_A_ROW", 99)
    cases = [Case(text=f"{n}?", options=("yes", "no"), answer="yes", pair=str(n % 10)) for n in range(20)]
    asked = []

    async def put(question):
        asked.append(question.pair)
        raise ModelError("Busy.")

    limits = SimpleNamespace(day_tokens=1, day_usd=1)
    runtime = SimpleNamespace(config=SimpleNamespace(limits=limits))
    bench = SimpleNamespace(runtime=runtime, spec=SimpleNamespace(models=()), key=hash, put=put)
    await run_trials(bench, cases, SimpleNamespace(trials={}), lambda question, outcome: None)
    assert len(asked) == 20 and asked[::2] == asked[1::2]
