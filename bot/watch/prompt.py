"""Asks a model, in one call, for the premises of decisions that have none and for the news against any."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from bot.agents.output import Form, Many, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.blockers.events import checksum
from bot.discussion.premises import reasons
from bot.discussion.premises.doubts import MOST_PREMISES, PREMISE_WIDTH, watched_premises
from bot.discussion.premises.events import Pointer, PremisesRead
from bot.discussion.report import moment
from bot.discussion.state import State
from bot.discussion.verdicts.brief import Claim
from bot.premises.news import News
from bot.text.limit import Limit
from bot.text.passages import passages
from bot.text.sentences import clip, one_line

MOST_NEWS, MOST_DECISIONS = 48_000, 24_000
"""Bytes of each in one call, if the model's context has room."""
MOST_QUOTED = 3
_INSTRUCTIONS = 3000
_TOKENS, _TOKENS_TO_READ = 1500, 100
"""For the answer, and more for each decision whose premises it is to hold."""


class Pointed(Output):
    reason: str = ""
    words: Annotated[str, Limit(PREMISE_WIDTH)] = ""


class Raised(Output):
    premise: str = ""
    words: Annotated[str, Limit(PREMISE_WIDTH)] = ""
    news: Annotated[Many[str], Limit(items=MOST_QUOTED)] = ()
    why: Annotated[str, Limit(300)] = ""
    finding: Literal["undone", "stands"] = "stands"


class Compared(Output):
    premises: Many[Pointed] = ()
    timeless: Many[str] = ()
    doubts: Many[Raised]


@dataclass(frozen=True)
class Shown:
    """A decision as the model sees it: with its premises, or while it has none, with its reasons."""

    state: State
    claims: Sequence[Claim]
    is_unread: bool

    @classmethod
    def of(cls, state: State) -> "Shown":
        unread = reasons.unread(state)
        return cls(state, unread or [*watched_premises(state).values()], bool(unread))

    def part(self, name: str) -> PromptPart:
        ruling = self.state.verdicts[-1]
        rows = [clip(one_line(self.state.spec.topic), 200), f"Decided: {one_line(ruling.verdict.decision)}"]
        rows += [f"[{name}.{number}] {one_line(one.text)}" for number, one in enumerate(self.claims, 1)]
        about = {"id": name, "date": moment(ruling.at)[:10], "has": "reasons" if self.is_unread else ""}
        return PromptPart("precedent", "\n".join(rows), Priority.PRECEDENT, about)


@dataclass(frozen=True)
class Finding:
    """The words of a decision's premise, and those of the news against it."""

    decision: str
    premise: str
    news: News
    quotation: str


@dataclass(frozen=True)
class Comparison:
    """The news and the decisions of one call."""

    news: Sequence[News]
    decisions: Sequence[Shown]

    def request(self) -> tuple[Task, Form[Compared]]:
        say, unread = Templates("watch"), sum(one.is_unread for one in self.decisions)
        parts = [
            *(one.part(f"D{number}") for number, one in enumerate(self.decisions, 1)),
            *(_news_part(f"N{number}", one) for number, one in enumerate(self.news, 1)),
        ]
        fields = ("premises", "doubts", "words", "finding") if unread else ("doubts", "finding")
        today = moment(max(one.at for one in self.news))[:10]
        words = [say("task", today=today), *map(say, fields)]
        task = Task(say("system"), [*parts, *words], _TOKENS + _TOKENS_TO_READ * unread)
        return task, Form("watch", Compared, dict.fromkeys(("premises", "timeless", "words"), bool(unread)))

    def read(self, answer: Compared) -> tuple[dict[str, PremisesRead], list[Finding]]:
        """Return the premises that were read, by run, and the doubts. What points at nothing is dropped.

        A decision that the answer passes over stays unread.
        """
        shown = {f"D{number}": one for number, one in enumerate(self.decisions, 1)}
        claims = {f"{d}.{n}": (d, claim) for d in shown for n, claim in enumerate(shown[d].claims, 1)}
        pointers: dict[str, list[Pointer]] = {_id(name): [] for name in answer.timeless}

        def premise(given: str, words: str) -> str:
            name, claim = claims[_id(given)]
            if not shown[name].is_unread:
                return claim.text
            pointer = _add(pointers.setdefault(name, []), _locate(words, claim.text))
            return claim.text[pointer.start : pointer.end]

        for one in answer.premises:
            if (
                _id(one.reason) in claims
                and len(pointers.get(claims[_id(one.reason)][0], ())) < MOST_PREMISES
            ):
                premise(one.reason, one.words)
        findings = [
            Finding(shown[claims[_id(one.premise)][0]].state.id, premise(one.premise, one.words), *quoted)
            for one in answer.doubts
            if one.finding == "undone" and _id(one.premise) in claims and (quoted := self._quote(one.news))
        ]
        read = {
            one.state.id: PremisesRead(version=reasons.version(one.claims), found=tuple(pointers[name]))
            for name, one in shown.items()
            if one.is_unread and name in pointers
        }
        return read, findings

    def _quote(self, ids: Sequence[str]) -> tuple[News, str] | None:
        """Quote one piece of news from the first sentence that was named to the last, or all of it."""
        spans = {
            name: (news, span)
            for number, news in enumerate(self.news, 1)
            for name, span in {f"N{number}": (0, len(news.text)), **_sentences(f"N{number}", news)}.items()
        }
        named = [spans[_id(one)] for one in ids if _id(one) in spans]
        if not named:
            return None
        news = named[0][0]
        edges = [edge for other, span in named if other is news for edge in span]
        return news, news.text[min(edges) : max(edges)]


class CallBudget:
    """What fits one call. Nothing is cut later, so nothing counts as checked that the model did not see."""

    def __init__(self, context_tokens: int) -> None:
        # A prompt has at least half of the context, at about three bytes a token.
        self._left = context_tokens * 3 // 2 - _INSTRUCTIONS

    def take_news(self, news: Sequence[News]) -> list[News]:
        """Take the first of the news, and at least one."""
        taken, stop = list[News](), self._left - min(MOST_NEWS, self._left * 2 // 3)
        for one in news:
            size = _size(_news_part("N000", one))
            if taken and self._left - size < stop:
                break
            self._left -= size
            taken.append(one)
        return taken

    def take_decisions(self, states: Iterable[State]) -> list[Shown]:
        """Take the first of the decisions, and at least one."""
        taken, left = list[Shown](), min(MOST_DECISIONS, self._left)
        for one in map(Shown.of, states):
            if (left := left - _size(one.part("D00"))) < 0 and taken:
                break
            taken.append(one)
        return taken


def _size(part: PromptPart) -> int:
    return len(part.show(part.opening, len(part.text)).encode(errors="replace")) + 1


def _sentences(name: str, news: News) -> dict[str, tuple[int, int]]:
    return {f"{name}.{n}": span for n, span in enumerate(passages(news.text, by_sentence=True), 1)}


def _news_part(name: str, news: News) -> PromptPart:
    rows = (f"[{one}] {news.text[start:end]}" for one, (start, end) in _sentences(name, news).items())
    return PromptPart("reply", " ".join(rows), Priority.REPLY, {"by": news.name, "on": news.about})


def _id(given: str) -> str:
    return given.strip(" []").upper()


def _locate(words: str, sentence: str) -> Pointer:
    """Point at the words in a sentence. If they are not there, the whole of it stands for them."""
    pieces = map(re.escape, words[:PREMISE_WIDTH].rstrip(" .").split())
    found = re.search(r"\s+".join(pieces), sentence, re.IGNORECASE)
    start, end = found.span() if found and found[0] else (0, len(sentence))
    return Pointer(checksum=checksum(sentence), start=start, end=end)


def _add(known: list[Pointer], new: Pointer) -> Pointer:
    """Add a premise, unless it overlaps one that is known. Return whichever stands for it."""
    for one in known:
        if one.checksum == new.checksum and max(one.start, new.start) < min(one.end, new.end):
            return one
    known.append(new)
    return new
