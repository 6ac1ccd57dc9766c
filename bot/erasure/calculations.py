"""Erases the calculations that use a fact that has changed or gone, since they hold its figures."""

from bot.discussion.facts.calculations import Calculation
from bot.discussion.facts.sheet import fact_sheet
from bot.erasure.rewriting import reload
from bot.eventlog.codec import text_key
from bot.eventlog.transaction import Transaction
from bot.slack.posts import Post
from bot.text.copies import figures_in
from storage import events, posts, runs


def erase_calculations(tx: Transaction, thread: str) -> str:
    """Erase them, and return the results that would give away a figure which the thread no longer has."""
    states = [tx.load(row.id) for row in runs.in_thread(tx.db, thread)]
    if not any(event.text for state in states for event in state.calculations.values()):
        return ""
    states = [reload(tx, state.id) for state in states]
    gone: list[str] = []
    for index, state in enumerate(states):
        facts = fact_sheet(state, states[:index])
        standing, texts = {fact.formula for fact in facts}, {fact.number: fact.text for fact in facts}
        for seq, event in state.calculations.items():
            if not event.text or (done := Calculation.of(event.text)).formula in standing:
                continue
            known = _digits("\n".join([state.spec.topic, done.assumed, *texts.values()]))
            if texts.keys() >= {*event.uses} and known >= _digits(done.formula):
                # An edit left its figures alone.
                texts.update(dict.fromkeys(state.fact_numbers[f"calculation:{seq}"], done.result))
            else:
                gone += figures_in(done.result)
            events.erase_text(tx.db, text_key(state.id, seq))
            for turn in (turn for turn in state.turns if turn.call.id == event.call):
                posts.send_again(tx.db, Post("turn", str(turn.seq)).id(state))
        reload(tx, state.id)
    return "\n".join(gone)


def _digits(text: str) -> set[str]:
    return {*figures_in(text).values()}
