"""The reasons of a decision that came with no premises, as sentences that a model can point at."""

from collections.abc import Sequence

from bot.discussion.blockers.events import checksum
from bot.discussion.facts.sheet import cited, fact_sheet
from bot.discussion.premises.events import Pointer, PremisesRead, PremisesSet
from bot.discussion.state import State
from bot.discussion.verdicts.brief import Claim, Premise
from bot.text.passages import passages

ROOM = 2000
"""Characters of one decision's reasons that are read."""


def reasons(state: State) -> list[Claim]:
    """Return the sentences that say why the run's verdict was given, its own words before its quotations."""
    verdict = state.verdicts[-1].verdict
    own = [verdict.reasoning, verdict.recommendation, *verdict.conditions]
    # An imported record's summary is its context. The judge's tells only how the talk went.
    texts = [Claim(text=text) for text in (*own, verdict.summary * state.is_imported)]
    quoted = cited(fact_sheet(state), verdict.rests_on) if verdict.rests_on else []
    texts += [Claim(text=fact.text, facts=(fact.id,)) for fact in quoted if not fact.precedent]
    found, room = dict[str, Claim](), ROOM
    for whole in texts:
        for start, end in passages(whole.text, by_sentence=True):
            if (room := room - (end - start)) >= 0:
                found.setdefault(whole.text[start:end], Claim(text=whole.text[start:end], facts=whole.facts))
    return [*found.values()]


def version(sentences: Sequence[Claim]) -> int:
    return checksum(repr([one.text for one in sentences]))


def unread(state: State) -> list[Claim]:
    """Return the reasons if premises have yet to be read from them as they now are, and else nothing."""
    source = state.premises_from
    if isinstance(source, PremisesSet) or (source is None and state.verdicts[-1].verdict.premises):
        return []
    sentences = reasons(state)
    return [] if source and source.version == version(sentences) else sentences


def pointed_at(state: State, pointers: Sequence[Pointer]) -> dict[Pointer, Premise]:
    """Look up the premises whose sentences are still there."""
    sentences = {checksum(one.text): one for one in reasons(state)}
    return {
        pointer: Premise(text=one.text[pointer.start : pointer.end], facts=one.facts)
        for pointer in pointers
        if (one := sentences.get(pointer.checksum))
    }


def keeping_earlier(state: State, read: PremisesRead) -> PremisesRead:
    """Let a sentence that was read before keep its premises, so that none comes back in other words."""
    earlier = state.premises_from.found if isinstance(state.premises_from, PremisesRead) else ()
    kept = pointed_at(state, earlier)
    known = {pointer.checksum for pointer in kept}
    new = (pointer for pointer in read.found if pointer.checksum not in known)
    return PremisesRead(version=read.version, found=(*kept, *new))
