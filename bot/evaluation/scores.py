"""Adds the trials up into scores, intervals and tests."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from bot.discussion.usage import Usage
from bot.evaluation.trial import Arm, Trial

ARMS = ("one_call", "vote", "debate")
_Z = 1.959964


def scores(trials: Sequence[Trial]) -> dict[str, Any]:
    """As JSON. There must be at least one trial."""
    right = {name: [getattr(t, name).answer == t.question.answer for t in trials] for name in ARMS}
    verdicts = [
        (opening == t.question.answer, t.debate.answer == t.question.answer)
        for t in trials
        if (opening := _leader(first for first, _ in t.ballots.values()))
    ]
    ballots = [
        (first == t.question.answer, last == t.question.answer)
        for t in trials
        for first, last in t.ballots.values()
    ]
    return {
        "questions": len(trials),
        "commonest_answer": Counter(t.question.answer for t in trials).most_common(1)[0][1] / len(trials),
        **{name: _arm([getattr(t, name) for t in trials], sum(right[name])) for name in ARMS},
        "debate_against": {name: _paired(right["debate"], right[name]) for name in ARMS[:2]},
        "flips": {
            "verdicts": _flips(verdicts),
            "ballots": _flips(ballots),
        },
    }


def wilson(right: int, count: int) -> tuple[float, float]:
    """The 95% interval, in the form that stays sound for few questions and for scores near the ends."""
    centre, total = right + _Z**2 / 2, count + _Z**2
    spread = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
    return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)


def mcnemar(wins: int, losses: int) -> float:
    """The exact, two-sided chance of so uneven a split between two arms that are equally good."""
    count = wins + losses
    return min(1.0, 2 * sum(math.comb(count, k) for k in range(min(wins, losses) + 1)) / (1 << count))


def _leader(ballots: Iterable[str]) -> str | None:
    """None without ballots, and in a tie."""
    (first, most), (_, second), *_ = [*Counter(ballots).most_common(2), (None, 0), (None, 0)]
    return first if most > second else None


def _arm(arms: Sequence[Arm], right: int) -> dict[str, Any]:
    usage = sum((arm.usage for arm in arms), Usage())
    return {
        "right": right,
        "accuracy": right / len(arms),
        "interval": [round(end, 4) for end in wilson(right, len(arms))],
        "answers": dict(Counter(arm.answer for arm in arms if arm.answer).most_common()),
        "unanswered": sum(arm.answer is None for arm in arms),
        "usage": usage.model_dump(include={"calls", "input_tokens", "output_tokens"})
        | {"cost_usd": usage.cost_usd},
    }


def _paired(ours: Sequence[bool], theirs: Sequence[bool]) -> dict[str, Any]:
    pairs = Counter(zip(ours, theirs, strict=True))
    wins, losses = pairs[True, False], pairs[False, True]
    return {"wins": wins, "losses": losses, "p": mcnemar(wins, losses)}


def _flips(changes: Iterable[tuple[bool, bool]]) -> dict[str, int]:
    pairs = Counter(changes)
    return {"of": pairs.total(), "right_to_wrong": pairs[True, False], "wrong_to_right": pairs[False, True]}
