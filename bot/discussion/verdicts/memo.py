"""Lays a verdict and its brief out as one document, from which every surface shows it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.discussion.facts.sheet import OUTDATED, fact_sheet, outdated_sums, searches, thread_sources
from bot.discussion.premises.doubts import in_words, open_doubts
from bot.discussion.spec import NO_CONSENSUS
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.discussion.verdicts.brief import Brief, Claim, Unknown
from bot.discussion.verdicts.citations import Citations
from bot.discussion.verdicts.comparison import cited_places, comparison, named_option
from bot.discussion.verdicts.verdict import Verdict
from bot.text.markdown import Line, Part, Span, Table, Text, parse, parse_line, write
from bot.text.sentences import clip

SOURCES = "Sources"
TABLE = "{table}"
"""Where the comparison goes in the judge's own text."""

_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_TOPIC_WIDTH = 300


def briefed(state: State) -> Verdict | None:
    """Return the run's last verdict that has a brief. A person may have decided otherwise since."""
    given = [
        *(ruling.verdict for ruling in state.verdicts),
        *([state.upheld.verdict] if state.upheld else []),
    ]
    return next((verdict for verdict in reversed(given) if verdict.brief), None)


def newest_briefed(thread: Thread, state: State) -> State | None:
    """Return the last run with a brief among those of the debate that `state` is part of."""
    return next(filter(briefed, reversed(thread.listed_on_card(state))), None)


def brief_markdown(state: State, history: Sequence[State] = (), *, with_verdict: bool = False) -> str:
    """Return the run's brief as Markdown, or nothing. `with_verdict` is for where that is shown shortened."""
    if not ((verdict := briefed(state)) and verdict.brief):
        return ""
    return write(_Memo(state, history, verdict, verdict.brief).parts(with_verdict))


class _Memo:
    """One brief, with the facts as they read now."""

    def __init__(self, state: State, history: Sequence[State], verdict: Verdict, brief: Brief) -> None:
        self._state, self._history, self._verdict, self._brief = state, history, verdict, brief
        facts = fact_sheet(state, history)
        self._outdated = outdated_sums([*history, state], facts)
        self._citations = Citations(facts, self._outdated, lists_sums=not brief.body)
        holder = next((run for run in history if state.upheld and run.id == state.upheld.run), state)
        self._ruling = holder.verdicts[-1] if holder.verdicts else None
        self._doubt = in_words(open_doubts(holder))

    def parts(self, with_verdict: bool) -> list[Part]:
        """The order of these lines is the order of reading, in which citations are numbered."""
        verdict, brief = self._verdict, self._brief
        places = cited_places(brief.comparison, self._citations)
        argued = "What the panel had argued before this plan" if verdict.is_unseen else "Dissent"
        rest = [
            *(self._body() if brief.body else self._from_verdict()),
            *(self._after_body(with_verdict) if brief.body else []),
            *_section(argued, self._items(brief.dissent)),
            *_section("What people said", self._people()),
            *_section("Calculations", self._citations.calculations()),
            *_section(SOURCES, self._citations.sources()),
            *_section("", [Text("paragraph", (Span(places, italic=True),)), *self._method()]),
        ]
        is_outdated = self._citations.cites_outdated or not self._outdated.isdisjoint(verdict.rests_on)
        return [*self._top(), *[Text("paragraph", (Span(OUTDATED, italic=True),))] * is_outdated, *rest]

    def _body(self) -> list[Part]:
        """A table that the judge gave no place goes before its first heading."""
        before, is_placed, after = self._brief.body.partition(TABLE)
        if not is_placed:
            at = heading.start() if (heading := _HEADING.search(before, 1)) else len(before)
            before, after = before[:at], before[at:]
        opening = self._prose(before)
        return [*opening, *self._table(), *self._prose(after.replace(TABLE, ""))]

    def _after_body(self, with_verdict: bool) -> list[Part]:
        """The conditions and unknowns are there whatever the judge put in its text."""
        if with_verdict:
            return _section("The verdict in full", self._from_verdict())
        return [*self._conditions(), *_section("Still unknown", [*map(self._unknown, self._brief.unknowns)])]

    def _conditions(self) -> list[Part]:
        heading = "What would settle it" if self._verdict.decision == NO_CONSENSUS else "Conditions"
        return _section(heading, self._items(self._verdict.conditions))

    def _from_verdict(self) -> list[Part]:
        return [
            *self._prose(self._brief.answer),
            *self._conditions(),
            *_section("How it compares", [] if self._brief.body else self._table()),
            *_section("What to watch", self._to_watch()),
            *_section("Next steps", self._steps()),
        ]

    def _table(self) -> list[Part]:
        return comparison(self._brief.comparison, self._citations)

    def _top(self) -> list[Part]:
        brief, decision = self._brief, named_option(self._verdict.decision)
        topic = Span(clip(self._state.spec.topic, _TOPIC_WIDTH), italic=True)
        # A plan's name is its headline.
        named = f": {decision}" * (brief.headline not in ("", self._verdict.decision))
        return [
            Text("heading", parse_line(brief.headline) or (Span(decision),), 1),
            Text("paragraph", (topic, Span(" · "), Span(self._standing(named), bold=True))),
            *([Text("paragraph", (Span(self._doubt),))] if self._doubt else []),
        ]

    def _standing(self, named: str) -> str:
        ruling = self._ruling
        if ruling and ruling.superseded:
            return "Superseded by a later decision"
        if ruling and ruling.by and ruling.verdict.decision != self._verdict.decision:
            return f"{ruling.by.name} decided otherwise: {named_option(ruling.verdict.decision)}"
        return f"Decided by {ruling.by.name}{named}" if ruling and ruling.by else f"Recommended{named}"

    def _to_watch(self) -> list[Part]:
        brief, change = self._brief, self._verdict.would_change
        return [
            *self._claims(brief.risks),
            *map(self._unknown, brief.unknowns),
            *self._items([change and f"**What would change the decision:** {change}"]),
        ]

    def _unknown(self, one: Unknown) -> Text:
        question = (replace(span, bold=True) for span in self._line(one.question))
        who = f" Ask: {one.who.rstrip('.')}." * bool(one.who)
        return Text("item", (*question, Span(" "), *self._line(one.matters + who)), 1)

    def _people(self) -> list[Part]:
        verdict = self._verdict
        minority = self._citations.facts.get(verdict.minority or "")
        return self._items(
            [
                verdict.agreed and f"**They agree:** {verdict.agreed}",
                verdict.split and f"**They split:** {verdict.split}",
                f"**The minority’s best reason** is quoted below [{minority.id}]." if minority else "",
            ]
        )

    def _steps(self) -> list[Part]:
        ruling = self._ruling
        is_kept = ruling and ruling.steps and ruling.verdict is self._verdict
        texts = (
            [s.text + " (done)" * s.done for s in ruling.steps]
            if ruling and is_kept
            else self._verdict.actions
        )
        return [Text("item", self._line(text), 1, n) for n, text in enumerate(filter(None, texts), 1)]

    def _method(self) -> list[Part]:
        """Say what was read and searched, and what a reader should check."""
        read: dict[str, list[str]] = {"Read": [], "Read in part": [], "Not read": []}
        for source in thread_sources(self._state, self._history):
            status, why = (source.content.status, source.content.why) if source.content else ("unread", None)
            heading = {"read": "Read", "partly": "Read in part", "unread": "Not read"}[status]
            named = source.ref.name + (f" ({why.rstrip('.')})" if why else "")
            # A search is listed by its words, and here only for what it left out.
            read[heading] += [named] * (not source.ref.search or (bool(why) and named not in read[heading]))
        done = {**read, "Searched": searches(self._state, self._history)}
        lines = [f"{heading}: {'; '.join(names)}." for heading, names in done.items() if names]
        if self._brief.dissent or (self._verdict.dissent and not self._brief.body):
            lines.append(self._panel())
        if not self._citations.facts:
            lines.append("No facts were given, so this is opinion.")
        return [Text("paragraph", (Span(" ".join([*lines, *self._brief.notes]), italic=True),))]

    def _panel(self) -> str:
        """Whoever is forwarded the brief does not know the names in its dissent."""
        names = ", ".join(persona.name for persona in self._state.spec.panelists)
        count = ", ".join(
            f"{named_option(option)} {ballots}" for option, ballots in self._verdict.tally.items()
        )
        return (
            f"A panel of AI personas argued this ({names})" + f", and last voted: {count}" * bool(count) + "."
        )

    def _line(self, text: str, ids: Sequence[str] = ()) -> Line:
        return parse_line(self._citations.resolve(text, ids))

    def _prose(self, text: str) -> list[Part]:
        """A model's own headings rank below the headline."""
        return [
            replace(part, level=min(max(part.level, 2), 3))
            if isinstance(part, Text) and part.kind == "heading"
            else part
            for part in parse(self._citations.resolve(text))
        ]

    def _items(self, texts: Iterable[str]) -> list[Part]:
        return [Text("item", self._line(text), 1) for text in texts if text]

    def _claims(self, claims: Iterable[Claim]) -> list[Part]:
        return [Text("item", self._line(claim.text, claim.facts), 1) for claim in claims]


def _section(heading: str, parts: Sequence[Part]) -> list[Part]:
    kept = [part for part in parts if isinstance(part, Table) or any(span.text for span in part.spans)]
    return [Text("heading", parse_line(heading), 2), *kept] if kept and heading else kept
