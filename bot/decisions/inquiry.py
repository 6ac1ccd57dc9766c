"""Works out the answer to one question: a model asks for lookups, reads what they find, and cites it.

The question's own words are looked up first, so a plain one takes a single call. Before each call, and once
more at the end, every entry is read again as the answer's readers may see it by then.
"""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, tzinfo
from functools import partial
from typing import Protocol, TypeVar, get_args

from bot.agents.room import SMALL, room_for
from bot.calendar.dates import day_in
from bot.decisions import finding
from bot.decisions.answer import AnswerJson, ClaimJson, answer_of, described
from bot.decisions.conversations import Earlier
from bot.decisions.entries import Entries, Entry, View
from bot.decisions.filters import Filter, Kind
from bot.decisions.inquiry_prompt import (
    CLAIM_WIDTH,
    MOST_CITED,
    MOST_CLAIMS,
    MOST_LOOKUPS,
    Sheet,
    Step,
    Wanted,
    next_step,
)
from bot.decisions.lookups import look_up, with_successors
from bot.discussion.persona import Persona
from bot.discussion.spec import Person
from bot.models.call import Meter
from bot.models.client import Models
from bot.runs.listing import channel_names
from bot.text.masking import masked_line
from storage import decisions

T = TypeVar("T")

MOST_CALLS = 3
LISTED, BY_WORDS, OF_EACH_KIND = 30, 15, 4
"""How many entries a lookup gives: with no words, with words, and with words in several kinds."""
MOST_SHOWN = 100
"""Entries in a prompt. One step may add half as many."""
BEST, MOST_MATCHES = 3, 10

_OF_STANDING: dict[str, tuple[Kind, ...]] = {
    "any": get_args(Kind),
    "open": ("debate", "step", "blocker", "decision"),
    "done": ("step",),
}


class Reader(Protocol):
    """Runs a query on what all who will read the answer may see."""

    def __call__(self, query: Callable[[View], T], /) -> Awaitable[T]: ...


@dataclass(frozen=True)
class Question:
    """A question, and what is known of whoever asks it."""

    text: str
    zone: tzinfo = UTC
    asker: Person | None = None
    channel: str | None = None
    conversation: str | None = None
    """Questions with the same one follow on from each other."""
    calls_spent: int = 0
    """Of `MOST_CALLS`, those that went on finding that it is a question."""
    subject: str = ""
    """What its thread is about, and so what "this" may mean. It is shown as an earlier question."""


@dataclass(frozen=True)
class _Lookup:
    kinds: tuple[Kind, ...]
    wanted: Filter


@dataclass(frozen=True)
class _Result:
    """What a lookup found of one kind."""

    lookup: _Lookup
    kind: Kind
    ids: Sequence[str]
    has_more: bool
    is_shallow: bool


@dataclass(frozen=True)
class _Known:
    """What has been found so far. A query may be run twice, so it returns a new one and changes nothing."""

    results: tuple[_Result, ...] = ()
    entries: dict[str, Entry] = field(default_factory=dict)
    channel_name: str | None = None
    is_void: bool = False
    """Readers have lost a channel that the model was shown, so all that it wrote since may give that away."""


class Inquiry:
    """One question on its way to an answer."""

    def __init__(self, question: Question, earlier: Earlier, read: Reader, now: float) -> None:
        self._question, self._earlier, self._read = question, earlier, read
        self._now = datetime.fromtimestamp(now, question.zone)
        self._own = _Lookup(get_args(Kind), Filter(question.text, zone=question.zone))
        self._known, self._labels = _Known(), dict[str, str]()
        self._last: Step | None = None
        self._meter = Meter()

    async def consult(self, models: Models, judge: Persona, meter: Meter) -> None:
        """Have a model look things up and answer. One that is too weak to tell only chooses the lookups."""
        self._meter = meter
        is_weak = models.is_built_in(judge.provider, judge.model) or room_for(models, judge) is SMALL
        await self._look([] if is_weak else [self._own])
        for left in reversed(range(1 if is_weak else MOST_CALLS - self._question.calls_spent)):
            if self._known.is_void:
                return
            outcomes = ["look"] if is_weak else self._outcomes(is_last=not left)
            task, form = next_step(self._sheet(), outcomes)
            if outcomes == ["nothing"]:
                # No lookup found anything, so there is nothing to read.
                self._last = form.check({"outcome": "nothing"}) if self._has_tried else None
                return
            step = await task.fill(models, judge, meter, form)
            if step and (step.outcome == "nothing" or (step.outcome == "answer" and self._claims(step))):
                self._last = step
                return
            await self._look([self._lookup(one) for one in step.lookups[:MOST_LOOKUPS]] if step else [])

    async def answer(self) -> AnswerJson:
        """Return the model's answer, or else the matches."""
        return await self._read(self._answer)

    @property
    def _has_tried(self) -> bool:
        return any(one.lookup != self._own for one in self._known.results)

    def _outcomes(self, *, is_last: bool) -> list[str]:
        """Nothing is said to be on record until other words than the question's have been tried."""
        offers = {"look": not is_last, "answer": self._known.entries, "nothing": self._has_tried or is_last}
        return [name for name, is_offered in offers.items() if is_offered]

    async def _look(self, lookups: Sequence[_Lookup]) -> None:
        self._known = await self._read(partial(self._with, self._known, lookups))
        for entry_id in self._known.entries:
            self._labels.setdefault(entry_id, f"R{len(self._labels) + 1}")

    def _with(self, known: _Known, lookups: Sequence[_Lookup], view: View) -> _Known:
        """Read what is known afresh, and add what these lookups find."""
        had = {one.channel for one in known.entries.values()}
        if view.channels is not None and had - {*view.channels}:
            return _Known(is_void=True)
        # An entry that has been erased no longer says which channel it was from.
        view.drawn_on.update(filter(None, had))
        maker, ids = Entries(view), [*dict.fromkeys((*self._earlier.cited, *known.entries))]
        fresh = maker.with_ids(ids)
        entries = {one.id: one for one in with_successors(maker, [fresh[i] for i in ids if i in fresh])}
        new = [one for one in dict.fromkeys(lookups) if all(one != done.lookup for done in known.results)]
        pairs, results = [(lookup, kind) for lookup in new for kind in lookup.kinds], [*known.results]
        room = min(MOST_SHOWN - len(entries), MOST_SHOWN // 2)
        for index, (lookup, kind) in enumerate(pairs):
            usual = OF_EACH_KIND * (2 if kind == "decision" else 1) if lookup.kinds[1:] else BY_WORDS
            limit = min(usual if lookup.wanted.words else LISTED, max(room - (len(pairs) - index), BEST))
            found = look_up(view, kind, lookup.wanted, limit)
            ids = [one.id for one in found.entries]
            results.append(_Result(lookup, kind, ids, found.has_more, found.is_shallow))
            room -= sum(one.id not in entries for one in found.entries)
            entries |= {one.id: one for one in found.entries}
        name = channel_names(view.snapshot).get(self._question.channel or "")
        return _Known(tuple(results), entries, name, known.is_void)

    def _lookup(self, given: Wanted) -> _Lookup:
        kinds = _OF_STANDING.get(given.standing, ("decision",)) if given.kind == "any" else (given.kind,)
        texts = {
            name: masked_line(getattr(given, name), 100) for name in ("words", "channel", "person", "owner")
        }
        wanted = Filter(
            since=_day(given.since),
            until=_day(given.until),
            standing=None if given.standing == "any" else given.standing,
            zone=self._question.zone,
            asker=self._question.asker,
            **texts,
        )
        return _Lookup(kinds, wanted)

    def _sheet(self) -> Sheet:
        known, question = self._known, self._question

        def labels(ids: Sequence[str]) -> list[str]:
            return [self._labels[one] for one in dict.fromkeys(ids) if one in known.entries]

        lookups = [
            (
                described(lookup.kinds, lookup.wanted),
                labels([entry_id for one in results for entry_id in one.ids]),
                any(one.has_more or one.is_shallow for one in results),
            )
            for lookup, results in _by_lookup(known).items()
        ]
        best = [entry_id for one in known.results if one.lookup.wanted.words for entry_id in one.ids[:BEST]]
        return Sheet(
            question=question.text,
            now=self._now,
            day=day_in(question.zone),
            asker=question.asker.name if question.asker else None,
            channel=known.channel_name,
            earlier=[*dict.fromkeys(filter(None, (question.subject, *self._earlier.questions)))],
            last_cited=labels(self._earlier.cited),
            entries={self._labels[one.id]: one for one in known.entries.values()},
            best=labels([*best, *self._earlier.cited[:BEST]]),
            lookups=lookups,
            words=" ".join(one.wanted.words for one in reversed(_by_lookup(known))),
        )

    def _claims(self, step: Step) -> list[ClaimJson]:
        """One that cites nothing is dropped."""
        ids = {name: entry_id for entry_id, name in self._labels.items()}
        return [
            {"text": text, "entries": [ids[name] for name in dict.fromkeys(one.entries)][:MOST_CITED]}
            for one in step.claims[:MOST_CLAIMS]
            if one.entries and (text := masked_line(one.text, CLAIM_WIDTH))
        ]

    def _answer(self, view: View) -> AnswerJson:
        step, shown = self._last, self._known.entries
        known = self._with(self._known, [self._own], view)
        claims = self._claims(step) if step and step.outcome == "answer" else []
        cited = [*dict.fromkeys(one for claim in claims for one in claim["entries"])]
        # No claim goes out that rests on words since erased, corrected or hidden.
        if known.is_void or any(_words(known.entries.get(one)) != _words(shown[one]) for one in cited):
            step, claims, known = None, [], self._with(_Known(), [self._own], view)
        if step is None:
            cited, is_partial = _matches(known, self._own)
        else:
            is_cut = step.extent == "some" or len(claims) < len(step.claims)
            is_partial = bool(claims) and (is_cut or (step.extent == "all" and _is_from_a_cut(known, cited)))
        entries = with_successors(Entries(view), [known.entries[one] for one in cited])
        rows = {row.run_id: row for row in decisions.of_runs(view.snapshot.db, [one.id for one in entries])}
        records = finding.as_records(view.snapshot, [rows[e.id] for e in entries if e.id in rows], facts=True)
        searched = [
            described(lookup.kinds, lookup.wanted, shallow=any(one.is_shallow for one in results))
            for lookup, results in _by_lookup(known).items()
        ]
        return answer_of(
            claims,
            [one.json() for one in entries],
            records,
            searched,
            checked=step is not None,
            partial=is_partial if entries else _may_have_missed(known, self._own),
            shallow=_shallow_kinds(known, self._own, is_answered=bool(claims)),
            usage=self._meter.usage,
            day=day_in(self._question.zone),
        )


def _by_lookup(known: _Known) -> dict[_Lookup, list[_Result]]:
    grouped: dict[_Lookup, list[_Result]] = {}
    for result in known.results:
        grouped.setdefault(result.lookup, []).append(result)
    return grouped


def _matches(known: _Known, own: _Lookup) -> tuple[list[str], bool]:
    """Return the best of what each lookup found, a model's lookups first, and whether there is more."""
    results = sorted(known.results, key=lambda one: one.lookup == own)
    best = (one.ids[:BEST] if one.lookup.wanted.words else one.ids for one in results)
    ids = [*dict.fromkeys(one for found in best for one in found if one in known.entries)][:MOST_MATCHES]
    return ids, bool(ids) and any(one.has_more or {*one.ids} - {*ids} for one in results)


def _is_from_a_cut(known: _Known, cited: Sequence[str]) -> bool:
    """Say whether an entry was found only by lookups that left others out, so its like may be missing."""
    found = {entry_id for one in known.results for entry_id in one.ids}
    whole = {i for one in known.results if not (one.has_more or one.is_shallow) for i in one.ids}
    return bool(found.intersection(cited) - whole)


def _may_have_missed(known: _Known, own: _Lookup) -> bool:
    """Say whether a limit may be why nothing was found. That worse matches were left out is no such case."""
    return any(
        one.is_shallow or (one.has_more and one.lookup != own and not (one.ids and one.lookup.wanted.words))
        for one in known.results
    )


def _shallow_kinds(known: _Known, own: _Lookup, *, is_answered: bool) -> list[Kind]:
    """Return the kinds whose older entries went unread. An answer's own lookups outrank the opening one."""
    chosen = {one.kind for one in known.results if is_answered and one.lookup != own}
    counted = (one for one in known.results if one.lookup != own or one.kind not in chosen)
    return [*dict.fromkeys(one.kind for one in counted if one.is_shallow)]


def _words(entry: Entry | None) -> Entry | None:
    """Return an entry less what may change without making a claim about it false."""
    return entry and replace(entry, link=None, channel_name=None, owner=None, by_name=None)


def _day(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text.strip()[:10])
    return None
