"""Cites the facts of a brief, and lists at its end those that it numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeGuard

from bot.discussion.facts.sheet import Fact
from bot.discussion.verdicts.brief import CITATION
from bot.text.markdown import Line, Span, Text, escape
from bot.text.sentences import all_sentences

QUOTE_WIDTH = 260
"""Of a longer fact, the sentences that bear on the claim are quoted."""
MOST_UNCITED = 3

_CLAIM_WIDTH = 250
_HEADING = re.compile(r", under “[^”]*+”")
_WORD = re.compile(r"[\u2e80-\ud7ff]|\w+(?:[.,]\d+)*")


class Citations:
    """A passage of a document is cited by its place. Quotations count from 1, and calculations from C1."""

    def __init__(self, facts: Iterable[Fact], outdated: Container[str] = (), *, lists_sums: bool) -> None:
        """`lists_sums` is for a brief that shows no arithmetic. A sum with a remark is always listed."""
        self.facts, self._lists_sums = {fact.id: fact for fact in _named_apart(facts)}, lists_sums
        self._outdated, self.cites_outdated = outdated, False
        self._quoted: dict[str, str] = {}
        """By id, the words that each was cited for."""
        self._calculated: dict[str, str] = {}
        self._links: dict[str, Fact] = {}
        """By address, the first passage that was cited there."""

    def resolve(self, text: str, ids: Sequence[str] = (), *, with_places: bool = True) -> str:
        """Put citations in place of a text's ids, and cite `ids` at its end unless it has them."""

        def cited(found: re.Match[str]) -> str:
            claim = text[max(found.start() - _CLAIM_WIDTH, 0) : found.start()]
            return self._mark(found[1].split(", "), claim, with_places)

        rest = [one for one in ids if one not in ids_in(text)]
        return CITATION.sub(cited, text) + self._mark(rest, text, with_places)

    def _documents(self, ids: Iterable[str]) -> dict[str, list[str]]:
        """Return the places of these facts, by the name of their document."""
        found = defaultdict[str, list[str]](list)
        for fact in filter(_is_placed, map(self.facts.get, ids)):
            found[fact.name].append(_HEADING.sub("", fact.place))
            if fact.url:
                self._links.setdefault(fact.url, fact)
        return found

    def places(self, ids: Iterable[str]) -> str:
        """Say where in the documents these facts stand."""
        return "; ".join(", ".join((name, *dict.fromkeys(at))) for name, at in self._documents(ids).items())

    def calculations(self) -> list[Text]:
        """List those that are cited, or the first few if none is."""
        every = [fact.id for fact in self.facts.values() if fact.formula and self._lists_sums]
        items = []
        for number, fact_id in enumerate(self._calculated or every[:MOST_UNCITED], 1):
            fact = self.facts[fact_id]
            head = Span(f"C{number}", bold=True), Span(f" {' / '.join(fact.text.splitlines())}, from ")
            items.append(Text("item", (*head, Span(fact.formula, code=True)), 1))
        return items

    def sources(self) -> list[Text]:
        """List the quotations, and then the cited documents that have an address."""
        lines: list[Line] = []
        for number, (fact_id, claims) in enumerate(self._quoted.items(), 1):
            fact = self.facts[fact_id]
            said = f": “{excerpt(fact.text, claims)}”" + " (edited after the verdict)" * fact.is_edited
            lines.append((Span(f"[{number}] "), Span(fact.source, url=fact.url), Span(said)))
        names = Counter(fact.name for fact in self._links.values())
        lines += [
            (Span(f.source if names[f.name] > 1 else f.name, url=url),) for url, f in self._links.items()
        ]
        return [Text("item", line, 1) for line in lines]

    def _mark(self, ids: Sequence[str], claim: str, with_places: bool) -> str:
        """Return the citation that follows `claim`."""
        labels = {*filter(None, (self._label(one, claim) for one in ids))}
        ordered = sorted(labels, key=lambda label: (len(label), label))
        places = escape(self.places(ids)) if with_places else ""
        return f" ({places})" * bool(places) + f" [{', '.join(ordered)}]" * bool(labels)

    def _label(self, fact_id: str, claim: str) -> str:
        if fact_id in self._outdated:
            self.cites_outdated = True
            return "out of date"
        if (fact := self.facts.get(fact_id)) is None:
            return "since deleted"
        if _is_placed(fact) or (fact.formula and not (self._lists_sums or _has_remark(fact))):
            return ""
        prefix, known = ("C", self._calculated) if fact.formula else ("", self._quoted)
        known[fact_id] = f"{known.get(fact_id, '')} {claim}"
        return f"{prefix}{[*known].index(fact_id) + 1}"


def ids_in(text: str) -> list[str]:
    return [one for found in CITATION.findall(text) for one in found.split(", ")]


def _named_apart(facts: Iterable[Fact]) -> Iterator[Fact]:
    """Number the second and later files of one name."""
    addresses = defaultdict[str, list[str | None]](list)
    for fact in facts:
        known = addresses[fact.name] if fact.kind == "file" else []
        known += [fact.url] * (fact.url not in known)
        number = known.index(fact.url) + 1
        yield replace(fact, name=f"{fact.name} ({number})") if number > 1 else fact


def _has_remark(calculation: Fact) -> bool:
    """Code adds a line in brackets where it has passed over cells."""
    return "\n(" in calculation.text


def _is_placed(fact: Fact | None) -> TypeGuard[Fact]:
    return bool(fact and fact.kind in ("file", "link") and fact.place)


def excerpt(text: str, claims: str) -> str:
    """Return a text on one line. If it is long, the sentences that share most with `claims` are kept."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(text) <= QUOTE_WIDTH:
        return " / ".join(lines)
    pieces = [one.strip() for line in lines for one in all_sentences(line)]
    wanted = set(_WORD.findall(claims.casefold()))

    def shared(index: int) -> int:
        words = wanted.intersection(_WORD.findall(pieces[index].casefold()))
        return sum(10 if word[0].isdigit() and word[1:] else len(word.encode()) for word in words)

    best, *others = sorted(range(len(pieces)), key=shared, reverse=True)
    kept, room = {best}, QUOTE_WIDTH - len(pieces[best])
    for index in others:
        # A second claim may rest on another sentence, which is then worth the room.
        if len(pieces[index]) <= room or shared(index) > 0.7 * shared(best):
            kept, room = kept | {index}, room - len(pieces[index])
    shown = (piece if index in kept else "…" for index, piece in enumerate(pieces))
    return re.sub("…(?: …)+", "…", " ".join(shown))
