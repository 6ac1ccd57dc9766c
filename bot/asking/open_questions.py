"""Puts a verdict's one question to a person, after someone has asked for that."""

from bot.debates.actions import current_ruling
from bot.discussion.asking.collecting import invite
from bot.discussion.asking.collection import CollectionClosed
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.windows import next_weekday
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction


def check_may_ask(state: State, ref: str, by: Person) -> None:
    """Refuse if the question is settled, or `by` may not have Moot write to people."""
    if not (current_ruling(state, ref).verdict.question and state.may_pass_on_question):
        raise Refusal("That question is no longer open. Press Reopen to have it weighed again.")
    if by.outsider:
        raise Refusal("Only members of this workspace can have me write to someone. Ask them in the thread.")


def put_question(tx: Transaction, run_id: str, ref: str, by: Person, whom: Person) -> None:
    """Ask `whom`, who must be able to read the thread. One person is asked at a time."""
    state = tx.load(run_id)
    check_may_ask(state, ref, by)
    if (asked := state.asked_of(int(ref))) == whom.id:
        return
    if asked:
        raise Refusal(f"I have asked <@{asked}> already. Anyone else can answer in the thread.")
    earlier = [one for one in state.open_collections if one.traits.follows_verdict]
    opened = invite("question", {whom.id: whom.zone}, tx.now, next_weekday(tx.now, whom.zone), by.id)
    tx.append(state, *(CollectionClosed(collection=one.id) for one in earlier))
    tx.append(state, opened.model_copy(update={"ref": ref}))
