"""The fact sheet: numbered quotations from people, sources, briefings, tools and earlier decisions, and sums.

A run stores only a fact's number and where its words are. They are looked up here, so a text that is edited
or erased changes everywhere. Numbers run on through a thread, and are never used twice.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.discussion.events import quotable
from bot.discussion.facts.calculations import Calculation, checksum
from bot.discussion.facts.sources import Content, Source
from bot.discussion.facts.state import SharedQuote
from bot.discussion.spec import Precedent
from bot.discussion.state import State
from bot.discussion.talk.replies import is_no_fact
from bot.discussion.thread import Thread
from bot.text.masking import mask
from bot.text.sentences import clip

FactKind = Literal[
    "person", "bot", "briefing", "tool", "precedent", "context", "file", "link", "message", "calculation"
]

OUTDATED = "A fact that this rests on has changed since, so its figures may be out of date."
LONG_TEXT = 2000
"""Characters past which a text's passages give way to other facts where room is short."""

_SEARCHED = {"sources": "the sources", "decisions": "earlier decisions"}
_SLACK_KEY = re.compile(r"(\w+)/(\d+\.\d+)")


@dataclass(frozen=True)
class Fact:
    """What a source said, in its own words. It may be wrong."""

    number: int
    text: str
    kind: FactKind
    name: str
    """The person, the bot, the persona that was briefed, the tool, or the earlier decision's topic."""
    url: str | None = None
    is_passage: bool = False
    """It is one of many from a long text."""
    precedent: Precedent | None = None
    arguments: str = ""
    """What the tool was called with, without which its result may mean nothing."""
    place: str = ""
    """Where in a file, link or message it is, or what a private answer was to."""
    weight: float = 0
    backs: tuple[str, ...] = ()
    """The options that were chosen in the answer that it is from."""
    is_edited: bool = False
    """Its words are no longer those that the verdict was given on."""
    formula: str = ""
    uses: tuple[str, ...] = ()
    """For a calculation, the ids of the facts that it was worked out from."""

    @property
    def id(self) -> str:
        return f"F{self.number}"

    @property
    def source(self) -> str:
        """Who said it, in words."""
        if self.precedent:
            return f"the decision on “{clip(self.name, 80)}”"
        if self.kind == "briefing":
            return f"{self.name}’s briefing"
        if self.formula:
            return f"calculated as {self.formula}"
        if self.place:
            return f"{self.name}, {self.place}"
        return f"{self.name} {self.arguments}" if self.arguments else self.name


def fact_sheet(state: State, history: Sequence[State] = (), before: int | None = None) -> list[Fact]:
    """Return the thread's facts in the order that they came. `history` is the thread's earlier runs.

    With `before`, leave out what panelists shared after that event, so that a resumed round stays blind.
    """
    facts: list[Fact] = []
    picked = picked_numbers(state, history)
    for run, source in read_sources(state, history):
        facts += _excerpts(run, source, picked)
    for run in (*history, state):
        quotes = (q for q in run.quotes if run is not state or before is None or q.seq < before)
        # Who may hear of another channel's decision is checked for each run.
        recalled = (fact for fact in _precedents(run) if fact.precedent in state.precedents)
        facts += [*_texts(run), *recalled, *(_quoted(run, quote) for quote in quotes)]
    facts += _calculations([*history, state], facts)
    # Two personas may have one briefing, and a second debate in a thread has the same context again.
    first: dict[object, Fact] = {}
    for fact in sorted(facts, key=lambda fact: fact.number):
        is_said = fact.kind in ("person", "bot", "file", "link", "message") or fact.is_passage
        # Two searches may find one message.
        said = (fact.url, fact.text) if fact.kind == "message" else fact.number
        first.setdefault(said if is_said else (fact.kind, fact.text, fact.precedent, fact.arguments), fact)
    found = (fact for fact in first.values() if fact.text)
    return [replace(fact, is_edited=True) if fact.number in state.edited_facts else fact for fact in found]


def read_sources(state: State, history: Sequence[State]) -> list[tuple[State, Source]]:
    """Return the thread's sources that have words, each with its run. Of a link, only what it now says."""
    read = (
        (run, source)
        for run in (*history, state)
        for source in run.sources.values()
        if source.content and source.content.excerpts and not source.awaits_sifting
    )
    return list({source.ref.identity or (run.id, source.id): (run, source) for run, source in read}.values())


def picked_numbers(state: State, history: Sequence[State]) -> set[int]:
    """Return the numbers of those passages of long sources that are on the sheet."""
    return state.picked.union(*(run.picked for run in history))


def under_review(state: State, history: Sequence[State]) -> bool:
    """Tell whether a source is itself what the panel is to judge."""
    return any(source.is_under_review for _, source in read_sources(state, history))


def searches(state: State, history: Sequence[State]) -> list[str]:
    """Say what was searched, and for which words."""
    runs = (*history, state)
    done = (one for run in runs for one in run.lookups if one.text and one.where in _SEARCHED)
    told = [f"{_SEARCHED[one.where]} for “{clip(one.text, 80)}”" for one in done]
    refs = (source.ref for run in runs for source in run.sources.values() if source.ref.search)
    told += [
        f"this channel for {ref.search if ref.is_opening else f'“{clip(ref.search, 80)}”'}" for ref in refs
    ]
    return list(dict.fromkeys(told))


def edited_numbers(runs: Iterable[State], key: str, before: str, after: str) -> tuple[int, ...]:
    """Return the numbers of the facts whose words an edit of the message `key` has changed."""
    changed: set[int] = set()
    for numbers in (run.fact_numbers[key] for run in runs if run.fact_numbers.get(key)):
        old, new = ({*_passages(text, numbers, "person", "")} for text in (before, after))
        changed.update(fact.number for fact in new - old)
    return tuple(sorted(changed))


def thread_sources(state: State, history: Sequence[State] = ()) -> list[Source]:
    """Return the thread's sources in order. Of one that was given again, only the last try counts."""
    cut_off = Content(status="unread", why="The debate ended before it was read. Share it again.")
    found = (
        replace(source, content=cut_off if run.end else None)
        if source.awaits_sifting or not source.content
        else source
        for run in (*history, state)
        for source in run.sources.values()
    )
    return list({source.ref.identity or source.id: source for source in found}.values())


def with_late_ones_marked(
    sources: Sequence[Source], debate: Thread, history: Sequence[State]
) -> list[Source]:
    """Mark the sources that came too late for the debate's verdict. `history` has the runs that hold them."""
    if not ((holder := debate.current) and (ruling := holder.current_verdict)):
        return list(sources)
    upheld = [run for run in debate.runs if run.upheld and run.upheld.verdict.source == "judge"]
    weighed_at = max([ruling.at, *(run.ended_at or 0 for run in upheld)])
    # A decider may accept advice that was given before a source came.
    last_read = holder.advised if ruling.verdict.source == "judge" and holder.advised else holder.seq
    weighed = {
        source.ref.identity
        for run in history
        for source in run.sources.values()
        if (source.read_at <= last_read if run.id == holder.id else run.created_at <= weighed_at)
    }
    return [replace(source, is_late=source.ref.identity not in weighed) for source in sources]


def cited(facts: Iterable[Fact], ids: Sequence[str]) -> list[Fact]:
    """Return the facts with these ids that are still on the sheet, in the order of the ids."""
    by_id = {fact.id: fact for fact in facts}
    return [by_id[fact_id] for fact_id in ids if fact_id in by_id]


def _texts(run: State) -> Iterator[Fact]:
    for key, numbers in run.fact_numbers.items():
        if key == "background":
            yield from _passages(run.background, numbers, "context", "the channel’s context")
        elif key == "context":
            yield from _passages(run.context, numbers, "context", "the context")
        elif (reply := run.replies.get(key)) and not is_no_fact(reply.message, run.spec.topic):
            said = reply.message
            found = _passages(said.text, numbers, said.author.kind, said.author.name, message_link(run, key))
            chosen = " and ".join(said.backed)
            place = f"who chose {chosen}" if chosen else said.prompt and f"on “{said.prompt}”"
            yield from (replace(fact, place=place, backs=said.backed) for fact in found) if place else found


def _passages(
    text: str, numbers: Sequence[int], kind: FactKind, name: str, url: str | None = None
) -> Iterator[Fact]:
    spans = list(quotable(text, is_message=kind != "context"))
    # An edit after the run's end has no event to number more passages, so the last one takes the rest.
    if len(spans) > len(numbers):
        spans[len(numbers) - 1 :] = [(spans[len(numbers) - 1][0], spans[-1][1])]
    for number, (start, end) in zip(numbers, spans, strict=False):
        yield Fact(number, text[start:end], kind, name, url, is_passage=len(text) > LONG_TEXT)


def _excerpts(run: State, source: Source, picked: set[int]) -> Iterator[Fact]:
    ref, excerpts = source.ref, source.content.excerpts if source.content else ()
    is_long = source.is_long or sum(len(one.text) for one in excerpts) > LONG_TEXT
    for number, one in zip(run.fact_numbers.get(f"source:{source.id}", ()), excerpts, strict=False):
        if number in picked or not source.is_long:
            url = one.url or ref.url or message_link(run, source.message or "")
            yield Fact(number, one.text, ref.kind, ref.name, url, is_long, place=one.place, weight=one.weight)


def outdated_sums(runs: Sequence[State], facts: Sequence[Fact]) -> set[str]:
    """Return the ids of the calculations that left the sheet though nothing that they use was deleted."""
    standing, outdated = {fact.number for fact in facts}, set[int]()
    for run in runs:
        for seq, event in run.calculations.items():
            if all(used in standing or used in outdated for used in event.uses):
                outdated.update(run.fact_numbers[f"calculation:{seq}"])
    return {f"F{number}" for number in outdated - standing}


def _calculations(runs: Sequence[State], facts: Sequence[Fact]) -> list[Fact]:
    """A result stands only while the facts that it uses read as they did."""
    texts, found = {fact.number: fact.text for fact in facts}, []
    for run, seq, event in ((one, *pair) for one in runs for pair in one.calculations.items()):
        done = Calculation.of(event.text)
        if done.checksum == checksum(texts.get(number, "") for number in event.uses):
            (number,) = run.fact_numbers[f"calculation:{seq}"]
            text = texts[number] = done.result + f" (assuming {done.assumed})" * bool(done.assumed)
            uses = tuple(f"F{used}" for used in event.uses)
            found.append(Fact(number, text, "calculation", "a calculation", formula=done.formula, uses=uses))
    return found


def _precedents(run: State) -> Iterator[Fact]:
    for number, known in zip(run.fact_numbers.get("precedents", ()), run.precedents, strict=False):
        yield Fact(number, known.why or known.decision, "precedent", known.topic, known.link, precedent=known)


def _quoted(run: State, shared: SharedQuote) -> Fact:
    quote = shared.quote
    if quote.use:
        call = run.tool_calls[quote.use]
        text, arguments = call.result[quote.start : quote.end], call.arguments.strip("{} ")[:80]
        return Fact(shared.number, text, "tool", call.name, arguments=arguments and f"({arguments})")
    text = briefing_text(shared.speaker.briefing)[quote.start : quote.end]
    return Fact(shared.number, text, "briefing", shared.speaker.name)


def briefing_text(briefing: str) -> str:
    """Return a briefing as it may be quoted. What the operator wrote is not masked until now."""
    return mask(briefing)


def message_link(run: State, key: str) -> str | None:
    """Return the address of a message in the run's thread."""
    if not (run.place and run.thread_ts and (found := _SLACK_KEY.fullmatch(key))):
        return None
    # Nobody else could open a direct message, and its address says whose it is.
    address = f"{run.place.link(found[2])}?thread_ts={run.thread_ts}&cid={run.place.channel}"
    return address if found[1] == run.place.channel else None
