"""Numbers the facts that a brief cites, and lists them at its end."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from bot.discussion.facts.sheet import Fact
from bot.discussion.verdicts.brief import CITATION
from bot.text.markdown import Line, Span, Text
from bot.text.sentences import all_sentences

QUOTE_WIDTH = 260
"""Of a longer fact, the sentences that bear on the claim are quoted."""
MOST_UNCITED = 3
MOST_FORMULA = 60
"""Characters. A longer formula is left to the fact sheet."""
CALCULATED = "†"
"""Marks a figure that code worked out, where its formula is not listed."""

_CLAIM_WIDTH = 250
_WORD = re.compile(r"[\u2e80-\ud7ff]|\w+(?:[.,]\d+)*")


class Citations:
    """Quotations count from 1 and calculations from C1, in the order in which a reader meets them."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = {fact.id: fact for fact in facts}
        self._quoted: dict[str, str] = {}
        """By id, the words that each was cited for."""
        self._calculated: dict[str, str] = {}
        self.has_unlisted = False
        """Some figure is marked as `CALCULATED`."""

    def resolve(self, text: str, ids: Sequence[str] = (), *, lists_sums: bool = True) -> str:
        """Put numbers in place of a text's ids, and cite `ids` at its end unless it has them."""
        inline = {one for found in CITATION.findall(text) for one in found.split(", ")}

        def numbered(found: re.Match[str]) -> str:
            claim = text[max(found.start() - _CLAIM_WIDTH, 0) : found.start()]
            return self._mark(found[1].split(", "), claim, lists_sums)

        rest = [one for one in ids if one not in inline]
        return CITATION.sub(numbered, text) + self._mark(rest, text, lists_sums)

    def calculations(self, *, or_first: bool) -> list[Text]:
        """List those that are cited, or with `or_first` the first few if none is."""
        every = [fact.id for fact in self.facts.values() if fact.formula]
        items = []
        for number, fact_id in enumerate(self._calculated or every[: MOST_UNCITED * or_first], 1):
            fact = self.facts[fact_id]
            head = Span(f"C{number}", bold=True), Span(f" {' / '.join(fact.text.splitlines())}, from ")
            items.append(Text("item", (*head, Span(fact.formula, code=True)), 1))
        return items

    def sources(self) -> list[Text]:
        """List what was cited: by its place in a document, or else in its own words."""
        quotations, places = [], defaultdict[str, list[tuple[int, Fact]]](list)
        for number, (fact_id, claims) in enumerate(self._quoted.items(), 1):
            fact = self.facts[fact_id]
            if fact.kind in ("file", "link") and fact.place:
                places[fact.name].append((number, fact))
                continue
            said = f": “{excerpt(fact.text, claims)}”" + " (edited after the verdict)" * fact.is_edited
            line: Line = (Span(f"[{number}] "), Span(fact.source, url=fact.url), Span(said))
            quotations.append(Text("item", line, 1))
        return [*quotations, *(Text("item", _places(cited), 1) for cited in places.values())]

    def _mark(self, ids: Sequence[str], claim: str, lists_sums: bool) -> str:
        """Return the citation that follows `claim`. A query's rows are too many to list."""
        sums = (self.facts[one] for one in ids if one in self.facts and self.facts[one].formula)
        unlisted = {
            fact.id for fact in sums if not lists_sums or "\n" in fact.text or fact.formula[MOST_FORMULA:]
        }
        self.has_unlisted |= bool(unlisted)
        labels = {self._label(one, claim) for one in ids if one not in unlisted}
        ordered = sorted(labels, key=lambda label: (len(label), label))
        return CALCULATED * bool(unlisted) + f" [{', '.join(ordered)}]" * bool(labels)

    def _label(self, fact_id: str, claim: str) -> str:
        if fact_id not in self.facts:
            return "since deleted"
        prefix, known = ("C", self._calculated) if self.facts[fact_id].formula else ("", self._quoted)
        known[fact_id] = f"{known.get(fact_id, '')} {claim}"
        return f"{prefix}{[*known].index(fact_id) + 1}"


def _places(cited: Sequence[tuple[int, Fact]]) -> Line:
    """A heading that several places share is said once."""
    said: set[str] = set()
    places = []
    for number, fact in cited:
        start, _, rest = fact.place.partition(", ")
        places.append(f"[{number}] {start if rest in said else fact.place}")
        said.add(rest if rest.startswith("under ") else "")
    first = cited[0][1]
    return Span(first.name, url=first.url), Span(f": {'; '.join(places)}")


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
