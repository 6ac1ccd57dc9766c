"""The pages that quoted passages link to. Each is only offered, until a person asks for it."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.discussion.facts.sheet import Fact, fact_sheet, thread_sources
from bot.discussion.facts.sources import Source, SourceRef, addresses, link_to, linked_message
from bot.discussion.state import State
from bot.text.masking import MASK

LONGEST_ADDRESS = 500


class LinkedPage(NamedTuple):
    """An address on the fact sheet that is no source yet."""

    ref: SourceRef
    message: str | None
    """The key of the message that holds the address, or that gave the source which does."""


def page_id(url: str | None) -> str:
    """Name an address for a button, which so holds nobody's words and can open nothing else."""
    bare = (url or "").partition("#")[0].rstrip("/.,;:!?)")
    return hashlib.sha256(bare.encode(errors="replace")).hexdigest()[:16]


def linked_pages(state: State, history: Sequence[State]) -> dict[str, LinkedPage]:
    """Return the pages by id. Those from the facts that a verdict rests on come first, then by weight."""
    runs, sources = (*history, state), thread_sources(state, history)
    if state.spec.kind != "debate" or not (sources or any(run.replies for run in runs)):
        return {}
    if any(run.origin.token for run in runs):
        # Whoever has the token could plant a link, and would then read what a member's click has opened.
        return {}
    cited = {one for run in runs for ruling in run.verdicts[-1:] for one in ruling.verdict.rests_on}
    facts = [fact for fact in fact_sheet(state, history) if "://" in fact.text]
    known, pages = {page_id(source.ref.url) for source in sources}, dict[str, LinkedPage]()
    for fact in sorted(facts, key=lambda fact: (fact.id not in cited, -fact.weight)):
        for page in _pages_in(fact, sources):
            if (name := page_id(page.ref.url)) not in known:
                pages.setdefault(name, page)
    return pages


def _pages_in(fact: Fact, sources: Sequence[Source]) -> Iterator[LinkedPage]:
    """A private answer has no link to itself, and what it links to is never opened."""
    if fact.kind in ("file", "link"):
        message = next((source.message for source in sources if source.ref.name == fact.name), None)
    elif not (fact.kind in ("message", "bot", "person") and (message := linked_message(fact.url))):
        return
    for url in addresses(fact.text):
        if MASK[:-1] not in url and len(url) <= LONGEST_ADDRESS:
            yield LinkedPage(link_to(url), message)
