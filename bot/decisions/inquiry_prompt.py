"""Asks a model for the next step towards an answer: more lookups, claims that cite entries, or nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from bot.agents.output import Choice, Form, Many, Output
from bot.agents.prompt_parts import Priority, PromptPart, inert, label
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.calendar.dates import DayWriter
from bot.decisions.entries import Entry
from bot.decisions.filters import EntryStanding, Kind
from bot.decisions.lookups import word_scores
from bot.discussion.verdicts import standing
from bot.text.limit import Limit
from bot.text.passages import passages
from bot.text.sentences import clip, one_line

MOST_LOOKUPS, MOST_CLAIMS, MOST_CITED = 6, 15, 8
CLAIM_WIDTH = 500
_TOKENS, _PROMPT = 2000, 60_000
_LONG, _SHORT = 1800, 300
"""Characters of an entry's further words, for the best matches and for the others."""


class Wanted(Output):
    kind: Literal[Kind, "any"] = "any"
    words: Annotated[str, Limit(100)] = ""
    since: Annotated[str, Limit(10)] = ""
    until: Annotated[str, Limit(10)] = ""
    channel: Annotated[str, Limit(80)] = ""
    person: Annotated[str, Limit(80)] = ""
    owner: Annotated[str, Limit(80)] = ""
    standing: Literal["any", EntryStanding] = "any"


class Claim(Output):
    text: Annotated[str, Limit(CLAIM_WIDTH)] = ""
    entries: Annotated[Many[Choice], Limit(items=MOST_CITED)] = ()


class Step(Output):
    about: Annotated[str, Limit(300)] = ""
    outcome: Choice
    lookups: Annotated[Many[Wanted], Limit(items=MOST_LOOKUPS)] = ()
    claims: Annotated[Many[Claim], Limit(items=MOST_CLAIMS)] = ()
    extent: Literal["single", "all", "some"] = "all"


@dataclass(frozen=True)
class Sheet:
    """All that a model is told at one step. Entries go by their labels, such as `R1`."""

    question: str
    now: datetime
    day: DayWriter
    asker: str | None
    channel: str | None
    earlier: Sequence[str]
    last_cited: Sequence[str]
    entries: Mapping[str, Entry]
    best: Sequence[str]
    lookups: Sequence[tuple[str, Sequence[str], bool]]
    """Each in words, with what it found and whether there is more."""
    words: str
    """All that were looked for."""


def next_step(sheet: Sheet, outcomes: Sequence[str]) -> tuple[Task, Form[Step]]:
    """Return the prompt and form of a step that may end in one of `outcomes`."""
    say, labels = Templates("inquiry"), {entry.id: name for name, entry in sheet.entries.items()}
    may_look, may_answer = "look" in outcomes, "answer" in outcomes
    where = f", in #{label(sheet.channel)}" if sheet.channel else ""
    asker = say("asker", name=label(sheet.asker), where=where) if sheet.asker else say("nobody")
    parts: list[str | PromptPart] = [_entry(sheet, name, labels) for name in sheet.entries]
    parts += [say("lookups")] * bool(sheet.lookups)
    for what, found, has_more in sheet.lookups:
        parts.append(
            say("lookup", what=inert(what), found=", ".join(found) or "none") + say("more") * has_more
        )
    parts += [PromptPart("reply", one, Priority.VITAL, {"kind": "earlier question"}) for one in sheet.earlier]
    parts += [
        say("setting", weekday=f"{sheet.now:%A}", today=f"{sheet.now:%Y-%m-%d}", asker=asker),
        say("earlier", cited=", ".join(sheet.last_cited) or "nothing") * bool(sheet.earlier),
        PromptPart("topic", sheet.question, Priority.VITAL, {"kind": "question"}),
        *map(say, ("form", "about", "outcome", *(f"outcome_{one}" for one in outcomes))),
        say("lookups_field", most=MOST_LOOKUPS) * may_look,
        say("claims_field", most=MOST_CLAIMS) * may_answer,
    ]
    offers: dict[str, Sequence[str] | bool] = {"outcome": outcomes, "entries": [*sheet.entries]}
    offers |= {"lookups": may_look, "claims": may_answer, "extent": may_answer}
    return Task(say("system"), parts, _TOKENS, _PROMPT), Form("ask", Step, offers)


def _entry(sheet: Sheet, name: str, labels: Mapping[str, str]) -> PromptPart:
    entry, is_best = sheet.entries[name], name in sheet.best
    about = {
        "id": name,
        "kind": entry.kind,
        "standing": entry.standing,
        "replaced_by": labels.get(entry.superseded_by or ""),
        "by": entry.by_name,
        "decider" if entry.kind == "debate" else "owner": entry.owner,
        "date": sheet.day(entry.at),
        "due": entry.due,
        "channel": entry.channel_name,
    }
    title, text = clip(one_line(entry.title), 300), _excerpt(entry.text, sheet.words, _LONG // (2 - is_best))
    rows = {
        "decision": [title, f"Decision: {text}"],
        "debate": [title, f"The judge advises: {text}" * bool(text)],
        "step": [text, f"On the question: {title}"],
    }.get(entry.kind, [text])
    rows += [clip(one_line(entry.why), 500), standing.review(entry.json(), sheet.day)]
    rows.append(standing.doubts(entry.json()))
    rows.append(_excerpt(entry.detail, sheet.words, _LONG if is_best else _SHORT))
    return PromptPart("precedent", "\n".join(filter(None, rows)), Priority.REPLY, about, rank=is_best)


def _excerpt(text: str, words: str, width: int) -> str:
    """Of a long text, keep the passages that are most like the words, in their own order."""
    if len(text) <= width:
        return text
    pieces = [*dict.fromkeys(text[start:end] for start, end in passages(text))]
    scores, kept = word_scores(pieces, words), list[int]()
    for index in sorted(range(len(pieces)), key=lambda index: -scores[index]):
        if width > 0:
            kept.append(index)
            width -= len(pieces[index])
    return "\n".join(pieces[index] for index in sorted(kept))
