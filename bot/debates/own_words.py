"""Holds back a result that names no option until its writer confirms it.

"Result: the load test passed" is as likely news as a decision. So it stays talk, and the button under a
private notice carries the words that a click would make the decision.
"""

import json

from bot.config.config import Limits
from bot.debates import actions
from bot.discussion.kinds import kind_of
from bot.discussion.kinds.debate import Payload
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.discussion.verdicts.harvest import may_decide
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.text.json_text import quoted
from bot.text.sentences import clip, one_line

MAX_VALUE = 2000
"""The characters that Slack lets a button carry."""


def unconfirmed(state: State, by: Person, typed: str) -> Payload | None:
    """Return what a person who may decide gave as a result in words that name no option."""
    return kind_of(state).read_own_words(typed) if may_decide(state, by) and not by.through_app else None


def offer(
    tx: Transaction, state: State, by: Person, words: Payload, channel: str, thread_ts: str | None
) -> None:
    """Ask the writer whether `words` are their decision."""
    seen = len(tx.thread(state.thread).about(state).decisions)
    value = f"{state.id}|{json.dumps([seen, words['decision'], words['rationale']], ensure_ascii=False)}"
    named = quoted(words["decision"])
    text = f"{named} is not one of the options" if not state.spec.is_record else f"{named} may be only news"
    text += ", so nothing is decided yet. "
    if len(value) > MAX_VALUE:
        text += "To make it the decision, write it again with a shorter reason."
        return tx.notify_user(by.id, channel, text, thread_ts=thread_ts)
    text += (
        f"Confirm to make “{words['decision']}” the decision on “{clip(one_line(state.spec.topic), 150)}”."
    )
    tx.notify_user(by.id, channel, text, thread_ts=thread_ts, buttons=[("Confirm", "confirm_words", value)])


def confirm(tx: Transaction, run_id: str, ref: str, by: Person, limits: Limits) -> None:
    """Make the words that `offer` showed the decision, unless another has been made since."""
    state = tx.load(run_id)
    actions.check_decider(state, by)
    seen, decision, reason = json.loads(ref)
    if since := tx.thread(state.thread).about(state).decisions[seen:]:
        if since[-1].detail == decision:
            return
        raise Refusal(
            f"“{since[-1].detail}” has been decided since, so nothing was changed. "
            "To replace that, press Override."
        )
    actions.override(tx, run_id, by, decision, reason, limits)
