"""`moot eval`: runs an evaluation, and prints its progress and scores."""

import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.debates.starts import Request
from bot.engine.runtime import Runtime
from bot.errors import Refusal
from bot.evaluation.questions import Case, read_questions, sample
from bot.evaluation.results_file import ResultsFile
from bot.evaluation.runner import run_trials
from bot.evaluation.scores import scores
from bot.evaluation.trial import Bench, Trial
from bot.models.call import ModelError
from bot.text.durations import spoken
from handlers.cli import shell
from handlers.cli.terminal import Terminal, loading

_NAMES = {"one_call": "one call", "vote": "the vote", "debate": "the debate"}
_SIGNIFICANT = 0.05
_MAX_ANSWERS = 20


async def run_evaluation(
    file: Path,
    limit: int | None,
    draw: int,
    deal: bool,
    ask_people: bool,
    results: Path,
    as_json: bool,
    values: Mapping[str, str],
) -> int:
    """Ask the questions that `results` does not hold yet, print the scores, and return the exit code."""
    questions, config = sample(read_questions(file), limit, draw), load_config(load_settings())
    if deal and not any(question.facts for question in questions):
        raise Refusal(
            "No question has `facts` to deal. Add them, or leave out `--deal-facts` and `--ask-people`."
        )
    # A database of its own keeps test questions out of the team's decisions.
    with TemporaryDirectory(prefix="moot-eval-") as folder:
        async with Runtime.open(f"sqlite:///{folder}/eval.db", config) as runtime:
            bench = Bench(runtime, await runtime.check(Request("?", values)), deal, ask_people)
            if bench.spec.pattern in ("manual", "review"):
                raise Refusal(f"`{bench.spec.pattern}` cannot answer a question alone. Use another pattern.")
            saved, keys = ResultsFile(results), [bench.key(question) for question in questions]
            board = Scoreboard(len(keys), sum(key in saved.trials for key in keys), results)
            if board.done < len(keys):
                with loading() as progress:
                    await runtime.models.prepare(bench.spec.models, progress)
            stopped = await run_trials(bench, questions, saved, board.report)
    trials = [saved.trials[key] for key in keys if key in saved.trials]
    if trials:
        found = scores(trials, questions) | {"unscored": len(keys) - len(trials)}
        shell.print_json(found) if as_json else board.show(found)
    if len(trials) == len(keys):
        return 0
    left = f"{len(keys) - len(trials)} of {len(keys)} are not scored. Run the same command to go on."
    return shell.print_error(f"{stopped}\n{left}" if stopped else left, shell.NO_RESULT)


class Scoreboard:
    """Prints each trial as it ends, and then the scores."""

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
        _show_pairs(out, scores)
        _show_shares(out, scores)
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


def _show_pairs(out: Terminal, scores: Mapping[str, Any]) -> None:
    if not scores["debate"]["pairs"]["of"]:
        return
    rows = [(name.capitalize(), *_pairs_row(scores[arm]["pairs"])) for arm, name in _NAMES.items()]
    out.table(("", "Pairs with both right", "95% interval"), rows)
    out.line()


def _pairs_row(pairs: Mapping[str, Any]) -> tuple[str, str]:
    right, count, (low, high) = pairs["right"], pairs["of"], pairs["interval"]
    return f"{right}/{count} ({right / count:.0%})", f"{low:.0%} to {high:.0%}"


def _show_shares(out: Terminal, scores: Mapping[str, Any]) -> None:
    columns = [scores["true_shares"], *(scores[arm]["shares"] for arm in _NAMES)]
    answers = list(dict.fromkeys(answer for column in columns for answer in column))
    answers.sort(key=lambda answer: -sum(column.get(answer, 0) for column in columns))
    rows = [
        (answer, *(f"{column.get(answer, 0):.0%}" for column in columns)) for answer in answers[:_MAX_ANSWERS]
    ]
    out.table(("Answer", "True share", *(name.capitalize() for name in _NAMES.values())), rows)
    if len(answers) > _MAX_ANSWERS:
        out.line(f"And {len(answers) - _MAX_ANSWERS} more, which `--json` lists.")
    out.line()
    if count := scores["yes_no_questions"]:
        given = ", ".join(f"{name} {scores[arm]['yes_share']:.0%}" for arm, name in _NAMES.items())
        true = scores["true_yes_share"]
        out.line(f"Share of yes in yes-or-no questions ({count}): true {true:.0%}, {given}.")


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
