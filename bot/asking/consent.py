"""Opens a check with people, and hands its objections to the panel when it closes."""

from bot.config.config import Limits
from bot.debates.actions import check_decider, current_ruling
from bot.debates.followups import follow_up_on
from bot.discussion.asking import consent
from bot.discussion.asking.collecting import as_message, in_order, invite
from bot.discussion.asking.collection import OBJECTION, Collection
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.windows import next_weekday
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction


def open_check(tx: Transaction, run_id: str, ref: str, by: Person) -> None:
    """Send the verdict that a button was under to those whom its debate asked."""
    state = tx.load(run_id)
    check_decider(state, by, or_starter=True)
    current_ruling(state, ref)
    thread = tx.thread(state.thread)
    if state.check and state.check.is_open:
        return
    if not consent.may_check(state, thread):
        raise Refusal("People are asked once, about a proposal that splits them and is not yet decided.")
    first = thread.first_on_card(state)
    until = tx.now + first.spec.wait if first.spec.wait else next_weekday(tx.now, by.zone)
    opened = invite(
        "consent", {person.id: person.zone for person in first.participants}, tx.now, until, by.id
    )
    tx.append(state, opened.model_copy(update={"ref": ref}))


def hand_on_objections(tx: Transaction, state: State, check: Collection, limits: Limits) -> None:
    """Make facts of the objections. They earn one more round, unless a person has decided meanwhile."""
    parts = [
        part for _, answer in in_order(state, check) if OBJECTION in answer.choices for part in answer.parts
    ]
    if not parts:
        return
    thread = tx.thread(state.thread)
    other_debate = thread.live if thread.busy and not thread.about(state).live else None
    is_heard = not (other_debate or state.verdicts[-1].by)
    fields = {
        "meaning": "objection",
        "prompt": consent.CAN_YOU,
        "wants_answer": is_heard,
        "summons": is_heard,
    }
    heard = (as_message(state, part).model_copy(update=fields) for part in parts)
    tx.append(other_debate or follow_up_on(tx, state, limits), *heard)
