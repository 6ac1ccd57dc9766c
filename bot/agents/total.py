"""Gets one total of a table for a small model, which can neither add up rows nor write a query."""

from collections.abc import Sequence
from contextlib import suppress

from bot.agents import transcript
from bot.agents.output import Choice, Form, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.events import Calculated
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.lookups.calculator import Calculator
from bot.lookups.query import BadFormula, quoted
from bot.models.call import Meter, ModelError
from bot.models.client import Models

_MOST_COLUMNS = 20
_TOKENS = 60


class _Wanted(Output):
    figure: Choice


async def one_total(
    models: Models,
    state: State,
    call: Call,
    facts: Sequence[PromptPart],
    calculator: Calculator,
    meter: Meter,
) -> list[Calculated]:
    """Have the model pick the sum or the average of a column, or neither, and work that out."""
    template = Templates("lookups")
    columns = [
        (table, header)
        for table in calculator.tables.values()
        for at, header in enumerate(table.headers)
        if sum(isinstance(row[at], float) for row in table.rows) > 1
    ]
    queries = {
        template(how, column=header, table=table.origin): (
            f"SELECT {how}({quoted(header)}) FROM {table.name}"
        )
        for table, header in columns[:_MOST_COLUMNS]
        for how in ("sum", "avg")
    }
    if not queries:
        return []
    offered = [*queries, template("no_total")]
    listing = PromptPart("lookup", "\n".join(offered), Priority.VITAL)
    parts: list[str | PromptPart] = [*facts, transcript.topic_part(state), listing, template("total")]
    task = Task(template("totaller"), parts, _TOKENS, transcript.allowance(state))
    with suppress(ModelError, BadFormula):
        wanted = await task.fill(models, call.speaker, meter, Form("total", _Wanted, {"figure": offered}))
        if wanted and wanted.figure in queries:
            return [await calculator.calculate(call.id, wanted.figure, queries[wanted.figure], ())]
    return []
