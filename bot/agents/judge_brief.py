"""Turns the rest of the judge's answer into the brief."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bot.agents.judge_output import LIMITS, ClaimOutput, JudgeOutput
from bot.agents.judge_text import JudgeText
from bot.discussion.verdicts.brief import CITATION, Brief, Cell, Claim, Unknown
from bot.text.markdown import Table, parse, plain

WORK = ("comparison", "body", "risks", "unknowns", "premises")


def brief_of(
    output: JudgeOutput, text: JudgeText, rests_on: Sequence[str], unknowns: Sequence[Unknown]
) -> Brief:
    """Return the brief, as yet without the notes that code adds."""
    advice, why = (
        text.markdown(getattr(output, n), LIMITS[n].width) for n in ("recommendation", "reasoning")
    )
    grounds = f" [{', '.join(rests_on)}]" if rests_on and not CITATION.search(why) else ""
    return Brief(
        headline=text.line(output.headline, 100).rstrip("."),
        answer=f"{advice}\n\n{why}{grounds}",
        body=text.markdown(output.body),
        comparison=tuple(_cells(output, text)),
        risks=claims(output.risks, text),
        unknowns=tuple(unknowns),
    )


def claims(given: Iterable[ClaimOutput], text: JudgeText) -> tuple[Claim, ...]:
    found = (Claim(text=text.line(one.text, 100), facts=text.facts(one.facts, one.text)) for one in given)
    return tuple(dict.fromkeys(claim for claim in found if claim.text))


def unreadable(written: dict[str, Any], output: JudgeOutput) -> list[str]:
    """Name the fields of which something was written, and could not be read."""
    return [
        name
        for name in WORK
        if output.wrong.get(name)
        or (isinstance(given := written.get(name), list) and len(given) > len(getattr(output, name)))
    ]


def words_in(brief: Brief) -> Iterator[str]:
    """Yield the brief's texts as they will read, without the numbers of lists."""
    yield from (brief.headline, *(one.text for one in brief.risks))
    yield from (text for cell in brief.comparison for text in (cell.criterion, cell.finding))
    yield from (text for one in brief.unknowns for text in (one.question, one.matters))
    for markdown in (brief.answer, brief.body):
        for part in parse(markdown):
            lines = [cell for row in part.rows for cell in row] if isinstance(part, Table) else [part.spans]
            yield from map(plain, lines)


def _cells(output: JudgeOutput, text: JudgeText) -> Iterator[Cell]:
    spellings: dict[str, str] = {}
    for row in output.comparison:
        for one in row.cells:
            option, facts = text.line(one.option), text.facts(one.facts, one.finding)
            yield Cell(
                option=spellings.setdefault(option.casefold(), option),
                criterion=text.line(row.criterion, 40),
                finding=text.line(one.finding, 50),
                facts=facts,
                status=one.status if facts else "unknown",
            )
