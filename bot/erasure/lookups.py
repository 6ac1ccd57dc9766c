"""Erases what panelists looked up or calculated with a word or figure that has since been withdrawn.

A query is too short to be told for a copy, so one word of it is enough.
"""

from collections.abc import Iterator, Sequence

from bot.discussion import events as e
from bot.discussion.facts.calculations import Calculation
from bot.discussion.state import State
from bot.erasure.rewriting import reload
from bot.eventlog.codec import KIND, text_key
from bot.eventlog.transaction import Transaction
from bot.slack.posts import Post
from bot.text.copies import REMOVED, Copies
from storage import events, posts


def erase_lookups(tx: Transaction, states: Sequence[State], copies: Copies, since: float) -> None:
    """Erase those that these runs have made since then. States loaded before are out of date."""
    for state in states:
        if not (found := [*_drawing_on(tx, state, copies, since)]):
            continue
        for seq, _, text in found:
            events.rewrite_text(tx.db, text_key(state.id, seq), text)
        fresh, calls = reload(tx, state.id), {call for _, call, _ in found}
        tx.append(fresh, *([] if fresh.end else [e.FactsChanged()]))
        tx.redraw(fresh, ["card", "verdict"])
        for turn in (turn for turn in fresh.turns if turn.call.id in calls):
            posts.send_again(tx.db, Post("turn", str(turn.seq)).id(fresh))


def _drawing_on(
    tx: Transaction, state: State, copies: Copies, since: float
) -> Iterator[tuple[int, int, str]]:
    """Yield each event's number, the call that it was for, and the text that it is to have."""
    lookups = iter(state.lookups)
    for row in events.after(tx.db, state.id, 0):
        lookup = next(lookups, None) if row.name == f"{KIND}.looked_up" else None
        if row.at < since or not row.body:
            continue
        if lookup and copies.has_word_of(row.body.partition("\n")[0]):
            yield row.seq, lookup.call, ""
        elif (done := state.calculations.get(row.seq)) and copies.has_word_of(
            Calculation.of(row.body).assumed
        ):
            yield row.seq, done.call, ""
        elif (source := state.sources.get(row.seq)) and not source.ref.is_opening:
            words = source.ref.search
            if words != REMOVED and (copies.has_word_of(words) or copies.remove_from(words) != words):
                yield row.seq, 0, source.ref.model_copy(update={"search": REMOVED}).model_dump_json()
