"""`moot eval`"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from handlers.cli import flags, shell
from handlers.cli.shell import AsJson


@flags.with_debate_flags(but=("options", "wait", "decider"))
def evaluate(
    file: Annotated[Path, typer.Option(help="Labelled questions: JSON Lines, or StrategyQA's file.")],
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Draw so many at random.")] = None,
    draw: Annotated[int, typer.Option(metavar="N", help="Another number draws other questions.")] = 0,
    deal_facts: Annotated[
        bool, typer.Option("--deal-facts", help="Share each question's facts out among the panelists.")
    ] = False,
    results: Annotated[
        Path, typer.Option(metavar="FILE", help="Where answers are kept. What it holds is not asked again.")
    ] = Path("moot-eval.jsonl"),
    as_json: AsJson = False,
    **debate: str | None,
) -> None:
    """Compare one call, a vote and the debate on labelled questions."""
    shell.run(_evaluate(file, limit, draw, deal_facts, results, as_json, flags.given(**debate)))


async def _evaluate(
    file: Path,
    limit: int | None,
    draw: int,
    deal: bool,
    results: Path,
    as_json: bool,
    values: Mapping[str, str],
) -> int:
    from tempfile import TemporaryDirectory

    from bot.config.file import load_config
    from bot.config.settings import load_settings
    from bot.debates.starts import Request
    from bot.engine.runtime import Runtime
    from bot.errors import Refusal
    from bot.evaluation.questions import read_questions, sample
    from bot.evaluation.results_file import ResultsFile
    from bot.evaluation.runner import run_trials
    from bot.evaluation.scores import scores
    from bot.evaluation.trial import Bench
    from handlers.cli.scoreboard import Scoreboard
    from handlers.cli.terminal import loading

    questions, config = sample(read_questions(file), limit, draw), load_config(load_settings())
    if deal and not any(question.facts for question in questions):
        raise Refusal("No question has `facts` to deal. Add them, or leave out `--deal-facts`.")
    # A database of its own keeps test questions out of the team's decisions.
    with TemporaryDirectory(prefix="moot-eval-") as folder:
        async with Runtime.open(f"sqlite:///{folder}/eval.db", config) as runtime:
            bench = Bench(runtime, await runtime.check(Request("?", values)), deal)
            if bench.spec.pattern in ("manual", "review"):
                raise Refusal(f"`{bench.spec.pattern}` cannot answer a question alone. Use another pattern.")
            notebook, keys = ResultsFile(results), [bench.key(question) for question in questions]
            board = Scoreboard(len(keys), sum(key in notebook.trials for key in keys), results)
            if board.done < len(keys):
                with loading() as progress:
                    await runtime.models.prepare(bench.spec.models, progress)
            stopped = await run_trials(bench, questions, notebook, board.report)
    trials = [notebook.trials[key] for key in keys if key in notebook.trials]
    if trials:
        found = scores(trials) | {"unscored": len(keys) - len(trials)}
        shell.print_json(found) if as_json else board.show(found)
    if len(trials) == len(keys):
        return 0
    left = f"{len(keys) - len(trials)} of {len(keys)} are not scored. Run the same command to go on."
    return shell.complain(f"{stopped}\n{left}" if stopped else left, shell.NO_RESULT)
