"""`moot.record` and `moot.ask`: the decision log from Python."""

from bot.decisions import questions, recorder
from bot.decisions.filters import machine_zone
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


async def ask(question: str, *, tz: str | None = None, conversation: str | None = None) -> Fields:
    """Answer a question from the record. The result has `answer`, its `claims`, and the `entries` they cite.

    Dates are in `tz`, or else this machine's zone. Questions with one `conversation` know the earlier ones.
    """
    async with session() as shared:
        return Fields(
            as_run(await questions.ask(shared.runtime, question, tz or machine_zone(), conversation))
        )
