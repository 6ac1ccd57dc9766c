"""Chooses the passages of a briefing or a tool's result that a turn puts on the fact sheet.

A short source is shared whole, since a model may leave out the one thing that only it knows. Of a long one,
the speaker points at passages, and code adds those that match the question best. A model never writes a fact.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.agents.prompt_parts import Priority, PromptPart
from bot.discussion.events import Quote
from bot.discussion.facts.sheet import briefing_text
from bot.discussion.run import Call
from bot.discussion.spec import Spec
from bot.discussion.state import State
from bot.text.passages import passages
from bot.text.relevance import match_scores
from storage.terms import of_topic

SHORT = 600
"""Characters up to which a source is shared whole."""
MOST_POINTED, MOST_MATCHED = 4, 2
"""From one long source, in one turn."""
MOST_SHARED = 8
"""From one long source in a whole thread, and never more than half of it."""


@dataclass(frozen=True)
class Passage:
    """A part of a speaker's briefing, or of the result of one of its tool calls."""

    quote: Quote
    text: str
    id: str | None
    """What the speaker points at it by. None in a short source."""
    relevance: float
    is_shared: bool


class PrivateSources:
    """The briefing and tool results that one turn may share from."""

    def __init__(self, state: State, call: Call, history: Sequence[State]) -> None:
        self._answers = bool(call.answers)
        self._sources: dict[int, list[Passage]] = {}
        texts = {0: briefing_text(call.speaker.briefing)}
        texts |= {use.id: use.result for use in state.tool_calls_in(call.id) if use.status == "done"}
        # Tool calls are numbered within a run, and a briefing is the same throughout the thread.
        shared = [
            q.quote
            for run in (*history, state)
            for q in run.quotes
            if q.speaker.id == call.speaker.id and q.speaker.briefing == call.speaker.briefing
            if run is state or not q.quote.use
        ]
        number = 0
        for use, text in texts.items():
            if not (text and state.next_fact):
                continue
            is_long = len(text) > SHORT
            spans = passages(text, by_sentence=is_long)
            scores = relevance([text[start:end] for start, end in spans], state, history)
            for (start, end), score in zip(spans, scores, strict=True):
                quote, number = Quote(use=use, start=start, end=end), number + is_long
                passage = Passage(
                    quote, text[start:end], f"P{number}" if is_long else None, score, quote in shared
                )
                self._sources.setdefault(use, []).append(passage)

    @property
    def ids(self) -> list[str]:
        return [p.id for source in self._sources.values() for p in source if p.id and not p.is_shared]

    def parts(self, use: int = 0) -> list[PromptPart]:
        """Return a long source's passages, or all of a short briefing, less what is on the sheet already."""
        return [
            PromptPart(
                "lookup" if use else "briefing",
                passage.text,
                Priority.PASSAGE if passage.id else Priority.VITAL,
                {"id": passage.id},
                passage.relevance,
            )
            for passage in self._sources.get(use, ())
            if not passage.is_shared and (passage.id or not use)
        ]

    def quotes(self, pointed: Sequence[str]) -> tuple[Quote, ...]:
        """Return what the turn shares, given the ids that the model pointed at."""
        ids = {given.strip().upper() for given in pointed}
        ids |= {f"P{given}" for given in ids}
        return tuple(
            p.quote for source in self._sources.values() for p in _chosen(source, ids, self._answers)
        )


def _chosen(source: list[Passage], ids: set[str], is_asked: bool) -> Iterator[Passage]:
    fresh = [passage for passage in source if not passage.is_shared]
    if source[0].id is None:
        return iter(fresh)
    ranked = sorted(fresh, key=lambda passage: -passage.relevance)
    pointed = [passage for passage in ranked if passage.id in ids][:MOST_POINTED]
    best = max(passage.relevance for passage in source)
    # Code adds its matches once, and again only for what a person has said since.
    unasked = ranked[:MOST_MATCHED] if is_asked or len(fresh) == len(source) else []
    matched = [p for p in unasked if p.relevance > best / 2 and p not in pointed]
    room = min(MOST_SHARED, max(len(source) // 2, 1)) - (len(source) - len(fresh))
    kept = [*pointed, *matched][: max(room, 0)]
    return (passage for passage in fresh if passage in kept)


def relevance(texts: Sequence[str], state: State, history: Sequence[State]) -> list[float]:
    """Score each text by the words that it shares with the question, a rare word counting more."""
    return match_scores(texts, terms_of(state, history))


def terms_of(state: State, history: Sequence[State]) -> dict[str, int]:
    """Return the words of a run's question and of its latest replies, each with a weight."""
    replies = [reply.message.text for run in (*history, state) for reply in run.replies.values()]
    return question_terms(state.spec, [state.context, *replies[-5:]])


def question_terms(spec: Spec, around: Sequence[str]) -> dict[str, int]:
    """Weigh a question's words above those of the texts `around` it. Five letters stand in for a stem."""
    weights = {term[:5]: 1 for text in around for term in of_topic(text[:400])}
    return weights | {term[:5]: 2 for text in (spec.topic, *spec.options) for term in of_topic(text)}
