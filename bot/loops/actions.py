"""Records what people do to a loop's run. Each check is in the transaction, so a double click acts once."""

from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.verdicts.harvest import has_authority
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.loops import events as e
from bot.loops import store
from bot.loops.posts import approvers, who_may_answer
from bot.loops.state import ApprovalRequest, LoopState


def answer(tx: Transaction, run_id: str, ref: str, by: Person, choice: str) -> None:
    """Record a click on an approval's button, if `by` may answer and it is still open."""
    run = store.find(tx, run_id)
    question = run.questions[int(ref)]
    discussion = tx.load(run.entries[question.id].where or "")
    if not _may_answer(question, discussion, by):
        raise Refusal(f"Only {who_may_answer(question, discussion)} can answer that.")
    if question.answered:
        return
    if run.question != question or (question.until and tx.now >= question.until):
        raise Refusal("That question is closed. The thread shows what became of the loop.")
    picked = next(known for known in question.asked.choices if known == choice)
    store.append(tx, run, e.Answered(by=by, answer=picked))


def cancel(tx: Transaction, given: str, by: Person | None = None) -> LoopState:
    """End a run, unless it has ended already. Without `by`, the operator is cancelling it."""
    run = store.find(tx, given)
    if by and not (by.admin or by.id == run.queued.starter):
        raise Refusal("Only whoever started that run, or an admin, can cancel it.")
    if not run.end:
        who = f"{by.name} stopped it." if by else "The operator stopped it."
        doubt = " A webhook was under way, and may have arrived." if run.sending else ""
        store.append(tx, run, e.Ended(type="cancelled", error=who + doubt))
    return run


def _may_answer(question: ApprovalRequest, discussion: State, by: Person) -> bool:
    starter = discussion.origin.starter
    return not by.through_app and any(
        has_authority(by, one, starter) for one in approvers(question, discussion)
    )
