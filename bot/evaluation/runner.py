"""Runs the trials that the results file lacks."""

import asyncio
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from bot.discussion.usage import Usage
from bot.errors import Refusal
from bot.evaluation.questions import Case, group_by_pair
from bot.evaluation.results_file import ResultsFile
from bot.evaluation.trial import Bench, Trial
from bot.models.call import ModelError

AT_ONCE = 4
FAILURES_IN_A_ROW = 3


async def run_trials(
    bench: Bench,
    questions: Sequence[Case],
    notebook: ResultsFile,
    report: Callable[[Case, Trial | ModelError], None],
) -> str | None:
    """Puts those that the notebook lacks. Returns why it stopped early, if it did."""
    limits, spent, failures = bench.runtime.config.limits, Usage(), 0
    stopped: str | None = None

    async def work(waiting: Iterator[Case]) -> None:
        nonlocal spent, failures, stopped
        for question in waiting:
            if spent.tokens >= limits.day_tokens or spent.priced_usd >= limits.day_usd:
                stopped = "This sitting has spent `limits.day_tokens` or `limits.day_usd` of moot.yml."
            if stopped:
                return
            try:
                trial = await bench.put(question)
            except ModelError as error:
                report(question, error)
                failures += 1
                if error.permanent or failures >= FAILURES_IN_A_ROW:
                    stopped = str(error)
            else:
                notebook.add(trial)
                report(question, trial)
                spent, failures = spent + trial.one_call.usage + trial.vote.usage + trial.debate.usage, 0

    left = group_by_pair(question for question in questions if bench.key(question) not in notebook.trials)
    # In one order, a few questions that always fail would stop every sitting at the same place.
    # Twins stay next to each other, so that a sitting that is stopped has whole pairs to score.
    waiting = chain.from_iterable(random.sample(left, len(left)))
    # The built-in model has its hands full with one panel.
    is_built_in = any(bench.runtime.models.is_built_in(*model) for model in bench.spec.models)
    try:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(1 if is_built_in else AT_ONCE):
                tasks.create_task(work(waiting))
    except* Refusal as refusals:
        stopped = str(refusals.exceptions[0])
    return stopped
