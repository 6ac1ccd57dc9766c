"""`moot.record` and `moot.ask`: the decision log from Python."""

from bot.decisions import questions, recorder
from bot.decisions.answer import in_local_time
from bot.decisions.recording import NewDecision, operator
from handlers.python.results import Fields, as_run
from handlers.python.session import session


async def record(
    decision: str,
    *,
    topic: str = "",
    why: str = "",
    by: str | None = None,
    channel: str | None = None,
    supersedes: str = "",
) -> Fields:
    """Put a decision on record, and return it as the log has it."""
    async with session() as shared:
        new = NewDecision(decision, operator(by), topic, why, supersedes=supersedes)
        return Fields(as_run(await recorder.record(shared.runtime, new, channel)))


async def ask(question: str) -> Fields:
    """Answer a question from the log. The result has `answer`, and the `decisions` that it cites."""
    async with session() as shared:
        return Fields(as_run(in_local_time(await questions.ask(shared.runtime, question))))
