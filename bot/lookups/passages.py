"""Searches the passages of the long sources that are not on the sheet."""

from collections.abc import Sequence

from bot.discussion.facts.sheet import picked_numbers, read_sources
from bot.discussion.facts.sifting import numbered
from bot.discussion.state import State
from bot.text.relevance import match_scores
from storage.terms import is_dense, of_query, of_topic

FOUND = 3


def unquoted(state: State, history: Sequence[State]) -> dict[int, str]:
    """Return those passages' texts, by number."""
    picked = picked_numbers(state, history)
    return {
        number: passage.text
        for run, source in read_sources(state, history)
        if source.is_long
        for number, passage in numbered(run, source).items()
        if passage.text and number not in picked
    }


def search(passages: dict[int, str], words: str) -> tuple[int, ...]:
    """Return the numbers of the few that match best. Five letters stand in for a stem."""
    terms = [*(term for term in of_query(words) if not is_dense(term)), *of_topic(words)]
    scores = match_scores([*passages.values()], {term[:5] if term.isalpha() else term: 1 for term in terms})
    best = sorted(zip(scores, passages, strict=True), key=lambda one: -one[0])[:FOUND]
    return tuple(sorted(number for score, number in best if score > best[0][0] / 2))
