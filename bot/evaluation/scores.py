"""Adds the trials up into scores, intervals and tests."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from bot.discussion.usage import Usage
from bot.evaluation.questions import Case, group_by_pair
from bot.evaluation.trial import Arm, Trial

ARMS = ("one_call", "vote", "debate")
_Z = 1.959964


def scores(trials: Sequence[Trial], questions: Sequence[Case]) -> dict[str, Any]:
    """Return the scores as JSON. There must be at least one trial. `questions` includes the unscored."""
    pairs = _whole_pairs(trials, questions)
    yes_no = [t for t in trials if t.question.is_yes_no]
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
        "true_shares": _shares([t.question.answer for t in trials]),
        "yes_no_questions": len(yes_no),
        "true_yes_share": _yes_share([t.question.answer for t in yes_no]),
        **{
            name: _arm([getattr(t, name) for t in trials], sum(right[name]))
            | {
                "pairs": _both_right(pairs, name),
                "yes_share": _yes_share([getattr(t, name).answer for t in yes_no]),
            }
            for name in ARMS
        },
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
        "interval": _interval(right, len(arms)),
        "answers": dict(Counter(arm.answer for arm in arms if arm.answer).most_common()),
        "shares": _shares([arm.answer for arm in arms]),
        "unanswered": sum(arm.answer is None for arm in arms),
        "usage": usage.model_dump(include={"calls", "input_tokens", "output_tokens"})
        | {"cost_usd": usage.cost_usd},
    }


def _interval(right: int, count: int) -> list[float] | None:
    return [round(end, 4) for end in wilson(right, count)] if count else None


def _whole_pairs(trials: Sequence[Trial], questions: Sequence[Case]) -> list[list[Trial]]:
    """Return the trials of each pair whose every case was scored.

    The questions say who is whose twin, since a trial may have been stored before its pair was named.
    """
    scored = {t.question.content: t for t in trials}
    return [
        [scored[case.content] for case in group]
        for group in group_by_pair(questions)
        if len(group) > 1 and all(case.content in scored for case in group)
    ]


def _both_right(pairs: Sequence[Sequence[Trial]], arm: str) -> dict[str, Any]:
    right = sum(all(getattr(t, arm).answer == t.question.answer for t in pair) for pair in pairs)
    return {"of": len(pairs), "right": right, "interval": _interval(right, len(pairs))}


def _shares(answers: Sequence[str | None]) -> dict[str, float]:
    """Return each answer's share of all the questions, answered or not."""
    return {answer: count / len(answers) for answer, count in Counter(filter(None, answers)).most_common()}


def _yes_share(answers: Sequence[str | None]) -> float | None:
    return sum((answer or "").casefold() == "yes" for answer in answers) / len(answers) if answers else None


def _paired(ours: Sequence[bool], theirs: Sequence[bool]) -> dict[str, Any]:
    pairs = Counter(zip(ours, theirs, strict=True))
    wins, losses = pairs[True, False], pairs[False, True]
    return {"wins": wins, "losses": losses, "p": mcnemar(wins, losses)}


def _flips(changes: Iterable[tuple[bool, bool]]) -> dict[str, int]:
    pairs = Counter(changes)
    return {"of": pairs.total(), "right_to_wrong": pairs[True, False], "wrong_to_right": pairs[False, True]}
