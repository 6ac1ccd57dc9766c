"""Lays out what a panelist or the judge reads: the fact sheet, and the talk that is not on it."""

import re
from collections.abc import Callable, Sequence

from bot.agents import transcript
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.sharing import relevance
from bot.agents.templates import Templates
from bot.discussion.facts.sheet import Fact, fact_sheet, thread_sources
from bot.discussion.facts.state import Reply
from bot.discussion.state import State
from bot.discussion.talk.state import Turn

_ID = r"\bF\d{1,5}\b"
_IDS = rf"{_ID}(?:(?:,\s?|,?\sand\s|\s&\s){_ID})*+"
_ASIDE = rf"{_IDS}(?:(?:\s?[–-]\s?|[,;]\s?){_IDS})*+"
_MENTION = re.compile(
    rf"\s?[(\[](?:(?i:facts?|see)\s)?(?P<aside>{_ASIDE})[)\]]|(?:\b(?i:(?:the\s)?facts?)\s)?(?P<ids>{_IDS})"
)


class Evidence:
    """The thread's facts, as one call may see them."""

    def __init__(self, state: State, history: Sequence[State], before: int | None = None) -> None:
        self._state, self._history = state, history
        self.facts = fact_sheet(state, history, before)
        self._sources = thread_sources(state, history)

    @property
    def system(self) -> str:
        """The system message of turns and the verdict."""
        template = Templates("debate")
        return template("system", links=template("some_links" if self._sources else "no_links"))

    def fact_parts(self) -> list[PromptPart]:
        """Return the sheet. A run from before there were sheets has its background in that place."""
        if not self._state.next_fact:
            return transcript.background_parts(self._state, self._history)
        long = [fact for fact in self.facts if fact.is_passage]
        scores = relevance([fact.text for fact in long], self._state, self._history) if long else []
        best = max(scores, default=0) or 1
        # A source's passages were weighed when it was read, and people may have said more since.
        ranks = {
            fact.number: 3 * score / best + fact.weight for fact, score in zip(long, scores, strict=True)
        }
        runs = [*self._history, self._state]
        # A follow-up of such a run has its context, and no number for it.
        unnumbered = [] if runs[0].next_fact else transcript.background_parts(self._state, self._history)
        unread = [
            PromptPart("background", f"{source.ref.name} was not read.", Priority.PRECEDENT)
            for source in self._sources
            if source.content and source.content.status == "unread"
        ]
        quoted = {fact.name for fact in self.facts}
        idle = [
            PromptPart(
                "background", f"No passage of {source.ref.name} bears on the topic.", Priority.PRECEDENT
            )
            for source in self._sources
            if source.is_long and source.content and source.content.excerpts and source.ref.name not in quoted
        ]
        facts = (_as_part(fact, ranks.get(fact.number, 0)) for fact in self.facts)
        return [*self._standup_parts(), *unnumbered, *facts, *unread, *idle]

    def _standup_parts(self) -> list[PromptPart]:
        """Say what people's updates answer. That is no fact, so nothing can rest on it."""
        if not ((standup := self._state.spec.standup) and standup.collect):
            return []
        said = Templates("debate")("standup", prompts=" ".join(standup.prompts)).strip()
        return [PromptPart("background", said, Priority.BACKGROUND)]

    def talk_parts(
        self, said: Sequence[Turn | Reply], show: Callable[[Turn | Reply, Priority], PromptPart]
    ) -> list[PromptPart]:
        """Return the thread's turns and verdicts, and any reply that has no number on the sheet."""
        numbered = {key for run in (*self._history, self._state) for key in run.fact_numbers}
        return transcript.thread_parts(self._state, self._history, said, show, leave_out=numbered)

    def without_ids(self, text: str) -> str:
        """Name the source where a model wrote a fact's id, which means nothing to people in a thread."""
        sources = {fact.id: fact.name if fact.formula else fact.source for fact in self.facts}
        files = {fact.id for fact in self.facts if fact.kind == "file"}

        def named(found: re.Match[str]) -> str:
            ids = re.findall(_ID, found["aside"] or found["ids"])
            # The team may well be talking about an F5 load balancer.
            said = (self._state.spec.topic, *(fact.text for fact in self.facts))
            if not all(one in sources and not any(one in words for words in said) for one in ids):
                return found[0]
            names = "" if found["aside"] else " and ".join(dict.fromkeys(sources[one] for one in ids))
            opens_sentence = text[: found.start()].rstrip()[-1:] in ".!?"
            return names[:1].upper() + names[1:] if opens_sentence and ids[0] not in files else names

        return _MENTION.sub(named, text)


def _as_part(fact: Fact, rank: float) -> PromptPart:
    if known := fact.precedent:
        about = {"id": fact.id, "kind": "earlier decision", "date": known.date, "decision": known.decision}
        text = "\n".join(filter(None, (known.topic, known.doubt, known.why)))
        return PromptPart("fact", text, Priority.PRECEDENT, about)
    if fact.formula:
        about = {"id": fact.id, "kind": "calculated by code", "from": " ".join(fact.uses)}
        return PromptPart("fact", f"{fact.text}\nFormula: {fact.formula}", Priority.REPLY, about)
    # A briefing's persona is not named, since the judge is not to know who is who.
    by = None if fact.kind in ("briefing", "context") else fact.source
    about = {"id": fact.id, "by": by or "", "kind": "" if fact.kind == "person" else fact.kind}
    return PromptPart("fact", fact.text, Priority.PASSAGE if fact.is_passage else Priority.REPLY, about, rank)
