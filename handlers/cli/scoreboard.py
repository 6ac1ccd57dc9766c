"""An evaluation, as the terminal shows it."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.evaluation.questions import Case
from bot.evaluation.trial import Trial
from bot.models.call import ModelError
from bot.text.durations import spoken
from handlers.cli.terminal import Terminal

_NAMES = {"one_call": "one call", "vote": "the vote", "debate": "the debate"}
_SIGNIFICANT = 0.05


class Scoreboard:
    def __init__(self, total: int, done: int, results: Path) -> None:
        self.total, self.done, self._resumed = total, done, done
        self._began, self._aside = time.monotonic(), Terminal(stderr=True)
        self._aside.line(f"{done} of {total} done. Answers go to {results}; if this stops, run it again.")

    def report(self, question: Case, outcome: Trial | ModelError) -> None:
        self.done += 1
        each = (time.monotonic() - self._began) / (self.done - self._resumed)
        minutes = round(each * (self.total - self.done) / 60)
        left = f" · about {spoken(60 * minutes)} left" if minutes else ""
        self._aside.line((f"{self.done}/{self.total} ", "bold"), " ".join(question.text.split())[:88])
        if isinstance(outcome, ModelError):
            return self._aside.line((f"  Not scored. {outcome}", "red"))
        marks = (
            f"{name} {'right' if getattr(outcome, arm).answer == question.answer else 'wrong'}"
            for arm, name in _NAMES.items()
        )
        self._aside.line((f"  {' · '.join(marks)}{left}", "dim"))

    def show(self, scores: Mapping[str, Any]) -> None:
        out, count = Terminal(), scores["questions"]
        headings = ("", "Right", "95% interval", "No answer", "Calls", "Tokens", "Cost")
        out.table(headings, [(name.capitalize(), *_row(scores[arm], count)) for arm, name in _NAMES.items()])
        out.line()
        out.line(f"Always giving the commonest answer would score {scores['commonest_answer']:.0%}.")
        for arm, name in _NAMES.items():
            if count > 1 and list(scores[arm]["answers"].values()) == [count]:
                out.line(f"{name.capitalize()} answered “{next(iter(scores[arm]['answers']))}” every time.")
        for arm, pair in scores["debate_against"].items():
            chance = "more than chance" if pair["p"] < _SIGNIFICANT else "within chance"
            out.line(
                f"Against {_NAMES[arm]}, the debate won {pair['wins']} and lost {pair['losses']}: "
                f"{chance} (p = {pair['p']:.2g})."
            )
        for name, what in (
            ("verdicts", "From opening majority to verdict"),
            ("ballots", "First to last ballot"),
        ):
            flips = scores["flips"][name]
            out.line(
                f"{what}: of {flips['of']}, {flips['right_to_wrong']} went from right to wrong, "
                f"and {flips['wrong_to_right']} from wrong to right."
            )


def _row(arm: Mapping[str, Any], count: int) -> tuple[str, ...]:
    usage, (low, high) = arm["usage"], arm["interval"]
    return (
        f"{arm['right']}/{count} ({arm['accuracy']:.0%})",
        f"{low:.0%} to {high:.0%}",
        str(arm["unanswered"]),
        f"{usage['calls']:,}",
        f"{usage['input_tokens'] + usage['output_tokens']:,}",
        "unknown" if usage["cost_usd"] is None else f"${usage['cost_usd']:.4f}",
    )
