"""Puts a loop's approval to those who may give it, through a collection on the discussion that shows it."""

from collections.abc import Callable

from bot.discussion.asking.collecting import invite
from bot.discussion.asking.collection import CollectionClosed
from bot.discussion.spec import ANYONE
from bot.eventlog.transaction import Transaction
from bot.loops.posts import ACTION, approvers
from bot.loops.report import LABELS
from bot.loops.state import ApprovalRequest, LoopState


def ask(tx: Transaction, run: LoopState, zone_of: Callable[[str], str | None]) -> None:
    """Ask the named approvers, or else the starter. Where anyone may answer, the thread's post is enough."""
    question = run.question
    assert question and question.until
    discussion, asked = tx.load(run.entries[question.id].where or ""), question.asked
    starter = discussion.origin.starter
    named = [one or starter for one in approvers(question, discussion)]
    if zones := {user: zone_of(user) for user in named if user and user != ANYONE and user[0] != "B"}:
        buttons = {f"{ACTION}:{choice}": LABELS[asked.matter][choice] for choice in asked.choices}
        details = {"text": asked.text, "buttons": buttons, "ref": f"{run.id}|{question.id}"}
        tx.append(discussion, invite("approval", zones, tx.now, question.until).model_copy(update=details))


def close(tx: Transaction, run: LoopState, question: ApprovalRequest) -> None:
    """Tell those who were asked that the loop no longer waits for them, and why."""
    if (where := run.entries[question.id].where) is None:
        return
    discussion, given = tx.load(where), run.questions[question.id].answered
    outcome = f"{given.by.name} chose {LABELS[question.asked.matter][given.answer]}." if given else ""
    for collection in discussion.open_collections:
        if collection.opened.ref == f"{run.id}|{question.id}":
            tx.append(discussion, CollectionClosed(collection=collection.id, text=outcome))
